"""Table rows as lines that can be read, and quoted, without the rest of their table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from adapters.formats.limits import MAX_COLUMNS
from orchestrator.text.passages import shorten

_MAX_REPEATED = 80
"""Headers and spanning cells are repeated in each row, so they are kept short."""
_FIGURE = re.compile(r"(?:[A-Z]{3} )?[^\w]{0,4}\d[\d\W]{0,30}(?:[A-Z]{3}|[AP]M|E[+-]\d+)?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[/–-]\d\d(?:\d\d)?)?")


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    header: bool = False
    columns: int = 1
    rows: int = 1
    bold: bool = False


Row = Mapping[int, Cell]
"""The cells that start in a row, by their columns, from left to right."""


def is_figure(text: str) -> bool:
    """An amount, date or time. A year alone is not one, as it heads a column as often as it fills one."""
    return bool(_FIGURE.fullmatch(text)) and not _YEAR.fullmatch(text)


class TableRows:
    """Takes a table's rows in order, and gives each as "Code: 55P03 | Name: lock_not_available"."""

    def __init__(self) -> None:
        self._headers: dict[int, str] = {}
        self._unused = ""
        self._spans: dict[int, Cell] = {}
        self._last_header: Row = {}
        self._first = True

    @property
    def headed(self) -> bool:
        return bool(self._headers)

    def line(self, cells: Sequence[Cell]) -> str:
        """Nothing for a row of headers."""
        row, column = {}, 0
        for cell in cells:
            while column in self._spans:
                column += self._spans[column].columns
            row[column] = cell
            column += cell.columns
        # The corner above a column of row names is often an empty, ordinary cell.
        return self.line_at(row, heads=len(cells) > 1 and all(cell.header for cell in cells[not cells[0].text :]))

    def line_at(self, row: Row, *, heads: bool = False) -> str:
        """The same, for a reader that knows each cell's column, and whether the row is one of headers."""
        above = self._spans
        cells = dict(sorted({**above, **row}.items())) if above else row
        self._spans = {
            column: replace(cell, text=shorten(cell.text, _MAX_REPEATED), rows=cell.rows - 1)
            for column, cell in cells.items()
            if cell.rows > 1 and column < MAX_COLUMNS
        }
        placed = {column: cell for column, cell in cells.items() if cell.text}
        if not placed:
            return ""
        first, self._first = self._first, False
        if heads or (first and _opens_two_rows(placed)) or (self._unused and self._divides_headers(row, above)):
            self._name_columns(placed)
            return ""
        (start, leading), *others = placed.items()
        if not others and (leading.columns > 1 or leading.header):
            self._first = first
            return leading.text  # a title within the table
        self._unused = ""
        named = [(self._headers.get(start), leading.text), *((self._over(*other), other[1].text) for other in others)]
        return " | ".join(f"{header}: {text}" if header else text for header, text in named)

    def rest(self) -> str:
        """At the end: headers that no row followed, which were then the table's content."""
        return self._unused

    def _over(self, column: int, cell: Cell) -> str | None:
        """A value that spans columns holds for each of them."""
        if cell.columns == 1:
            return self._headers.get(column)
        names = (self._headers.get(each) for each in range(column, min(column + cell.columns, MAX_COLUMNS)))
        return shorten(", ".join(dict.fromkeys(filter(None, names))), 2 * _MAX_REPEATED)

    def _divides_headers(self, row: Row, above: Row) -> bool:
        """Whether this is "Weekday, Weekend" under "Summer". Authors seldom mark the second row of a header."""
        own = {column: cell for column, cell in row.items() if cell.text and column < MAX_COLUMNS}
        groups = [range(at, at + cell.columns) for at, cell in self._last_header.items() if cell.columns > 1]
        parts = [[cell.text for column, cell in own.items() if column in group] for group in groups]
        if not any(len(part) > 1 for part in parts):
            return False
        if any(cell.text and cell.columns == 1 for cell in above.values()) and sum(map(len, parts)) == len(own):
            return True
        if any(is_figure(cell.text) for cell in own.values()):
            return False
        if all(cell.bold for cell in own.values()):
            return True
        if any(cell.columns == 1 and column in own for column, cell in self._last_header.items()):
            return len(parts) > 1 and parts[0] == parts[1] and len(set(parts[0])) > 1
        return min(own) > 0 or min(self._last_header) > 0 or (len(parts) > 1 and parts[0] == parts[1])

    def _name_columns(self, placed: Row) -> None:
        if not self._unused:
            self._headers = {}
        self._last_header = {column: cell for column, cell in placed.items() if column < MAX_COLUMNS}
        self._unused += ("\n" if self._unused else "") + " | ".join(cell.text for cell in placed.values())
        for first, cell in placed.items():
            for column in range(first, min(first + cell.columns, MAX_COLUMNS)):
                above, text = self._headers.get(column, ""), cell.text.rstrip(":")
                if not f" {above}".endswith(f" {text}"):
                    self._headers[column] = shorten(f"{above} {text}", _MAX_REPEATED)


def _opens_two_rows(row: Row) -> bool:
    """Only a header has cells that reach down beside cells that reach across."""
    down = [cell for cell in row.values() if cell.rows > 1 and cell.columns == 1]
    across = [cell for cell in row.values() if cell.rows == 1 and cell.columns > 1]
    short = all(len(cell.text) <= _MAX_REPEATED and not is_figure(cell.text) for cell in row.values())
    return bool(down and across) and len(down) + len(across) == len(row) and short
