"""Finding tables that have no boxes: runs of lines whose gaps lie under each other."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from adapters.formats.pdf.cells import tabulate
from adapters.formats.pdf.page import Line, Rule, Table
from adapters.formats.pdf.values import has_values, is_value


def with_tables(lines: list[Line], level: Sequence[Rule]) -> Iterator[Line | Table]:
    """The lines of one column, with a table in the place of those that form one."""
    done = at = tried = 0
    while at < len(lines):
        if boxed := lines[at][0].table:
            yield from lines[done:at]
            yield boxed
            done = at = at + 1
        elif len(lines[at]) < 2:
            at += 1
        else:
            whole = _end(lines, at) if at >= tried else tried
            # What fails as one table may be two, with text between them.
            pause = next((each for each in range(at, whole) if len(lines[each]) == 1), whole)
            for end in dict.fromkeys((whole, pause) if at >= tried else (pause,)):
                start, tried = _start(lines, at, end, done), max(tried, end)
                if not _is_code(lines[at:end]) and (table := tabulate(lines[start:end], level)):
                    yield from lines[done:start]
                    yield table
                    done = end
                    break
            at = end
    yield from lines[done:]


def _is_code(lines: list[Line]) -> bool:
    spans = [span for line in lines for span in line]
    return all(span.mono for span in spans) and sum(is_value(span.text) for span in spans) < len(spans) / 4


def _start(lines: list[Line], first: int, end: int, limit: int) -> int:
    """Takes in headers that stand alone on their lines, and the name of a first group of rows under them."""
    margin = min(line[0].left for line in lines[first:end])
    edge = min(line[1].left for line in lines[first:end] if len(line) > 1)
    if lines[first][0].left > margin + 8 * lines[first][0].size:
        edge = min(edge, lines[first][0].left)
    start = first
    for at in range(first - 1, max(limit, first - 6) - 1, -1):
        above, below = lines[at][0], lines[at + 1][0]
        if above.table or below.y - above.y > 2.4 * above.size or above.size > 1.15 * lines[first][-1].size:
            break
        if lines[at][-1].left > max(margin + 3 * above.size, edge - 3 * above.size):
            start = at
        elif start < first or above.right > edge or not has_values(lines[first]):
            break
        elif at == first - 1 and below.text[:1].islower():  # the name of the first row begins here
            return at
    return start


def _end(lines: list[Line], first: int) -> int:
    """One past the last line of the table that starts here."""
    last, end, figures = first, first + 1, has_values(lines[first])
    margin = lines[first][0].left
    for at in range(first + 1, len(lines)):
        line, row = lines[at], lines[last]
        span = line[0]
        gap = (span.y - lines[at - 1][0].y) / span.size
        if span.table or gap > 4.5 or (len(line) == 1 and span.size > 1.12 * max(each.size for each in row)):
            break
        margin = min(margin, span.left)
        if len(line) > 1:
            if (gap > 1.7 or at > end) and (_opens_another(line, row, figures) or _clash(line, row)):
                break
            last, end, figures = at, at + 1, figures or has_values(line)
            continue
        edge = row[row[0].left < margin + 8 * span.size].left
        reach = edge + (4 if has_values(row) else 0.5) * span.size
        if (span.left < edge - 3 * span.size and span.right > reach) or at - end > 5:
            if not (span.left > margin + 8 * span.size and not figures and at - end < 3):  # a header over columns
                break
            continue
        wraps = gap < 1.45 and (span.text[0].islower() or (span.left > edge - 2 and not is_value(row[-1].text)))
        under = gap < 2.2 and any(abs(span.left - each.left) < 2 and not is_value(each.text) for each in row[1:])
        if at == end and (wraps or under or gap < 0.8):
            end += 1
    return end


def _opens_another(line: Line, row: Line, figures: bool) -> bool:
    """Words or years over columns of figures."""
    worded = [span for span in line[1:] if any(map(str.isalnum, span.text)) and span.text.upper() not in ("N/A", "NM")]
    return figures and has_values(row) and not has_values(line) and len(worded) >= max(1, len(row) // 3)


def _clash(line: Line, row: Line) -> bool:
    """Whether two lines have no gap in common."""
    gaps = [[(one.right, other.left) for one, other in pairwise(each)] for each in (line, row)]
    shared = any(max(one[0], other[0]) < min(one[1], other[1]) for one in gaps[0] for other in gaps[1])
    return not shared and not has_values(line) and abs(line[0].left - row[0].left) < 4 * line[0].size
