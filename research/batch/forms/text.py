"""The lines of a text file."""

import re
from collections.abc import Iterator
from pathlib import Path

from orchestrator.errors import BadInput
from research.batch.forms.table import MAX_LINE, Table

MAX_DETECTED_BYTES = 100_000_000
"""A file is held whole while its encoding is found. One whose encoding is named is streamed."""


def lines_of(table: Table, encoding: str | None) -> Iterator[str]:
    path = table.path
    try:
        for number, line in enumerate(_streamed(path, encoding) if encoding else _detected(table), 1):
            if len(line) > MAX_LINE:
                raise BadInput(f"{path}:{number}: the line is longer than {MAX_LINE:,} characters.")
            if number == 1 and "\0" in line:
                raise BadInput(f"{path} is not text. Save it as UTF-8, or give --encoding.")
            yield line.removeprefix("\ufeff")
    except LookupError:
        raise BadInput(f"--encoding: '{encoding}' is not known. Try utf-8, cp1252 or gbk.") from None
    except UnicodeError as error:
        raise BadInput(f"{path} cannot be read as {encoding}: {error}.") from None
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None


def _streamed(path: Path, encoding: str) -> Iterator[str]:
    with path.open(encoding=encoding, newline="") as file:
        yield from iter(lambda: file.readline(MAX_LINE + 1), "")


def _detected(table: Table) -> Iterator[str]:
    from adapters.parsing.decoding import decode

    if table.path.stat().st_size > MAX_DETECTED_BYTES:
        raise BadInput(f"{table.path} is larger than {MAX_DETECTED_BYTES // 1_000_000} MB, so give its --encoding.")
    text = decode(data := table.path.read_bytes())
    # With few accents to go by, the guess can be wrong, and a misspelt vendor would be researched.
    if (word := re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", text.removeprefix("\ufeff"))) and word[0].encode() not in data:
        table.notes.append(
            f"{table.path.name} is not UTF-8. If '{word[0]}' looks wrong, give --encoding, such as cp1252."
        )
    return (line[0] for line in re.finditer(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+", text))
