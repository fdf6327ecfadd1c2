"""The lines of a text file, without holding all of it."""

import io
import re
from collections.abc import Iterator

from orchestrator.errors import BadInput
from research.batch.forms.table import MAX_LINE, InputTable


def lines_of(table: InputTable, encoding: str | None) -> Iterator[str]:
    from adapters.formats.decoding import as_text

    path = table.path
    try:
        with path.open("rb") as raw, io.TextIOWrapper(raw, encoding) if encoding else as_text(raw) as file:
            # With few accents to go by, a guess can be wrong, and a misspelt vendor would be researched.
            guessed = not encoding and not file.encoding.startswith("utf")
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
                if len(line) > MAX_LINE:
                    raise BadInput(f"{path}:{number}: the line is longer than {MAX_LINE:,} characters.")
                if number == 1 and "\0" in line:
                    raise BadInput(f"{path} is not text. Save it as UTF-8, or give --encoding.")
                if guessed and (word := re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", line)):
                    advice = f"If '{word[0]}' looks wrong, give --encoding, such as cp1252."
                    table.notes.append(f"{path.name} is not UTF-8, and was read as {file.encoding}. {advice}")
                    guessed = False
                yield line.removeprefix("\ufeff")
    except LookupError:
        raise BadInput(f"--encoding: '{encoding}' is not known. Try utf-8, cp1252 or gbk.") from None
    except UnicodeError as error:
        raise BadInput(f"{path} cannot be read as {encoding or 'text'}: {error}.") from None
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
