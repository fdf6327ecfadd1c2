"""How much of a passage to quote: whole sentences, and a list, table, definition or code with what brings it in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from orchestrator.model.values import Evidence, Span
from orchestrator.text.packing import USUAL_PASSAGE, Bond, Part, bond
from orchestrator.text.terms import coverage, rarity, sentences, stems, terms

Extent = tuple[int, int]

PARAGRAPH = USUAL_PASSAGE
"""The most that is quoted of running text. A list, table or piece of code may be as long as its passage."""
_DEFINITION = 1100
_POINTS_BACK = ("It ", "Its ", "This ", "That ", "These ", "They ", "He ", "She ", "His ", "Her ")
_GOES_ON = ("However", "But ", "Hence", "Otherwise")


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A stretch of a passage, to be quoted."""

    piece: Evidence
    start: int
    end: int
    fit: float = 0.0
    """The ranker's log-odds for its best paragraph alone, with no title to lean on."""

    @property
    def text(self) -> str:
        return self.piece.text[self.start : self.end]

    def span(self, says: str = "") -> Span:
        return Span(evidence=self.piece.id, start=self.start, end=self.end, confidence=0.0, says=says)


@dataclass(frozen=True, slots=True)
class _BondedLine:
    start: int
    end: int
    letter: str
    """As in `Passage.kinds`."""
    bond: Bond


def units(text: str, kinds: str = "") -> list[Extent]:
    """The parts that can be read alone: each paragraph, with the list, table or code that it brings in."""
    return [(unit[0].start, unit[-1].end) for unit in _split(list(_lines(text, kinds)), Bond.NONE)]


def whole_sentences(text: str, span: Extent) -> Extent:
    """Those that a span touches, and no more."""
    parts = sentences(text)
    touched = _touched(parts, *span)
    return (parts[touched[0]][0], parts[touched[-1]][1]) if touched else span


def _touched(parts: Sequence[Extent], start: int, end: int) -> list[int]:
    return [at for at, (begin, stop) in enumerate(parts) if begin < end and stop > start]


def widen(text: str, kinds: str, span: Extent, question: str, room: int = 0) -> Extent:
    """All that a reader needs to make sense of a span, and further sentences while they fit in `room`."""
    start, end = span[0], max(span[1], span[0] + 1)
    touched = [u for u in _split(list(_lines(text, kinds)), Bond.NONE) if u[0].start < end and u[-1].end > start]
    lines = [line for unit in touched for line in unit]
    if lines and kinds.startswith("d") and lines[-1].end <= _DEFINITION:  # nothing else says what it describes
        return 0, lines[-1].end
    if not lines or lines[-1].end - lines[0].start > 3 * PARAGRAPH or {line.letter for line in lines} == {"t"}:
        return _in_prose(text, start, end, room)
    return _member(text, lines, start, end, question) or (lines[0].start, lines[-1].end)


def _lines(text: str, kinds: str) -> Iterator[_BondedLine]:
    at, before, in_terms = 0, None, False
    for number, line in enumerate(text.split("\n")):
        if line.strip():
            part = Part(line, kinds[number : number + 1] or "t")
            tie = bond(before, line, part.letter) if before else Bond.NONE
            # Terms that a sentence brings in are a list, with all that is said of each.
            in_terms = in_terms or (part.letter == "d" and bool(before and before.text.endswith(":")))
            yield _BondedLine(at, at + len(line), part.letter, max(tie, Bond.SERIES) if in_terms else tie)
            before = part
        at += len(line) + 1


def _split(lines: Sequence[_BondedLine], at: Bond) -> list[Sequence[_BondedLine]]:
    starts = [number for number, line in enumerate(lines) if not number or line.bond <= at]
    return [lines[first:after] for first, after in pairwise([*starts, len(lines)])]


def _member(text: str, lines: Sequence[_BondedLine], start: int, end: int, question: str) -> Extent | None:
    """The row, or the item of a long list, that the question singles out. A row carries its own headers."""
    members = [m for m in _split(lines, Bond.SERIES) if any(line.letter in "ir" for line in m)]
    own = [m for m in members if m[0].start < end and m[-1].end > start]
    if len(own) != 1 or len(members) < 2 or start < own[0][0].start:
        return None
    if own[0][-1].letter != "r" and lines[-1].end - lines[0].start <= PARAGRAPH:
        return None
    first = next(line for line in own[0] if line.letter in "ir")
    around = stems(text[lines[0].start : next(line.start for line in lines if line.letter in "ir")])
    others = [stems(text[m[0].start : m[-1].end]) for m in members if m is not own[0]]
    asked = [term for term in terms(question) if term in stems(text[first.start : own[0][-1].end])]
    singled_out = any(term not in around and 4 * sum(term in o for o in others) <= len(others) for term in asked)
    if first.letter == "i" and 2 * len(asked) < sum(term not in around for term in terms(question)):
        return None  # one word in common is chance
    return (min(first.start, start), own[0][-1].end) if singled_out else None


def _in_prose(text: str, start: int, end: int, room: int) -> Extent:
    parts = sentences(text)
    if not (touched := _touched(parts, start, end)):
        return start, start
    first, last = touched[0], touched[-1]

    def fits(first: int, last: int, room: int) -> bool:
        return first >= 0 and last < len(parts) and parts[last][1] - parts[first][0] <= room

    def same_line(one: int) -> bool:
        return "\n" not in text[parts[one][1] : parts[one + 1][0]]

    if not fits(first, last, max(PARAGRAPH, end - start)):
        return _clip(text, parts[first][0], parts[last][1], (start + end) // 2)
    # A sentence that points back makes no sense alone, nor does one that only introduces the next.
    if text.startswith(_POINTS_BACK + _GOES_ON, parts[first][0]) and fits(first - 1, last, PARAGRAPH):
        first -= 1
    while text[parts[last][1] - 1] in ":,(?" and fits(first, last + 1, PARAGRAPH):
        last += 1
    while True:
        if fits(first, last + 1, room) and same_line(last):
            last += 1
        elif fits(first - 1, last, room) and same_line(first - 1):
            first -= 1
        else:
            return parts[first][0], parts[last][1]


def _clip(text: str, low: int, high: int, middle: int) -> Extent:
    """The part of too long a sentence around its middle, cut between words where it has any."""
    start = max(low, min(middle - PARAGRAPH // 2, high - PARAGRAPH))
    end = start + PARAGRAPH
    if start > low and (space := text.find(" ", start, start + 40)) >= 0:
        start = space + 1
    if end < high and (space := text.rfind(" ", end - 40, end)) >= 0:
        end = space
    return start, end


def best_parts(text: str, question: str) -> list[Extent]:
    """Its sentences, rows or items: first those that hold the rarest of the question's words, and least besides."""
    parts = sentences(text) or [(0, len(text))]
    held = {part: stems(text[slice(*part)]) for part in parts}
    weights = rarity(terms(question), list(held.values()))
    return sorted(parts, key=lambda part: len(held[part]) / 1000 - coverage(weights, held[part]))
