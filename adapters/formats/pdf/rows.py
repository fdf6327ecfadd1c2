"""A table's rows as lines with their headers."""

import re
from dataclasses import replace

from adapters.formats.office.headers import find_header, is_labels, table_lines
from adapters.formats.pdf.direction import reads_leftwards
from adapters.formats.pdf.page import Grid, Table
from adapters.formats.tables import Row, TableRows

_UNITS = re.compile(r"(?is)\(.*\)|\W*in .*|.*\b(?:thousands|millions|billions|(?:19|20)\d\d)\b.*|.*,")
"""What the corner of a table says of its figures, rather than of the column under it."""


def table_text(table: Table) -> tuple[str, list[str]]:
    """What holds for all rows, and the rows."""
    rows, remarks = _from_the_right(table) if _leftwards(table) else list(table.rows), [table.caption]
    header = _header(rows)
    if header is not None and (corner := rows[header].get(0)) and _UNITS.fullmatch(corner.text):
        rows[header] = {at: cell for at, cell in rows[header].items() if at}
        remarks.append(corner.text)
    # Two blocks side by side, as in a letterhead, are not labels and their values.
    blocks = header is None and all(": " in text for row in rows for text in _texts(row)[1:])
    if blocks or _is_marked(table.rows[0]):
        named = TableRows()
        lines = [named.line_at(row, heads=_is_marked(row)) for row in rows]
    else:
        lines = [line for _, line in table_lines(rows, header)]
    return " ".join(filter(None, remarks)), list(filter(None, lines))


def carry_headers(before: Table, after: Table) -> None:
    """If `after` is the rest of `before`, on the next page or in the next column."""
    header = _header(before.rows)
    if header is None or len(before.columns) != len(after.columns):
        return
    shift = after.columns[-1][1] - before.columns[-1][1] if after.columns[0][0] > before.columns[0][0] + 100 else 0
    pairs = zip(before.columns, after.columns, strict=True)
    if not all(one[0] + shift < other[1] + 10 and other[0] < one[1] + shift + 10 for one, other in pairs):
        return
    headers = before.rows[header : header + max((cell.rows for cell in before.rows[header].values()), default=1)]
    first = next(row for row in after.rows if row)
    if _texts(first) == _texts(headers[0]):
        after.caption = after.caption or before.caption
    elif not _has_its_own(after.rows[after.rows.index(first) :]):
        after.rows[:0] = [{at: replace(cell, header=True) for at, cell in row.items()} for row in headers]
        after.caption = before.caption


def _has_its_own(rows: Grid) -> bool:
    """Whether the first row is a header: words in bold, or words over figures."""
    figures = len(rows) > 1 and not any(is_labels(row) for row in rows[1:4])
    return _is_marked(rows[0]) or (is_labels(rows[0]) and (figures or all(cell.bold for cell in rows[0].values())))


def _header(rows: Grid) -> int | None:
    return 0 if _is_marked(rows[0]) else find_header(rows)


def _is_marked(row: Row) -> bool:
    return any(cell.header for cell in row.values())


def _texts(row: Row) -> list[str]:
    return [cell.text for cell in row.values()]


def _leftwards(table: Table) -> bool:
    return reads_leftwards(" ".join(text for row in table.rows[:3] for text in _texts(row)))


def _from_the_right(table: Table) -> Grid:
    count = len(table.columns)
    return [{count - at - cell.columns: cell for at, cell in reversed(row.items())} for row in table.rows]
