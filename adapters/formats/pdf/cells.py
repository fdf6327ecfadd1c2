"""Aligned lines to a table's columns, headers and rows."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise, takewhile

from adapters.formats.limits import MAX_COLUMNS
from adapters.formats.pdf.hyphens import wrapped
from adapters.formats.pdf.page import Grid, Line, Rule, Span, Table, is_bold
from adapters.formats.tables import Cell, is_figure

Column = tuple[float, float]
_Placed = dict[int, list[Span]]
_DATED = re.compile(r"\d{1,4}([./-])\d\d?\1\d{2,4}|(?:19|20)\d\d(?:[ ^(*–-].*)?")
_MATHEMATICS = re.compile(r"[=∑∫∏√∞≡∂]|(?<!\S)[+×](?!\S)")
_WORD = re.compile(r"[^\W\d_]{4}|[\u2e80-\ud7ff]")
_MAX_HEADER_LINES = 9


def is_value(text: str) -> bool:
    """An amount, or the dash that stands for none. Dates and years head columns as often as they fill them."""
    return text.strip("$€£ %") in ("—", "–", "-") or (is_figure(text) and not _DATED.fullmatch(text))


def has_values(line: Line) -> bool:
    return any(is_value(span.text) for span in line[1:])


def tabulate(lines: list[Line], level: Sequence[Rule]) -> Table | None:
    """None if the lines only happen to have gaps."""
    left, right = min(line[0].left for line in lines), max(line[-1].right for line in lines)
    top, bottom = lines[0][0].y, lines[-1][0].y
    rules = [rule for rule in level if top < rule.at < bottom and rule.start < right and rule.end > left]
    count = _header_lines(lines, rules)
    head, body = lines[:count], lines[count:]
    columns = _columns([line for line in body if len(line) > 1], head)
    if not 1 < len(columns) <= MAX_COLUMNS or _is_formula(lines) or not _are_aligned(body, columns, bool(head)):
        return None
    caption, headers = _headers(head, columns, rules)
    rows = _named(_rows(body, columns, rules), len(columns))
    return Table([headers, *rows] if headers else rows, columns, caption)


def _header_lines(lines: list[Line], rules: list[Rule]) -> int:
    """As many as the layout shows to be headers."""
    margin = min(line[0].left for line in lines)

    def names_a_row(line: Line) -> bool:
        return line[0].left < margin + 4 * line[0].size

    above = list(takewhile(lambda line: not has_values(line), lines))
    below = lines[len(above) :]
    while above and len(above[-1]) == 1 and names_a_row(above[-1]):
        above.pop()
    if not above:
        return 0
    ruled = [any(one[0].y < rule.at < other[0].y for rule in rules) for one, other in pairwise(lines)]
    if below and len(above) <= _MAX_HEADER_LINES:
        named = [line for line in above if len(line) > 1 and names_a_row(line) and not is_bold(line[1:])]
        figures = sum(is_value(span.text) for line in below for span in line[1:])
        if figures > sum(len(line) - 1 for line in below) / 2:
            years = all(_DATED.fullmatch(span.text) for span in above[-1][1:])
            if not named or years or (len(named) == 1 and len(named[0]) > 2):
                return len(above)
            if ruled[len(above) - 1] and not all(ruled):
                return len(above)
    bold = len(list(takewhile(is_bold, above)))
    while bold and len(above[bold - 1]) == 1 and names_a_row(above[bold - 1]):
        bold -= 1
    if 0 < bold < len(lines) and bold <= _MAX_HEADER_LINES:
        return bold
    first = next((at + 1 for at, line in enumerate(above[:3]) if len(line) > 1 and any(ruled[at : at + 1])), 0)
    return first if sum(ruled) < len(ruled) / 2 or len(ruled) == 1 else 0


def _overlapped(span: Span, columns: Sequence[Column]) -> list[int]:
    return [at for at, (left, right) in enumerate(columns) if span.left < right and span.right > left]


def _nearest(span: Span, columns: Sequence[Column]) -> int:
    return min(range(len(columns)), key=lambda at: max(columns[at][0], span.left) - min(columns[at][1], span.right))


def _columns(rows: list[Line], head: list[Line]) -> list[Column]:
    columns: list[Column] = []
    for line in sorted(rows, key=len, reverse=True):
        for span in line:
            match _overlapped(span, columns):
                case [] if len(columns) <= MAX_COLUMNS:
                    columns = sorted([*columns, (span.left, span.right)])
                case [at]:
                    columns[at] = min(columns[at][0], span.left), max(columns[at][1], span.right)
    # A dash in the middle and figures at the right are one column, if no line has both.
    used: dict[int, set[int]] = defaultdict(set)
    for number, line in enumerate((*rows, *head) if columns else ()):
        for span in line:
            used[_nearest(span, columns)].add(number)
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
    placed = [{_nearest(span, columns) for span in line if len(_overlapped(span, columns)) == 1} for line in rows]
    if sum(map(len, placed)) < 0.75 * len(spans) or len(spans) < 0.3 * len(rows) * len(columns):
        return False
    if headed or len(rows) < 2:
        return headed and (len(rows) > 1 or has_values(rows[0]) or len(columns) > 2)
    widest = max(other.left - one.right for line in rows for one, other in pairwise(line))
    worded = sum(len(span.text) > 3 or is_value(span.text) for span in spans)
    return worded > len(spans) / 2 and (len(rows) > 2 or widest > 2 * spans[0].size)


def _headers(head: list[Line], columns: list[Column], rules: list[Rule]) -> tuple[str, dict[int, Cell]]:
    """Each column's name, and what is said once of all of them."""
    names: list[list[str]] = [[] for _ in columns]
    shared: list[str] = []
    grouped = False
    for number, line in reversed(list(enumerate(head))):
        below = [span for lower in head[number + 1 : number + 3] for span in lower]
        reaches = _reaches(line, below, columns, rules, names)
        # Over a line that groups columns, a lone text is for more than the one column that it happens to lie over.
        left, right = columns[reaches[0][0]]
        broad = any(names) and line[0].right - line[0].left > max(1.7 * (right - left), 10 * line[0].size)
        title = len(line) == 1 and (bool(shared) or ((grouped or broad) and len(reaches[0]) == 1 and reaches != [[0]]))
        grouped = grouped or any(len(reach) > 1 for reach in reaches)
        for span, reach in zip(line, reaches, strict=True):
            if title or (len(reach) >= max(2, len(columns) - 1) and any(names[1:])):
                shared.insert(0, span.text)
            else:
                for at in reach:
                    names[at].insert(0, span.text)
    cells = {at: Cell(wrapped(parts), header=True) for at, parts in enumerate(names) if parts}
    return " ".join(shared), cells


