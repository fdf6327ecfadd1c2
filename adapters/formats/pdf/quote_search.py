"""Find a quote among a page's letters. Reading mended its hyphens, joined its columns and named its table's cells."""

import re
import unicodedata
from itertools import takewhile
from operator import eq
from typing import NamedTuple

_SHORTEST = 12
"""Letters. Less of a sentence could stand anywhere."""
_CONTEXT = 200


class Letters(NamedTuple):
    text: str
    origins: list[int]
    """Where each came from."""


def letters_of(text: str) -> Letters:
    kept = [
        (form, at)
        for at, character in enumerate(text)
        for form in unicodedata.normalize("NFKD", character).casefold()
        if form.isalnum()
    ]
    return Letters("".join(form for form, _ in kept), [at for _, at in kept])


def find_quote(page: str, before: str, quote: str, after: str, *, exactly: bool = False) -> list[tuple[int, int]]:
    """Slices of the page's letters. Of two places, it takes that whose surroundings are the passage's.

    Unless it must stand there `exactly`, its parts may: but only if they are most of it.
    """
    lead, trail = letters_of(before).text[::-1][:_CONTEXT], letters_of(after).text[:_CONTEXT]

    def fit(span: tuple[int, int]) -> int:
        sides = (page[max(span[0] - _CONTEXT, 0) : span[0]][::-1], lead), (page[span[1] : span[1] + _CONTEXT], trail)
        return sum(sum(takewhile(bool, map(eq, *side))) for side in sides)

    if whole := _spans(page, quote):
        return [max(whole, key=fit)]
    parts = [part for line in quote.split("\n") for part in _parts(line)]
    if cells := _spans(page, "".join(parts)):
        return [max(cells, key=fit)]
    if exactly or not (found := [spans for part in parts for spans in _halves(page, part.split())]):
        return []
    anchor = max(min(found, key=lambda spans: (len(spans), spans[0][0] - spans[0][1])), key=fit)[0]
    nearest = [min(spans, key=lambda span: abs(span[0] - anchor)) for spans in found]
    return nearest if 2 * sum(end - start for start, end in nearest) > len(letters_of("".join(parts)).text) else []


def _parts(line: str) -> list[str]:
    """A row's cells less their headers, which stand elsewhere on the page."""
    cells = [cell.partition(": ")[2] or cell for cell in line.split(" | ")] if " | " in line else [line]
    return [cell for cell in cells if letters_of(cell).text]


def _halves(page: str, words: list[str]) -> list[list[tuple[int, int]]]:
    """The places of all these words, or else of each half of them, and so on."""
    if spans := _spans(page, "".join(words)):
        return [spans]
    halves = (words[: len(words) // 2], words[len(words) // 2 :]) if words[1:] else ()
    return [spans for half in halves if len("".join(half)) >= _SHORTEST for spans in _halves(page, half)]


def _spans(page: str, text: str) -> list[tuple[int, int]]:
    wanted = letters_of(text).text
    return [found.span() for found in re.finditer(re.escape(wanted), page)] if wanted else []
