"""A passage as the prose, code and tables that it was, with a quote marked across them."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

_MAX_HEADER = 60
_Span = tuple[int, int]
Marked = tuple[str, str, str]
"""Before the quote, the quote, and after it."""


@dataclass(frozen=True, slots=True)
class MarkedText:
    kind: Literal["prose", "code"]
    text: Marked


@dataclass(frozen=True, slots=True)
class MarkedTable:
    headers: list[str]
    rows: list[list[Marked]]
    kind: Literal["table"] = "table"


def direction(text: str) -> str:
    """By the script of most of its words. A browser goes by the first letter, which may be a product's name."""
    kinds = [unicodedata.bidirectional(word[0]) for word in re.findall(r"[^\W\d_]{2,}", text)]
    leftwards = sum(kind in ("R", "AL") for kind in kinds)
    return "rtl" if leftwards and 2 * leftwards >= len(kinds) else "ltr"


def blocks(marked: Marked, kinds: str = "") -> list[MarkedText | MarkedTable]:
    """`kinds` has a letter for each line, as in a `Passage`."""
    text, quote = "".join(marked), (len(marked[0]), len(marked[0]) + len(marked[1]))

    def cut(start: int, end: int) -> Marked:
        first, last = (min(max(edge, start), end) for edge in quote)
        return text[start:first], text[first:last], text[last:end]

    def shape(line: tuple[_Span, str]) -> str:
        words = text[slice(*line[0])]
        return line[1] if line[1] == "c" or (line[1] == "r" and " | " in words) else direction(words)

    lines, made = _split(text, (0, len(text)), "\n"), list[MarkedText | MarkedTable]()
    for kind, run in groupby(zip(lines, kinds.ljust(len(lines), "t"), strict=False), shape):
        spans = [span for span, _ in run]
        if kind == "r":
            headers, rows = _table(text, spans)
            made.append(MarkedTable(headers, [[cut(*cell) for cell in row] for row in rows]))
        else:
            made.append(MarkedText("code" if kind == "c" else "prose", cut(spans[0][0], spans[-1][1])))
    return made


def _table(text: str, lines: list[_Span]) -> tuple[list[str], list[list[_Span]]]:
    """Rows are stored as "Header: cell | Header: cell", less their empty cells. The first column may have no header."""
    rows = [_split(text, line, " | ") for line in lines]
    named = [dict(_under_header(text, cell) for cell in row) for row in rows]
    if any(len(own) < len(row) or "" in list(own)[1:] for own, row in zip(named, rows, strict=True)):
        return [], rows
    headers: list[str] = []
    for own in sorted(named, key=len, reverse=True):
        for before, header in zip([None, *own], own, strict=False):
            if header not in headers:
                headers.insert(0 if before is None else headers.index(before) + 1, header)
    return headers, [[own.get(header, (0, 0)) for header in headers] for own in named]


def _under_header(text: str, cell: _Span) -> tuple[str, _Span]:
    colon = text.find(": ", cell[0], min(cell[1], cell[0] + _MAX_HEADER))
    return ("", cell) if colon < 0 else (text[cell[0] : colon], (colon + 2, cell[1]))


def _split(text: str, span: _Span, separator: str) -> list[_Span]:
    spans, start = [], span[0]
    for part in text[slice(*span)].split(separator):
        spans.append((start, start + len(part)))
        start += len(part) + len(separator)
    return spans
