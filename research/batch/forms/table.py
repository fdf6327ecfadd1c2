"""A table as it is being read, whatever its form: finding the header, and naming the cells under it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from orchestrator.errors import BadInput
from research.batch.forms.cells import name_key, text_of

MAX_ROWS = 1_048_575
"""What a sheet holds under its header."""
MAX_COLUMNS = 1000
MAX_LINE = 1_000_000
HEADER_WITHIN = 50
"""Rows of title and notes that may stand above the header."""

Wanted = tuple[str, ...]
"""The columns that a table must have."""
Line = tuple[int, Sequence[object]]
"""A row's number in its file, and its cells."""


@dataclass(frozen=True, slots=True)
class InputRow:
    place: str
    """For messages: `line 5`."""
    cells: dict[str, object]
    """By the keys of `InputTable.columns`."""
    problem: str = ""


@dataclass
class InputTable:
    """All but the path fills in as `records` is read."""

    path: Path
    wanted: Wanted
    records: Iterator[InputRow] = field(default_factory=lambda: iter(()))
    columns: dict[str, str] = field(default_factory=dict)
    """From a key of its own to the heading as the user wrote it, which may be empty or repeated."""
    delimiter: str = ","
    notes: list[str] = field(default_factory=list)

    def is_header(self, cells: Iterable[object]) -> bool:
        return set(map(name_key, self.wanted)) <= {name_key(text_of(cell)) for cell in cells}

    def find_header(self, lines: Iterator[Line], passed: list[list[str]]) -> list[str] | None:
        """Read up to and including the header. The rows that are not it go to `passed`."""
        for _, cells in islice(lines, HEADER_WITHIN):
            headings = [text_of(cell) for cell in cells]
            if self.is_header(headings):
                return headings
            passed.append(headings)
        return None

    def set_header(self, headings: Sequence[str]) -> None:
        keys = [name_key(heading) for heading in headings]
        for name in ("id", *self.wanted):
            if keys.count(name_key(name)) > 1:
                raise BadInput(f"{self.path} has two columns named '{name}'. Rename one.")
        for heading in headings:
            self.add_column(heading)

    def add_column(self, heading: str, key: str | None = None) -> None:
        if len(self.columns) == MAX_COLUMNS:
            raise BadInput(f"{self.path} has more than {MAX_COLUMNS:,} columns.")
        if key is None:
            key = heading.strip()
            while not key or key in self.columns:
                key = f"{key or 'column'} {len(self.columns) + 1}"
        self.columns[key] = heading

    def record(self, place: str, cells: Sequence[object], problem: str = "") -> InputRow | None:
        """None for an empty row, and for the header again where files were joined."""
        texts = [text_of(cell).strip() for cell in cells]
        if not any(texts) or texts == [heading.strip() for heading in self.columns.values()]:
            return None
        while len(self.columns) < len(cells):
            self.add_column("")
        return InputRow(place, dict(zip(self.columns, cells, strict=False)), problem)

    def missing_column(self, passed: Sequence[Sequence[str]]) -> BadInput:
        """`passed` holds the rows that might have been the header."""
        rows = [[cell.strip() for cell in row if cell.strip()] for row in passed]
        if not any(rows):
            return BadInput(f"{self.path} holds no rows.")
        keys = set(map(name_key, self.wanted))
        best = max(rows, key=lambda row: (len(keys.intersection(map(name_key, row))), len(row)))
        names = {name_key(cell): cell[:40] for cell in best[:MAX_COLUMNS]}
        missing = next(name for name in self.wanted if name_key(name) not in names)
        near = get_close_matches(name_key(missing), names, n=1)
        hint = f"did you mean '{names[near[0]]}'?" if near else f"it has: {', '.join(list(names.values())[:20])}"
        how = " Name the column so, or give the config a question with {column} in it." if missing == "question" else ""
        return BadInput(f"{self.path} has no column '{missing}' ({hint}).{how}")


def trimmed(cells: Sequence[object]) -> Sequence[object]:
    """Spreadsheets save empty cells as far as anything was ever formatted."""
    end = len(cells)
    while end and cells[end - 1] in (None, ""):
        end -= 1
    return cells[:end]
