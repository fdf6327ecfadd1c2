"""Which lines of an aligned table are headers, and which columns each header stands over."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from adapters.formats.pdf.hyphens import wrapped
from adapters.formats.pdf.page import Column, Line, Rule, TextSpan, is_bold
from adapters.formats.pdf.values import DATED, has_values, is_value
from adapters.formats.tables import Cell

_MAX_HEADER_LINES = 9


def header_lines(lines: list[Line], rules: list[Rule]) -> int:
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
            years = all(DATED.fullmatch(span.text) for span in above[-1][1:])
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


def name_columns(head: list[Line], columns: list[Column], rules: list[Rule]) -> tuple[str, dict[int, Cell]]:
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


def _reaches(
    line: Line, below: Line, columns: list[Column], rules: list[Rule], under: list[list[str]]
) -> list[Sequence[int]]:
    """The columns that each header of a line stands over. `under` is what the lower lines have named them."""
    count = len(columns)
    corner = line[0].left < columns[0][1] and line[0].middle < (columns[0][1] + columns[1][0]) / 2
    spans, reaches = line[corner:], list[Sequence[int]]([[0]] if corner else [])
    if len(spans) == count - 1:
        return [*reaches, *([at] for at in range(1, count))]
    groups = _groups([" ".join(parts) for parts in under[1:]], len(spans))
    for number, span in enumerate(spans):
        own = [at for at in span.overlapped(columns) if at] or [1 + span.nearest(columns[1:])]
        rule = next((r for r in rules if 0 < r.at - span.y < 0.8 * span.size and r.start < span.middle < r.end), None)
        if rule and rule.start > columns[0][1] - span.size and sum(rule.start < s.middle < rule.end for s in line) == 1:
            own = [at for at in range(1, count) if rule.start < sum(columns[at]) / 2 < rule.end] or own
        elif groups and own[0] in groups[number] and not any(_wraps_into(span, each) for each in below):
            own = list(groups[number])
        reaches.append(own)
    return reaches


def _wraps_into(span: TextSpan, lower: TextSpan) -> bool:
    aligned = min(abs(span.left - lower.left), abs(span.middle - lower.middle), abs(span.right - lower.right)) < 1.5
    return aligned and lower.y - span.y < 1.3 * span.size and not DATED.fullmatch(lower.text)


def _groups(names: list[str], count: int) -> list[range]:
    """Names that repeat, as "2024 2023 2024 2023" do, lie in so many groups. Years alone are one."""
    if not count or not any(names):
        return []
    if count == 1:
        return [range(1, len(names) + 1)] if all(map(DATED.fullmatch, filter(None, names))) else []
    starts = [at + 1 for at, name in enumerate(names) if name and name == names[0]]
    return [range(*ends) for ends in pairwise([*starts, len(names) + 1])] if len(starts) == count else []
