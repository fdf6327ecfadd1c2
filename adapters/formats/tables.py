"""Table rows as lines that can be read, and quoted, without the rest of their table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from adapters.formats.limits import MAX_COLUMNS
from orchestrator.text.passages import shorten

_MAX_REPEATED = 80
"""Headers and spanning cells are repeated in each row, so they are kept short."""


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    header: bool = False
    columns: int = 1
    rows: int = 1


class TableRows:
    """Takes a table's rows in order, and gives each as "Code: 55P03 | Name: lock_not_available"."""

    def __init__(self) -> None:
        self._headers: dict[int, str] = {}
        self._unused = ""
        self._spans: dict[int, Cell] = {}

    @property
    def headed(self) -> bool:
        return bool(self._headers)

    def line(self, cells: Sequence[Cell]) -> str:
        """Nothing for a row of headers."""
        placed = [(column, cell) for column, cell in self._place(cells) if cell.text]
        # The corner above a column of row names is often an empty, ordinary cell.
        if len(cells) > 1 and placed and all(cell.header for cell in cells[not cells[0].text :]):
            self._name_columns(placed)
            return ""
        if len(placed) == 1 and (placed[0][1].columns > 1 or placed[0][1].header):
            return placed[0][1].text  # a title within the table
        self._unused = "" if placed else self._unused
        named = ((self._headers.get(column), cell.text) for column, cell in placed)
        return " | ".join(f"{header}: {text}" if header else text for header, text in named)

    def rest(self) -> str:
        """At the end: headers that no row followed, which were then the table's content."""
        return self._unused

    def _name_columns(self, placed: list[tuple[int, Cell]]) -> None:
        if not self._unused:
            self._headers = {}
        self._unused += ("\n" if self._unused else "") + " | ".join(cell.text for _, cell in placed)
        for first, cell in placed:
            for column in range(first, min(first + cell.columns, MAX_COLUMNS)):
                above, text = self._headers.get(column, ""), cell.text.rstrip(":")
                self._headers[column] = shorten(text if above == text else f"{above} {text}", _MAX_REPEATED)

    def _place(self, cells: Sequence[Cell]) -> Iterator[tuple[int, Cell]]:
        """Each cell with its column, among them those that reach down from the rows above."""
        above, self._spans = self._spans, {}
        own = list(reversed(cells))
        column = 0
        while own or above:
            if column not in above and not own:
                column = min(above)
            cell = above.pop(column) if column in above else own.pop()
            if cell.rows > 1 and column < MAX_COLUMNS:
                self._spans[column] = Cell(shorten(cell.text, _MAX_REPEATED), cell.header, cell.columns, cell.rows - 1)
            yield column, cell
            column += cell.columns