def _reaches(line: Line, below: Line, columns: list[Column], rules: list[Rule], under: list[list[str]]) -> list[Sequence[int]]:
    """The columns that each header of a line stands over. `under` is what the lower lines have named them."""
    count = len(columns)
    corner = line[0].left < columns[0][1] and line[0].middle < (columns[0][1] + columns[1][0]) / 2
    spans, reaches = line[corner:], list[Sequence[int]]([[0]] if corner else [])
    if len(spans) == count - 1:
        return [*reaches, *([at] for at in range(1, count))]
    groups = _groups([" ".join(parts) for parts in under[1:]], len(spans))
    for number, span in enumerate(spans):
        own = [at for at in _overlapped(span, columns) if at] or [1 + _nearest(span, columns[1:])]
        rule = next((r for r in rules if 0 < r.at - span.y < 0.8 * span.size and r.start < span.middle < r.end), None)
        if rule and rule.start > columns[0][1] - span.size and sum(rule.start < s.middle < rule.end for s in line) == 1:
            own = [at for at in range(1, count) if rule.start < sum(columns[at]) / 2 < rule.end] or own
        elif groups and own[0] in groups[number] and not any(_wraps_into(span, each) for each in below):
            own = list(groups[number])
        reaches.append(own)
    return reaches


def _wraps_into(span: Span, lower: Span) -> bool:
    aligned = min(abs(span.left - lower.left), abs(span.middle - lower.middle), abs(span.right - lower.right)) < 1.5
    return aligned and lower.y - span.y < 1.3 * span.size and not _DATED.fullmatch(lower.text)


def _groups(names: list[str], count: int) -> list[range]:
    """Names that repeat, as "2024 2023 2024 2023" do, lie in so many groups. Years alone are one."""
    if not count or not any(names):
        return []
    if count == 1:
        return [range(1, len(names) + 1)] if all(map(_DATED.fullmatch, filter(None, names))) else []
    starts = [at + 1 for at, name in enumerate(names) if name == names[0]]
    return [range(*ends) for ends in pairwise([*starts, len(names) + 1])] if len(starts) == count else []


def _rows(body: list[Line], columns: list[Column], rules: list[Rule]) -> list[_Placed]:
    """A cell's text may take several lines."""
    lines: list[_Placed] = []
    for each in body:
        lines.append({})
        for span in each:
            at = (_overlapped(span, columns) or [_nearest(span, columns)])[0]
            lines[-1].setdefault(at, []).append(span)
    gaps = [(other[0].y - one[0].y) / other[0].size for one, other in pairwise(body)]
    ruled = [any(one[0].y < rule.at < other[0].y for rule in rules) for one, other in pairwise(body)]
    # Where cells are centred in their row, the lines of one fall halfway between those of another.
    tight = min((gap if gap > 0.9 else max(1.1, 2 * gap) for gap in gaps if gap > 0.45), default=1.2)
    parted = [rule or gap > 1.2 * tight for gap, rule in zip(gaps, ruled, strict=True)]
    # Where rules or space part all the rows that surely are such, they alone decide.
    sure = [apart for apart, line in zip(parted, lines[1:], strict=True) if 0 in line and len(line) > 1]
    spaced = len(sure) > 1 and sum(sure) > 0.7 * len(sure)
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
