"""The lines of a column to paragraphs and tables."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

from adapters.formats.pdf.aligned import with_tables
from adapters.formats.pdf.direction import reads_leftwards
from adapters.formats.pdf.hyphens import wrapped
from adapters.formats.pdf.lines import CLAUSE, MARKER, text_of
from adapters.formats.pdf.page import Line, Rule, Table, is_bold, usual_size

ENDED = re.compile(r"""[.!?:;。！？：؟।]["'”’)\]」]*(?:\^?[\d,⁰¹²³⁴⁵⁶⁷⁸⁹]+)?$(?<![.:]\d)""")
_FIELD = re.compile(r"[^\W\d][\w ()/.-]{1,28}: ")


@dataclass(slots=True)
class Paragraph:
    text: str
    size: float
    bold: bool = False
    kind: Literal["text", "item", "code"] = "text"
    lines: int = 1
    full: bool = False
    """Its last line reaches the margin, so it may go on in the next column."""
    level: int = 0
    """As a heading."""


def read_column(lines: list[Line], level: Sequence[Rule], *, typewritten: bool) -> Iterator[Paragraph | Table]:
    """In a `typewritten` document, letters of one width are no sign of code."""
    margin = max(line[-1].right for line in lines)
    for is_table, items in groupby(with_tables(lines, level), key=lambda item: isinstance(item, Table)):
        if is_table:
            yield from (item for item in items if isinstance(item, Table))
        else:
            yield from _paragraphs([item for item in items if not isinstance(item, Table)], margin, typewritten)


def _paragraphs(lines: list[Line], margin: float, typewritten: bool) -> Iterable[Paragraph]:
    gaps = sorted((other[0].y - one[0].y) / other[0].size for one, other in pairwise(lines))
    pitch = max(1.15, gaps[len(gaps) // 4]) if len(gaps) > 2 else 1.5
    ends = sorted(line[-1].right for line in lines)
    right = ends[len(ends) * 9 // 10] if len(ends) > 5 else margin
    groups: list[list[Line]] = []
    for line in lines:
        if groups and _runs_on(groups[-1], line, min(pitch, 2.4), right, typewritten):
            groups[-1].append(line)
        else:
            groups.append([line])
    for group in groups:
        spans = [span for line in group for span in line]
        text, size = wrapped(map(text_of, group)), usual_size(spans)
        if not typewritten and all(span.mono for span in spans):
            left = min(line[0].left for line in group)
            text = "\n".join(" " * round((line[0].left - left) / (0.6 * size)) + text_of(line) for line in group)
            yield Paragraph(text, size, kind="code")
            continue
        full = spans[-1].right > right - 6 * size and spans[-1].right - group[-1][0].left > 15 * size
        kind: Literal["item", "text"] = "item" if _opens_item(text) else "text"
        yield Paragraph(text, size, is_bold(spans), kind, len(group), full)


def _opens_item(text: str) -> bool:
    marker, _, rest = text.partition(" ")
    return text[0] in "•●▪◦" or bool(
        rest and (MARKER.fullmatch(marker) or (CLAUSE.fullmatch(marker) and rest[0].isupper()))
    )


def _runs_on(group: list[Line], line: Line, pitch: float, right: float, typewritten: bool) -> bool:
    last = group[-1]
    size, before, text = usual_size(line), text_of(last), text_of(line)
    gap = (line[0].y - last[0].y) / size
    if not typewritten and all(span.mono for each in (group[0], last) for span in each):
        return all(span.mono for span in line) and gap < 3
    ended = bool(ENDED.search(before))
    if gap > (1.6 if text[0].islower() and not ended else 1.25) * pitch or not 0.85 < usual_size(last) / size < 1.18:
        return False
    word = (line[0].right - line[0].left) * (len(text.partition(" ")[0][:20]) + 1) / len(line[0].text)
    wide = last[-1].right - last[0].left > 12 * size
    full = wide and last[-1].right + word > right - 1.5 * size
    if _opens_item(text):
        return full and not ended and text[0] in "(0123456789–" and not _opens_item(text_of(group[0]))
    if text[0].islower() and (full or not ended) and (wide or len(group) > 1 or (is_bold(last) and is_bold(line))):
        return full or not line[0].mono
    if is_bold(last) != is_bold(line) and (ended or len(group) == 1):
        return False
    if reads_leftwards(before):
        return wide and not ended
    if ended:
        return full and line[0].left < last[0].left + 0.5 * size and len(group) > 1
    fields = _FIELD.match(text) and _FIELD.match(before)
    return (full and (len(last) == 1 or is_bold(last)) and not fields) or before[-1] in ",-，、"
