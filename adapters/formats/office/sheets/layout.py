"""From a sheet's cells to its tables' rows. People put titles above tables, and tables under and beside each other."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from adapters.formats.limits import MAX_CELLS, MAX_CHARACTERS, TOO_MANY_CELLS, TOO_MUCH_TEXT
from adapters.formats.office.headers import SAMPLE, find_header, is_labels, is_marked, table_lines, with_groups
from adapters.formats.office.sheets.questionnaires import answered_only
from adapters.formats.tables import Cell, Row, is_figure
from orchestrator.errors import Unreadable
from orchestrator.text.passages import Block, shorten

NO_RESULT = "(formula with no saved result)"
_MAX_TITLE = 70
_BREAK = Block("", "rule")
Line = tuple[int, Row]
"""A row, with the number that the user sees."""


@dataclass
class Sheet:
    """Only what is filled in is held, so a sheet costs what it says, whatever size it claims. Both axes start at 1."""

    name: str
    hidden: bool = False
    rows: dict[int, dict[int, Cell]] = field(default_factory=dict)
    comments: dict[int, list[str]] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    """Not those that a filter or a folded group keeps out of sight, which are a click away."""
    hidden_columns: set[int] = field(default_factory=set)

    def merge(self, top: int, left: int, bottom: int, right: int) -> None:
        if cell := self.rows.get(top, {}).get(left):
            self.rows[top][left] = replace(cell, columns=max(1, right - left + 1), rows=max(1, bottom - top + 1))

    def head(self, row: int, left: int, right: int) -> None:
        """Where the author defined a table or a filter, its header need not be guessed."""
        cells = self.rows.get(row, {})
        cells.update({column: replace(cell, header=True) for column, cell in cells.items() if left <= column <= right})

    def comment(self, row: int, column: int, text: str) -> None:
        letters = ""
        while column > 0:
            column, letter = divmod(column - 1, 26)
            letters = chr(ord("A") + letter) + letters
        self.comments.setdefault(row, []).append(f"Comment on {letters}{row}: {' '.join(text.split())}")


class Workbook:
    def __init__(self) -> None:
        self.sheets: list[Sheet] = []
        self._cells = self._characters = 0

    def add(self, name: str, *, hidden: bool = False) -> Sheet:
        self.sheets.append(Sheet(name, hidden))
        return self.sheets[-1]

    def check(self, coming: int) -> None:
        """A small file can repeat one cell without end."""
        if self._cells + coming > MAX_CELLS:
            raise Unreadable(TOO_MANY_CELLS)
        if self._characters > MAX_CHARACTERS:
            raise Unreadable(TOO_MUCH_TEXT)

    def put(self, row: int, column: int, text: str, *, bold: bool = False) -> None:
        """Into the sheet that was added last."""
        self.check(1)
        self._cells += 1
        self._characters += len(text)
        if text := " ".join(text.split()):
            self.sheets[-1].rows.setdefault(row, {})[column] = Cell(text, bold=bold)

    def read(self) -> tuple[list[Block], list[str]]:
        """The blocks, and notes on what could not be read."""
        blocks: list[Block] = []
        concealed, uncalculated = [], 0
        for sheet in self.sheets:
            lines, hidden = _visible(sheet)
            if hidden:
                concealed.append(f"the hidden {'sheet' if sheet.hidden else 'rows or columns of'} '{sheet.name}'")
            uncalculated += sum(cell.text == NO_RESULT for _, row in lines for cell in row.values())
            blocks += (*_blocks(sheet, lines), *hidden)
        notes = (
            [f"{shorten(', '.join(concealed), 200)} went unread; unhide what is to be searched"] if concealed else []
        )
        if uncalculated:
            formulas = "1 formula has" if uncalculated == 1 else f"{uncalculated:,} formulas have"
            notes.append(f"{formulas} no saved result; open it in a spreadsheet program and save it")
        return blocks, notes


def _visible(sheet: Sheet) -> tuple[list[Line], list[Block]]:
    lines: list[Line] = []
    hidden = []
    for number, row in sorted(sheet.rows.items()):
        gone = sheet.hidden or number in sheet.hidden_rows
        shown = {} if gone else {column: row[column] for column in sorted(row) if column not in sheet.hidden_columns}
        if len(shown) < len(row):
            hidden.append(Block(" | ".join(cell.text for column, cell in row.items() if column not in shown), "hidden"))
        if shown:
            lines.append((number, shown))
    return lines, hidden


def _blocks(sheet: Sheet, lines: list[Line]) -> Iterator[Block]:
    def block(title: str, number: int, *texts: str) -> Block:
        name = " > ".join(dict.fromkeys(filter(None, (sheet.name, title))))
        place = f"{name}, row {number}" if name else f"row {number}"
        return Block(" | ".join((*texts, *comments.pop(number, ()))), "row", place=place)

    comments = {row: texts for row, texts in sheet.comments.items() if not (sheet.hidden or row in sheet.hidden_rows)}
    for stack in _stacked(lines, sorted(sheet.hidden_rows)):
        for table in map(answered_only, filter(None, _side_by_side(stack))):
            rows = _with_spans_in_rows(table)
            header = find_header(rows, expected=True)
            first, *others = rows[0].values()
            title = shorten(first.text, _MAX_TITLE) if not others and any(len(row) > 1 for row in rows) else ""
            yield _BREAK
            for index, text in table_lines(with_groups(rows), header):
                # A row with its headers is a record. In one passage with others, it is answered from its neighbour.
                if header is not None and index > header:
                    yield _BREAK
                yield block(title, table[index][0], text)
    yield from (block("", number) for number in sorted(comments))


def _stacked(lines: list[Line], hidden_rows: Sequence[int]) -> Iterator[list[Line]]:
    """Empty rows end a table only where a new header follows them: they also set off groups of rows and totals."""
    start = 0
    for index in range(1, len(lines)):
        (before, above), (number, _) = lines[index - 1 : index + 1]
        skipped = bisect_right(hidden_rows, number) - bisect_right(hidden_rows, before)
        gap = number - before - skipped > 1 and all(before + cell.rows < number for cell in above.values())
        if gap and _starts_table(lines[index : index + SAMPLE], lines[max(start, index - SAMPLE) : index]):
            yield lines[start:index]
            start = index
    yield lines[start:]


def _starts_table(below: list[Line], above: list[Line]) -> bool:
    earlier = [row for _, row in above if len(row) > 1]
    if len(earlier) < 2:
        return False
    head = next((index for index, (_, row) in enumerate(below[:4]) if len(row) > 1), None)
    if head is None:
        return False
    end = next((at + 1 for at in range(head + 1, len(below) - 1) if below[at + 1][0] > below[at][0] + 1), len(below))
    rows = [row for _, row in below[head:end]]
    first = rows[0]
    if is_marked(first):
        return True
    # What is a word, where the rows above had figures, belongs to another table.
    unlike = any(
        any(map(str.isalpha, cell.text))
        and not is_figure(cell.text)
        and all(is_figure(row[column].text) for row in earlier[-2:] if column in row)
        and column in earlier[-1]
        for column, cell in first.items()
        if cell.text.lower() not in ("n/a", "na", "tbc", "tbd", "none", NO_RESULT)
    )
    header = find_header(rows, expected=True)
    if header is None or len(rows) < 2:
        narrower = 2 * max(map(len, rows)) <= min(map(len, earlier)) and first.keys() == set(list(earlier[-1])[:2])
        return (narrower and not first[min(first)].text.lower().startswith(("total", "sum"))) or (
            max(first) > max(map(max, earlier)) + 1
        )
    bold = all(cell.bold for cell in first.values()) and not all(cell.bold for cell in rows[1].values())
    if not is_labels(first):
        return bold and unlike
    other_columns = all(row.keys() != first.keys() for row in earlier) and all(r.keys() == first.keys() for r in rows)
    typed = any(is_figure(cell.text) for column, cell in rows[1].items() if column in first)
    return bold or other_columns or (unlike and (len(first) > 2 or typed or head > 0)) or (typed and head > 0)


def _side_by_side(lines: list[Line]) -> Iterator[list[Line]]:
    """An empty column parts two tables if each has a column of names, and rows or a repeated header tell them apart."""
    used = sorted({column for _, row in lines for column in row})
    starts = [right for left, right in pairwise(used) if right > left + 1]
    if not 0 < len(starts) < 10:
        yield lines
        return
    for start in starts:
        left: list[Line] = [(number, part) for number, row in lines if (part := {c: row[c] for c in row if c < start})]
        right: list[Line] = [
            (number, part) for number, row in lines if (part := {c: row[c] for c in row if c >= start})
        ]
        if _are_apart([line for line in left if len(line[1]) > 1], [line for line in right if len(line[1]) > 1]):
            yield left
            lines = right
    yield lines


def _are_apart(left: list[Line], right: list[Line]) -> bool:
    if len(left) < 2 or len(right) < 2:
        return False
    first = min(right[-1][1])
    if any(is_figure(row[first].text) for _, row in right if first in row):
        return False
    names = [{cell.text for cell in side[0][1].values()} for side in (left, right)]
    return (left[0][0], left[-1][0]) != (right[0][0], right[-1][0]) or bool(names[0] & names[1])


def _with_spans_in_rows(table: list[Line]) -> list[Row]:
    """A merged cell reaches down over the rows that are kept, not the empty and hidden ones."""
    numbers = [number for number, _ in table]
    return [
        {
            column: replace(cell, rows=bisect_right(numbers, number + cell.rows - 1) - index) if cell.rows > 1 else cell
            for column, cell in row.items()
        }
        for index, (number, row) in enumerate(table)
    ]
