"""Tables whose cells are boxed in by rules."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from adapters.formats.limits import MAX_COLUMNS
from adapters.formats.pdf.hyphens import wrapped
from adapters.formats.pdf.lines import by_baseline, text_of
from adapters.formats.pdf.page import Grid, Line, PaperSheet, Rule, Table, TextSpan, is_bold
from adapters.formats.tables import Cell, is_figure

_NEAR = 3.0
_MAX_RULES = 1_000


def box_tables(lines: list[Line], sheet: PaperSheet) -> list[Line]:
    """The lines, with one span in the place of each ruled table."""
    if len(sheet.upright) > _MAX_RULES:
        return lines
    for upright in _frames(sheet.upright, sheet.level):
        top, bottom = min(rule.start for rule in upright), max(rule.end for rule in upright)
        level = [rule for rule in sheet.level if any(_meet(rule, other) for other in upright)]
        if len(level) < 2:
            continue
        xs = _distinct([rule.at for rule in upright] + [min(r.start for r in level), max(r.end for r in level)])
        ys = _distinct([top, bottom, *(rule.at for rule in level)])
        inside: list[TextSpan] = []
        outside: list[TextSpan] = []
        for span in (span for line in lines for span in line):
            within = xs[0] < span.middle < xs[-1] and ys[0] < _height(span) < ys[-1] and not span.table
            (inside if within else outside).append(span)
        if 2 < len(xs) <= MAX_COLUMNS and (rows := _rows(inside, xs, ys, upright, level)):
            table, order = Table(rows, list(pairwise(xs))), min(span.order for span in inside)
            lines = by_baseline(
                [*outside, TextSpan("", xs[0], xs[-1], top + _NEAR, inside[0].size, order, table=table)]
            )
    return lines


def _meet(level: Rule, upright: Rule) -> bool:
    return (
        upright.start - _NEAR < level.at < upright.end + _NEAR and level.start - _NEAR < upright.at < level.end + _NEAR
    )


def _frames(upright: Sequence[Rule], level: Sequence[Rule]) -> Iterator[list[Rule]]:
    """The upright rules in groups that level rules connect."""
    groups = {rule: [rule] for rule in upright if rule.end - rule.start > 6}
    for across in level:
        near = upright[bisect(upright, (across.start - _NEAR,)) : bisect(upright, (across.end + _NEAR,))]
        for one, other in pairwise(rule for rule in near if rule in groups and _meet(across, rule)):
            if groups[one] is not groups[other]:
                groups[one] += (moved := groups[other])
                groups.update(dict.fromkeys(moved, groups[one]))
    yield from {id(group): group for group in groups.values()}.values()


def _distinct(places: list[float]) -> list[float]:
    kept: list[float] = []
    for place in sorted(places):
        if not kept or place - kept[-1] > 1.5 * _NEAR:
            kept.append(place)
    return kept


def _height(span: TextSpan) -> float:
    return span.y - 0.3 * span.size


def _rows(spans: list[TextSpan], xs: list[float], ys: list[float], upright: list[Rule], level: list[Rule]) -> Grid:
    """Nothing if the rules are those of a chart, or do not part the rows."""

    def walls(rules: list[Rule], middle: float, places: list[float]) -> list[int]:
        drawn = (bisect(places, rule.at + 0.1) - 1 for rule in rules if rule.start < middle < rule.end)
        return sorted({0, *(max(0, index) for index in drawn), len(places) - 1})

    def between(indexes: list[int], index: int) -> tuple[int, int]:
        at = bisect(indexes, index)
        return indexes[at - 1], indexes[at]

    sides = [walls(upright, (top + bottom) / 2, xs) for top, bottom in pairwise(ys)]
    floors = [walls(level, (left + right) / 2, ys) for left, right in pairwise(xs)]
    boxes: dict[tuple[int, int, int, int], list[TextSpan]] = defaultdict(list)
    for span in spans:
        row, column = bisect(ys, _height(span)) - 1, bisect(xs, span.middle) - 1
        boxes[*between(floors[column], row), *between(sides[row], column)].append(span)
    rows: Grid = [{} for _ in ys[1:]]
    stacked = 0
    for (top, bottom, left, right), content in sorted(boxes.items(), key=lambda box: box[0][2]):
        lines = by_baseline(content)
        figures = [line for line in lines if is_figure(line[-1].text)]
        stacked += len(figures) > 1 or any(len(line) > 1 and len(line[0].text) > 3 for line in figures)
        text = wrapped(map(text_of, lines))
        if left in rows[top]:
            return []
        rows[top][left] = Cell(text, columns=right - left, rows=bottom - top, bold=is_bold(content))
    full = sum(len(row) > 1 for row in rows)
    return rows if full and full >= len(rows) / 4 and stacked <= len(boxes) / 6 else []
