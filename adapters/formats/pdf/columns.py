"""A page's lines in reading order, as stretches that each have one column.

Two columns of text look much like a table with two columns. The file tells them apart: it holds columns one after the
other, and a table row by row. Where it does not, as in a scan, columns are those that full lines fill.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from adapters.formats.pdf.direction import reads_leftwards
from adapters.formats.pdf.lines import by_baseline
from adapters.formats.pdf.page import Line, Rule, TextSpan

_MAX_GUTTERS = 10
_MAX_DEPTH = 8


def reading_order(lines: list[Line], level: Sequence[Rule], depth: int = 0) -> list[list[Line]]:
    found = _divisions(lines, level) if depth < _MAX_DEPTH else ()
    best = max(found, key=lambda division: division[1] - division[0], default=None)
    if not best:
        return [lines] if lines else []
    start, end, first, second = best
    parts = (lines[:start], by_baseline(first), by_baseline(second), lines[end:])
    return [stretch for part in parts for stretch in reading_order(part, level, depth + 1)]


def _divisions(lines: list[Line], level: Sequence[Rule]) -> Iterator[tuple[int, int, list[TextSpan], list[TextSpan]]]:
    """Each run of lines that is in two columns, and those columns in order."""
    margin = min((line[0].left for line in lines), default=0)
    starts = Counter(int(span.left // 3) * 3 for line in lines for span in line if span.left > margin + 60)
    ends = Counter(int(span.right // 3) * 3 + 6 for line in lines for span in line[:-1] if _is_long(span))
    for gutter, count in (*starts.most_common(_MAX_GUTTERS), *ends.most_common(2)):
        clear = [not any(span.left < gutter - 1 < span.right for span in line) for line in lines] if count > 1 else []
        end = 0
        for is_clear, run in groupby(clear):
            start, end = end, end + len(list(run))
            if is_clear and end - start > 2 and (division := _divided(lines, start, end, gutter - 1, level)):
                yield division


def _divided(
    lines: list[Line], start: int, end: int, gutter: float, level: Sequence[Rule]
) -> tuple[int, int, list[TextSpan], list[TextSpan]] | None:
    def sides() -> list[list[TextSpan]]:
        spans = [span for line in lines[start:end] for span in line]
        return [[span for span in spans if (span.left < gutter) == is_left] for is_left in (True, False)]

    whole, (first, second) = (start, end), sides()
    if min(len(first), len(second)) < 2:
        return None
    early, late = sorted(median(span.order for span in side) for side in (first, second))
    swapped = median(span.order for span in first) > early
    # What was written before both columns, or after both, is no part of them.
    while start < end and any((span.left < gutter) == swapped and span.order < early for span in lines[start]):
        start += 1
    while start < end and any((span.left < gutter) != swapped and span.order > late for span in lines[end - 1]):
        end -= 1
    left, right = sides()
    written = sorted((*left, *right), key=lambda span: (span.order, span.y))
    switches = sum((one.left < gutter) != (other.left < gutter) for one, other in pairwise(written))
    if late and switches <= 1 + (end - start) // 12 and _is_text(left) and _is_text(right):
        return (start, end, right, left) if swapped and _leftwards(left) else (start, end, left, right)
    if not (_is_filled(first) and _is_filled(second)):
        return None
    top, bottom = min(first[0].y, second[0].y), max(first[-1].y, second[-1].y)
    ruled = sum(top < rule.at < bottom and rule.start < gutter - 20 and gutter + 20 < rule.end for rule in level)
    if ruled > 1:
        return None
    return (*whole, second, first) if _leftwards(first) else (*whole, first, second)


def _leftwards(side: list[TextSpan]) -> bool:
    return reads_leftwards("".join(span.text for span in side))


def _is_long(span: TextSpan) -> bool:
    return span.right - span.left > 9 * span.size


def _is_text(side: list[TextSpan]) -> bool:
    """Rather than one column of a table that was written column by column."""
    worded = sum(span.text[:1].isalpha() for span in side)
    return sum(map(_is_long, side)) >= 2 or worded > max(15, len(side) / 2) or any(span.table for span in side)


def _is_filled(side: list[TextSpan]) -> bool:
    """Most lines reach across it, and break in the middle of a sentence."""
    width = min(span.right for span in sorted(side, key=lambda span: -span.right)[:3]) - median(s.left for s in side)
    full = [span for span in side if _is_long(span) and span.right - span.left > 0.8 * width]
    running = sum(not span.text[:1].isupper() and not span.text[:1].isdigit() for span in full)
    return len(full) >= max(4, 0.55 * len(side)) and running >= 0.5 * len(full)
