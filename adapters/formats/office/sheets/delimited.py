"""CSV and TSV. A row's number is the one that a spreadsheet shows, so a quoted line break does not count."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from adapters.formats.limits import MAX_CHARACTERS, MAX_ROWS
from adapters.formats.office.sheets.layout import Workbook
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed

_DELIMITERS = "\t;,|"
"""Where two fit equally, the first wins: commas are common inside the cells of the other kinds."""
_SAMPLE = 200


def read_delimited(text: str) -> Parsed:
    if text.count("\n") > MAX_ROWS:
        raise Unreadable(f"it has more than {MAX_ROWS:,} lines; split it")
    csv.field_size_limit(MAX_CHARACTERS)
    lines = io.StringIO(text.replace("\0", "")).readlines()
    if declared := re.match(r'"?sep=([^\n"])', text, re.IGNORECASE):  # Excel's own first line
        del lines[0]
    delimiter = declared[1] if declared else _delimiter(lines)
    book = Workbook()
    book.check(sum(len(cells) - cells.count("") for cells in _records(lines, delimiter)))
    book.add("")
    for number, cells in enumerate(_records(lines, delimiter), 1):
        for column, cell in enumerate(cells, 1):
            if cell:  # ="007" is how exports keep leading zeros
                book.put(number, column, cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell)
    return Parsed(book.read()[0])


def _delimiter(lines: list[str]) -> str:
    """The one under which most rows are equally wide. `csv.Sniffer` fails on a title, and on decimal commas."""
    sample = list(islice(filter(str.strip, lines), _SAMPLE))

    def fit(delimiter: str) -> float:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            widths.update(map(len, csv.reader(sample, delimiter=delimiter, skipinitialspace=True)))
        return max((count for width, count in widths.items() if width > 1), default=0) / max(1, widths.total())

    return max(_DELIMITERS, key=fit)


def _records(lines: list[str], delimiter: str) -> Iterator[list[str]]:
    """A quotation mark that opens no proper cell is text, so that it does not swallow the rows after it."""
    start = reread = 0
    while reread <= 5 * len(lines) + _SAMPLE:
        rest = (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        done = 0
        try:
            for cells in reader:
                done = reader.line_num
                yield cells
        except csv.Error:
            yield lines[start + done].split(delimiter)
            start, reread = start + done + 1, reread + reader.line_num - done
        else:
            return
    raise Unreadable(f"line {start}: quotation marks open cells that never end; save it again from a spreadsheet")
