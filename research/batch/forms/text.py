"""The lines of a text file, without holding all of it."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path

from orchestrator.errors import BadInput
from research.batch.forms.table import MAX_LINE

BLOCK = 1 << 20


def lines_of(path: Path, encoding: str | None) -> Iterator[str]:
    try:
        for number, line in enumerate(_decoded(path, encoding), 1):
            if len(line) > MAX_LINE:
                raise BadInput(f"{path}:{number}: the line is longer than {MAX_LINE:,} characters.")
            if number == 1 and "\0" in line:
                raise BadInput(f"{path} is not text. Save it as UTF-8, or give --encoding.")
            yield line.removeprefix("\ufeff")
    except LookupError:
        raise BadInput(f"--encoding: '{encoding}' is not known. Try utf-8, cp1252 or gbk.") from None
    except UnicodeError as error:
        raise BadInput(f"{path} cannot be read as {encoding or 'UTF-16'}: {error}.") from None
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None


def _decoded(path: Path, encoding: str | None) -> Iterator[str]:
    from adapters.parsing.decoding import decode

    with path.open("rb") as file:
        # UTF-16 cannot be cut into blocks at a newline byte.
        if encoding or file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            text = io.TextIOWrapper(file, encoding or "utf-16", newline="")
            yield from iter(lambda: text.readline(MAX_LINE + 1), "")
            return
        while block := file.read(BLOCK) + file.readline(4 * MAX_LINE):
            yield from io.StringIO(decode(block), newline="")
