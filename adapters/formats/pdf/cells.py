"""Aligned lines to a table's columns and rows."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from adapters.formats.limits import MAX_COLUMNS
from adapters.formats.pdf.headers import header_lines, name_columns
from adapters.formats.pdf.hyphens import wrapped
from adapters.formats.pdf.page import Column, Grid, Line, Rule, Table, TextSpan, is_bold
from adapters.formats.pdf.values import has_values, is_value
from adapters.formats.tables import Cell

_Placed = dict[int, list[TextSpan]]
_MATHEMATICS = re.compile(r"[=∑∫∏√∞≡∂]|(?<!\S)[+×](?!\S)")
_WORD = re.compile(r"[^\W\d_]{4}|[\u2e80-\ud7ff]")


def tabulate(lines: list[Line], level: Sequence[Rule]) -> Table | None:
    """None if the lines only happen to have gaps."""
    left, right = min(line[0].left for line in lines), max(line[-1].right for line in lines)
    top, bottom = lines[0][0].y, lines[-1][0].y
    rules = [rule for rule in level if top < rule.at < bottom and rule.start < right and rule.end > left]
    count = header_lines(lines, rules)
    head, body = lines[:count], lines[count:]
    columns = _columns([line for line in body if len(line) > 1], head)
    if not 1 < len(columns) <= MAX_COLUMNS or _is_formula(lines) or not _are_aligned(body, columns, bool(head)):
        return None
    caption, headers = name_columns(head, columns, rules)
    rows = _named(_rows(body, columns, rules), len(columns))
    return Table([headers, *rows] if headers else rows, columns, caption)


def _columns(rows: list[Line], head: list[Line]) -> list[Column]:
    columns: list[Column] = []
    for line in sorted(rows, key=len, reverse=True):
        for span in line:
            match span.overlapped(columns):
                case [] if len(columns) <= MAX_COLUMNS:
                    columns = sorted([*columns, (span.left, span.right)])
                case [at]:
                    columns[at] = min(columns[at][0], span.left), max(columns[at][1], span.right)
    # A dash in the middle and figures at the right are one column, if no line has both.
    used: dict[int, set[int]] = defaultdict(set)
    for number, line in enumerate((*rows, *head) if columns else ()):
        for span in line:
            used[span.nearest(columns)].add(number)
    lines = [used[at] for at in range(len(columns))]
    while apart := [at for at in range(1, len(columns)) if not lines[at] & lines[at - 1]]:
        at = min(apart, key=lambda at: columns[at][0] - columns[at - 1][1])
        columns[at - 1 : at + 1] = [(columns[at - 1][0], columns[at][1])]
        lines[at - 1 : at + 1] = [lines[at - 1] | lines[at]]
    return columns


def _is_formula(lines: list[Line]) -> bool:
    texts = [span.text for line in lines for span in line]
    worded = sum(bool(_WORD.search(text)) or is_value(text) for text in texts)
    return any(map(_MATHEMATICS.search, texts)) and worded < len(texts) / 2


def _are_aligned(body: list[Line], columns: list[Column], headed: bool) -> bool:
    """Justified text and formulas have gaps too, but each line has its own."""
    rows = [line for line in body if len(line) > 1]
    spans = [span for line in rows for span in line]
    placed = [{span.nearest(columns) for span in line if len(span.overlapped(columns)) == 1} for line in rows]
    if sum(map(len, placed)) < 0.75 * len(spans) or len(spans) < 0.3 * len(rows) * len(columns):
        return False
    if headed or len(rows) < 2:
        return headed and (len(rows) > 1 or has_values(rows[0]) or len(columns) > 2)
    widest = max(other.left - one.right for line in rows for one, other in pairwise(line))
    worded = sum(len(span.text) > 3 or is_value(span.text) for span in spans)
    return worded > len(spans) / 2 and (len(rows) > 2 or widest > 2 * spans[0].size)


def _rows(body: list[Line], columns: list[Column], rules: list[Rule]) -> list[_Placed]:
    """A cell's text may take several lines."""
    lines: list[_Placed] = []
    for each in body:
        lines.append({})
        for span in each:
            at = (span.overlapped(columns) or [span.nearest(columns)])[0]
            lines[-1].setdefault(at, []).append(span)
    gaps = [(other[0].y - one[0].y) / other[0].size for one, other in pairwise(body)]
    ruled = [any(one[0].y < rule.at < other[0].y for rule in rules) for one, other in pairwise(body)]
    # Where cells are centred in their row, the lines of one fall halfway between those of another.
    tight = min((gap if gap > 0.9 else max(1.1, 2 * gap) for gap in gaps if gap > 0.45), default=1.2)
    parted = [rule or gap > 1.2 * tight for gap, rule in zip(gaps, ruled, strict=True)]
    # Where rules or space part all the rows that surely are such, they alone decide.
    sure = [apart for apart, line in zip(parted, lines[1:], strict=True) if 0 in line and len(line) > 1]
    spaced = len(sure) > 1 and sum(sure) > (0.7 if any(map(has_values, body)) else 0.45) * len(sure)
    rows = lines[:1]
    for number, line in enumerate(lines[1:]):
        row = rows[-1]
        clash = any(at in row and is_value(row[at][-1].text) and is_value(line[at][0].text) for at in line)
        opens = 0 in row and gaps[number] > 0.9 and 0 not in line and _leads_to_a_name(number, lines, gaps, parted)
        if (
            clash
            or opens
            or ruled[number]
            or not (gaps[number] < 0.9 or _goes_on(row, line, columns, parted[number], spaced))
        ):
            rows.append(line)
        else:
            for at, spans in line.items():
                row[at] = [*row.get(at, ()), *spans]
    return rows


