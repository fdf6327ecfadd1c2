"""Running headers, footers and page numbers: what comes back at the edge of page after page."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from adapters.formats.pdf.lines import text_of
from adapters.formats.pdf.page import Line, PaperSheet, usual_size

_DEPTH = 3
_NUMBER = re.compile(r"(?<![\w.,])(?:\d{1,4}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})(?<=[ivx]))(?![\w%]|[.,]\d)")
_ALONE = re.compile(r"(?i)[\W]*(?:[^\W\d]{1,6}\.?[ -])?#(?: ?(?:/|[^\W\d]{1,3}) ?\d+)?\W*")
"""A number with no more around it than "Page # of 9"."""
_Key = tuple[str, int | None]
"""A text and, if a number was taken out of it, how far that is from the page's own."""


def strip_margins(sheets: Sequence[PaperSheet], pages: Sequence[list[Line]]) -> None:
    """Takes them out of the pages' lines. A running text is kept once, and a page number becomes the label."""
    seen: dict[_Key, dict[int, float]] = defaultdict(dict)
    for number, lines in enumerate(pages, 1):
        for line in (*lines[:_DEPTH], *lines[-_DEPTH:]):
            for key, _ in _keys(line, number):
                seen[key][number] = line[0].y
    body = usual_size(span for lines in pages for line in lines for span in line)
    kept: set[str] = set()

    def runs(key: _Key, number: int, line: Line, apart: bool) -> bool:
        places = seen[key]
        if key[1] is not None and _ALONE.fullmatch(key[0]):
            expected = key == ("#", 0) or (key[0] == "#" and text_of(line) == sheets[number - 1].label)
            return line[0].size < 1.3 * body and (
                len(places) > (2 if len(pages) > 3 else 1) or (apart and (expected or len(places) > 1))
            )
        if line[0].size > 1.15 * body and len(places) < 0.8 * len(pages):
            return False
        if len(places) > max(2, len(pages) // 2) and (apart or len(line) == 1):
            return True
        level = sum(abs(places.get(number + step, -9) - line[0].y) < 3 for step in range(-4, 5))
        return apart and level >= (2 if len(pages) < 3 or line[0].size < 0.95 * body else 3)

    for number, (sheet, lines) in enumerate(zip(sheets, pages, strict=True), 1):
        for edge in (-1, 0):
            inwards = lines[::-1] if edge else lines[:]
            for depth, line in enumerate(inwards[:_DEPTH]):
                if len(lines) < 2:
                    break
                apart = _stands_apart(inwards[depth : _DEPTH + 1], sheet.height)
                found = [(key, label) for key, label in _keys(line, number) if runs(key, number, line, apart)]
                if not found or (depth and not apart and not found[0][1]):
                    break
                label = next((label for _, label in found if label), "")
                sheet.label = sheet.label or label
                text = text_of([span for span in line if not (label and label in _NUMBER.findall(span.text))])
                if number == 1 and not edge and not label:
                    kept.add(text)
                    break  # there it is the title
                del lines[edge]
                sheet.asides.append(text)
        sheet.asides = [text for text in dict.fromkeys(sheet.asides) if text and text not in kept]
        kept.update(sheet.asides)


def _keys(line: Line, page: int) -> Iterator[tuple[_Key, str]]:
    """What the line may have in common with those of other pages, each with the page number that this implies."""
    text = text_of(line)
    if not text or len(text) > 200:
        return
    yield (text, None), ""
    for match in _NUMBER.finditer(text):
        offset = _value(match[0]) - page
        yield (f"{text[: match.start()]}#{text[match.end() :]}", offset), match[0]
        if len(line) > 1 and match[0] in (line[0].text, line[-1].text):  # beside the name of each section
            yield ("", offset), match[0]


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    return sum({"i": 1, "v": 5, "x": 10}[digit] for digit in number) - 2 * number.endswith(("iv", "ix"))


def _stands_apart(inwards: Sequence[Line], height: float) -> bool:
    """Whether the line is near an edge, with a gap between it, or the lines next to it, and the body."""
    first = inwards[0][0]
    gaps = (abs(line[0].y - inner[0].y) for line, inner in pairwise(inwards))
    margin = min(first.y, height - first.y) / height
    return any(gap > (1.8 if margin < 0.1 else 3) * first.size for gap in gaps) and margin < 0.2
