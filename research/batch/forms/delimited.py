"""CSV and its kin."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from orchestrator.errors import BadInput
from research.batch.forms.cells import fitted, text_of
from research.batch.forms.table import HEADER_WITHIN, MAX_LINE, InputRow, InputTable, Line, trimmed
from research.batch.forms.text import lines_of
from research.render.cells import text_cell

DELIMITERS = ",;\t|"
_FIGURE = re.compile(r"[+-][\d ().,/%-]*")


def read(table: InputTable, encoding: str | None) -> Iterator[InputRow]:
    csv.field_size_limit(MAX_LINE)
    lines = lines_of(table, encoding)
    head = list(islice(lines, 2 * HEADER_WITHIN))
    number, headings = _header(table, head)
    table.set_header([text_of(heading) for heading in trimmed(headings)])
    width = len(headings)
    reader = csv.reader(chain(head[number:], lines), delimiter=table.delimiter, skipinitialspace=width > 1, strict=True)
    while True:
        first = number + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if number + reader.line_num > first or "expected after" not in str(error):
                # Where the cell was meant to end, and so which rows it has swallowed, cannot be known.
                raise BadInput(f"{table.path}:{first}: a quotation mark opens a cell that never ends.") from None
            yield InputRow(f"line {first}", {}, "text follows a cell's closing quotation mark; double the marks inside")
            continue
        if width == 1:  # a list of questions, typed with no thought of commas
            cells = [table.delimiter.join(cells).strip(table.delimiter)]
        problem = f"it has more cells than the header; put a cell that holds '{table.delimiter}' in quotation marks"
        kept = trimmed(cells)
        if record := table.record(
            f"line {first}", cells[: max(len(kept), len(table.columns))], problem if len(kept) > width else ""
        ):
            yield record


def _header(table: InputTable, head: list[str]) -> tuple[int, list[str]]:
    """The delimiter is the one under which a header appears soonest. Returns the header's last line and cells."""
    declared = re.match(r'"?sep=(.)', head[0], re.IGNORECASE) if head else None
    passed: list[list[str]] = []
    found = []
    for delimiter in declared[1] if declared else "\t" + DELIMITERS if table.path.suffix == ".tsv" else DELIMITERS:
        reader = csv.reader(head, delimiter=delimiter, skipinitialspace=True)
        lines: Iterator[Line] = enumerate(reader)
        try:
            if headings := table.find_header(lines, passed):
                found.append((reader.line_num, headings, delimiter))
        except csv.Error:
            continue
    if not found:
        raise table.missing_column(passed)
    number, headings, table.delimiter = min(found, key=lambda header: header[0])
    return number, headings


def write(path: Path, rows: Iterable[Sequence[object]], delimiter: str) -> None:
    """With a byte-order mark, without which Excel does not take the file for UTF-8."""
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([as_text(text_of(cell)) for cell in row] for row in rows)


def as_text(text: str) -> str:
    """A signed figure or a phone number can run nothing, so it needs no apostrophe."""
    return fitted(text if _FIGURE.fullmatch(text) else text_cell(text))