def _leads_to_a_name(gap: int, lines: list[_Placed], gaps: list[float], parted: list[bool]) -> bool:
    """Whether the line after this gap is the top of a tall cell, beside the middle of which the next row is named."""
    for at in range(gap + 1, min(gap + 6, len(gaps))):
        if parted[at] or not (parted[gap] or gaps[at] < 0.9):
            return False
        if 0 in lines[at + 1]:
            return True
    return False


def _goes_on(row: _Placed, line: _Placed, columns: list[Column], parted: bool, spaced: bool) -> bool:
    if 0 not in line:
        figures = all(is_value(spans[0].text) for spans in line.values())
        return not (figures and (parted or row.keys() & line.keys())) and not (parted and len(line) > 1)
    if parted or 0 not in row:
        return not parted and (spaced or not any(is_value(spans[0].text) for spans in row.values()))
    name, more = row[0][-1], line[0][0]
    if name.text.endswith(":") or name.bold != more.bold:
        return False
    if len(row) == 1:  # figures stand on the last line of their name
        word = more.size * 0.5 * len(more.text.split()[0])
        full = name.right + word > columns[0][1] - name.size and name.right - name.left > 15 * name.size
        return spaced or full or more.text[0].islower()
    if len(line) == 1:
        return not more.text.endswith(":") and (spaced or more.text[0].islower() or name.text[-1] in ",-&")
    worded = not any(is_value(spans[0].text) for spans in line.values())
    runs_on = all(spans[0].text[0].islower() for spans in line.values()) and not row[0][0].text[0].islower()
    return worded and (spaced or runs_on)


def _named(rows: list[_Placed], width: int) -> Grid:
    """A row that is indented under the name of a group takes that name: "Earnings per share: Basic"."""
    grid: Grid = []
    groups: list[tuple[float, str]] = []
    for row in rows:
        cells = {at: Cell(wrapped(s.text for s in row[at]), bold=is_bold(row[at])) for at in sorted(row)}
        if 0 in row:
            indent = row[0][0].left
            groups = [group for group in groups if group[0] < indent - 2]
            if len(row) == 1:
                groups.append((indent, cells[0].text.rstrip(":")))
                cells[0] = Cell(cells[0].text, columns=width)
            elif groups and len(groups[-1][1]) <= 80:
                cells[0] = Cell(f"{groups[-1][1]}: {cells[0].text}", bold=cells[0].bold)
        grid.append(cells)
    return grid
