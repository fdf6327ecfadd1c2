"""Finding the header of a table whose author did not mark it, as few do in office files."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median_high

from adapters.formats.limits import MAX_CHARACTERS, TOO_MUCH_TEXT
from adapters.formats.tables import Cell, Row, TableRows, is_figure
from orchestrator.errors import Unreadable
from orchestrator.text.passages import Block, shorten

SAMPLE = 30
"""The rows that are looked at to judge a table."""
_DATE = re.compile(r"\d{1,4}([./-])\d\d?\1\d{2,4}")


def table_blocks(rows: Sequence[Row]) -> list[Block]:
    filled = [{column: cell for column, cell in row.items() if cell.text} for row in rows]
    return [Block(line, "row") for _, line in table_lines(with_groups(filled), find_header(filled))]


def table_lines(rows: Sequence[Row], header: int | None) -> Iterator[tuple[int, str]]:
    """Each line with the index of its row. The rows hold no empty cells."""
    table, size = TableRows(), 0
    names = [] if header is None else _texts(rows[header])
    pairs = all(len(row) <= 2 for row in rows[:header])
    heading = False
    for index, row in enumerate(rows):
        heading = index == header or (heading and _is_lower(rows[index - 1], row, rows[index + 1 : index + SAMPLE]))
        if heading and index + 1 < len(rows):
            row = _stretched(row, rows[index + 1 : index + 3])
        line = table.line_at(row, heads=heading)
        if not table.headed and pairs and len(row) == 2:
            key, value = _texts(row)
            if line == f"{key} | {value}" and not is_figure(key) and len(key) < 80:
                line = f"{key.rstrip(': ')}: {value}"
        size += len(line)
        if size > MAX_CHARACTERS:
            raise Unreadable(TOO_MUCH_TEXT)
        if line and (len(row) != len(names) or _texts(row) != names):  # each printed page may repeat the header
            yield index, line
    if rest := table.rest():
        yield header or 0, rest


def with_groups(rows: Sequence[Row]) -> Sequence[Row]:
    """Where "Licences" stands under both "Revenue" and "Costs", each of the two rows says which it is."""
    group, names = "", {}
    for index, row in enumerate(rows):
        first = row[min(row)] if row else Cell("")
        if len(row) == 1 and (first.bold or first.columns > 1):
            group = shorten(first.text.rstrip(":"), 80)
        elif group and len(row) > 1 and not (first.bold or first.header or is_figure(first.text)):
            names[index] = first.text, group
    groups = Counter(name for name, _ in set(names.values()))
    named = list(rows)
    for index, (name, group) in names.items():
        if groups[name] > 1:
            row = rows[index]
            named[index] = {**row, min(row): replace(row[min(row)], text=f"{name} ({group})")}
    return named


def find_header(rows: Sequence[Row], *, expected: bool = False) -> int | None:
    """The index of its first row. Titles and notes may stand above it. In a sheet, a header is `expected`."""
    start = _evident_header(rows[: 2 * SAMPLE])
    if start is None:
        return _likely_header(rows[: 2 * SAMPLE], expected)
    while start and _is_upper(rows[start - 1], rows[start : start + 2]):
        start -= 1
    return start


def is_marked(row: Row) -> bool:
    return bool(row) and all(cell.header for cell in row.values())


def _evident_header(rows: Sequence[Row]) -> int | None:
    """One that is marked, or else stands out and is wider than all above it."""
    marked = next((index for index, row in enumerate(rows[:SAMPLE]) if len(row) > 1 and is_marked(row)), None)
    widest = 2
    for index, row in enumerate(rows[:SAMPLE] if marked is None else ()):
        below = rows[index + 1 : index + SAMPLE]
        if len(row) > widest and _stands_out(row, below) and _heads(row, below, False):
            return index
        if len(row) > 2 and _is_bold(row) and not is_labels(row):  # a header of dates, say
            return None
        widest = max(widest, len(row))
    return marked


def _stands_out(row: Row, below: Sequence[Row]) -> bool:
    """Words in bold, or words right over figures."""
    figures = not all(map(_has_no_figure, below[:2])) and any(_over_figures(column, below) for column in row)
    return is_labels(row) and (figures or _is_bold(row))


def _likely_header(rows: Sequence[Row], expected: bool) -> int | None:
    """The first row that is about as wide as the table, unless it looks like the rest."""
    width = median_high([len(row) for row in rows if len(row) > 1] or [0])
    for index, row in enumerate(rows[:SAMPLE] if width else ()):
        below = rows[index + 1 : index + SAMPLE]
        if row and _groups(row, below):
            return index
        note = len(row) == 2 < width and _texts(row)[0].endswith(":")
        if len(row) > 1 and not note and (2 * len(row) > width or not any(map(is_labels, below[:10]))):
            return index if _heads(row, below, expected) else None
    return None


def _is_upper(row: Row, below: Sequence[Row]) -> bool:
    if len(row) < 2 or all(cell.columns == 1 for cell in row.values()):
        return bool(row) and _groups(row, below)
    beside = all(cell.columns > 1 or column not in below[0] for column, cell in row.items())
    note = any(text.endswith(":") for text in _texts(row))
    return is_labels(row) and not note and (beside or len(row) > 2 or _is_bold(row))


def _is_lower(top: Row, row: Row, below: Sequence[Row]) -> bool:
    """A further row of a header: the parts of the row above it, or its units."""
    if not (top and row) or is_marked(row):
        return is_marked(row)
    if not below or any(is_figure(text) or text.isdecimal() for text in _texts(row)):
        return False
    if len(row) > 1 and all(re.fullmatch(r"\(.*\)|\[.*\]", text) for text in _texts(row)):
        return True
    if any(cell.columns > 1 for cell in top.values()) and _is_upper(top, [row]) and _stands_out(row, below):
        return not any(map(_is_value, _texts(row), ([each[at].text for each in below if at in each] for at in row)))
    units = [column for column in row if column > min(top)]
    apart = min(row) > min(top) or _is_bold(row)
    return apart and bool(units) and all(_over_figures(column, below) for column in units)


def _is_bold(row: Row) -> bool:
    return all(cell.bold for cell in row.values())


def _over_figures(column: int, below: Sequence[Row]) -> bool:
    return sum(1 if is_figure(row[column].text) else -2 for row in below if column in row) > 0


def is_labels(row: Row) -> bool:
    return len(row) > 1 and _has_no_figure(row)


def _has_no_figure(row: Row) -> bool:
    return not any(is_figure(cell.text) for cell in row.values())


def _texts(row: Row) -> list[str]:
    return [cell.text for cell in row.values()]


def _groups(row: Row, below: Sequence[Row]) -> bool:
    """Whether this is the upper row of a header: "Summer" and "Winter", each over its columns."""
    if not below or not is_labels(below[0]) or any(map(is_figure, _texts(row))):
        return False
    if len(row) == 1:
        return min(row) > min(below[0]) and row[min(row)].columns > 1
    return _stretched(row, below[:2]) != row


def _stretched(row: Row, below: Sequence[Row]) -> Row:
    """A header reaches over the empty cells to its right where the next row divides it: CSV cannot merge cells."""
    under = below[0]
    if len(row) < 2 or not is_labels(under) or any(cell.columns > 1 for cell in row.values()):
        return row
    reach = {}
    for start, end in pairwise([*row, max(under) + 1]):
        reach[start] = next((column for column in range(start, end) if column not in under), end) - start
    parts = [[under[start + step].text for step in range(count)] for start, count in reach.items() if count > 1]
    figures = any(map(is_figure, _texts(below[-1])))
    alike = len(parts) > 1 and parts[0] == parts[1]
    if not (alike or (figures and (min(row) != min(under) or len(parts) == len(row)))):
        return row
    return {start: replace(cell, columns=max(1, reach[start])) for start, cell in row.items()}


def _heads(row: Row, below: Sequence[Row], expected: bool) -> bool:
    below = [other for other in below if len(other) > 1 and _texts(other) != _texts(row)]
    if not below:
        return expected and is_labels(row)
    if _is_bold(row) and not all(map(_is_bold, below)):
        return True
    if any(cell.columns > 1 for cell in row.values()) and any(cell.rows > 1 for cell in row.values()):
        return True
    if all(min(other) < min(row) for other in below):  # an empty corner
        return True
    columns = [[other[column].text for other in below if column in other] for column in row]
    if any(map(_is_value, _texts(row), columns)):
        return False
    if _texts(row)[0].endswith(":") and all(_texts(other)[0].endswith(":") for other in below):
        return False  # a form
    if any(len(other) > 2 for other in (row, *below)):
        return True
    # With two columns, the first row is as often a key and its value, and those are of several kinds.
    if re.fullmatch(r"(?i)values?|answer|description|meaning|definition", _texts(row)[1]):
        return True
    if all(other[min(other)].bold for other in below) or _texts(row)[1].count(" ") > 3:
        return False
    shapes = {_shape(text) if is_figure(text) or text.isdecimal() else "" for text in columns[1]}
    return len(shapes) == 1 and (expected or (len(below) > 1 and shapes != {""}))


def _is_value(text: str, column: Sequence[str]) -> bool:
    """Rather than the name of the column under it."""
    if _DATE.fullmatch(text):
        return any(map(_DATE.fullmatch, column))
    if is_figure(text):
        return True
    if text.isdecimal():  # a year
        return bool(column) and all(each.isdecimal() and not is_figure(each) for each in column)
    alike = any(map(str.isdigit, text)) and 2 * sum(_shape(each) == _shape(text) for each in column) > len(column)
    return alike or text in column or bool(re.fullmatch(r"[^\s@]+@[^\s@]+|https?://\S+", text))


def _shape(text: str) -> str:
    return "date" if _DATE.fullmatch(text) else re.sub(r"-?\d[\d.,]*", "9", text[:40])
