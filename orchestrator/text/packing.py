"""Packing the text of one section into passages, so that what must be read together stays together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

USUAL_PASSAGE = 800
MAX_PASSAGE = 1800
"""For a list, a table, a definition or code with the sentence that brings it in."""
_STRAY = 200
"""Text shorter than this is not left alone when more follows."""

# Where text may be divided, best first. Each ends where the next piece starts.
_SENTENCE_END = (
    r"""[.!?](?<!\b[A-Z]\.)(?<!\b(?:e\.g|i\.e)\.)(?<!\b(?:Mr|Dr|St|vs|No)\.)["'”’)\]]{0,3} (?![a-z])"""
    r"|[。！？।؟][”’」』）]{0,3}|\n"
)
_PROSE_BREAKS = (_SENTENCE_END, r"[.;|] |；", r"[,:] |[，、]", r" ")
_CODE_BREAKS = (r"\n\n(?=\S)", r"\n\n", r"\n", r" ")


class Bond(IntEnum):
    """How a part holds to the one before it."""

    CUT = 0
    """The two are pieces of one block, and a line break between them would not be the source's."""
    NONE = 1
    SERIES = 2
    """It goes on with a list, a table or a definition."""
    WITHIN = 3
    """It goes on with one item of a list."""
    ANNOUNCED = 4
    """The one before brings it in, and says little alone."""


@dataclass(slots=True)
class Part:
    """A block, or a piece of one."""

    text: str
    letter: str
    """As in `Passage.kinds`."""
    place: str = ""
    bond: Bond = Bond.NONE


def bond(before: Part, text: str, letter: str) -> Bond:
    if before.letter in "dl" or before.text.endswith((":", "：")):
        return Bond.ANNOUNCED
    if len(before.text) < _STRAY and (before.text[-1] in "?？؟" or (letter in "irc" and before.letter == "t")):
        return Bond.ANNOUNCED
    if before.letter in "ic" and ((letter == "i" and text[0] == " ") or (before.letter, letter) == ("i", "c")):
        return Bond.WITHIN
    return Bond.SERIES if letter in "irc" or (before.letter == "c" and text[0].islower()) else Bond.NONE


def pack(parts: Sequence[Part], *, whole: bool = False) -> Iterator[Sequence[Part]]:
    """The parts of each passage. What is `whole` is one passage if it can be."""
    if _size(parts) <= (MAX_PASSAGE if whole else USUAL_PASSAGE):
        yield parts
        return
    passage: list[Part] = []
    size = 0
    for unit in _split(parts, Bond.NONE):
        for group in _groups(unit):
            more = _size(group) + 1
            room = USUAL_PASSAGE if size > _STRAY else min(MAX_PASSAGE, max(more, USUAL_PASSAGE) + _STRAY)
            if passage and (size + more - 1 > room or group[0].bond is Bond.CUT):
                yield passage
                passage, size = [], 0
            passage += group
            size += more
    if passage:
        yield passage


def _groups(unit: list[Part]) -> Iterator[list[Part]]:
    """The unit whole if it can be, else divided where that does least harm."""
    if _size(unit) <= (USUAL_PASSAGE if len(unit) == 1 and unit[0].letter == "t" else MAX_PASSAGE):
        yield unit
        return
    at = next((at for at, part in enumerate(unit) if part.letter not in "dl"), 0)
    if (lead := unit[at]).letter == "t" and at + 1 < len(unit):
        sentence = last_sentence(lead.text)
        rest = [replace(lead, text=sentence, bond=Bond.CUT), *unit[at + 1 :]]
        if _size(rest) <= MAX_PASSAGE:
            before = lead.text.removesuffix(sentence).rstrip()
            yield from _groups([*unit[:at], *[replace(lead, text=before)] * bool(before)])
            yield rest
            return
    divided = [
        replace(part, text=piece, bond=Bond.CUT) if number else replace(part, text=piece)
        for part in unit
        for number, piece in enumerate(pieces(part.text, code=part.letter == "c"))
    ]
    yield from _fitting(divided, Bond.SERIES)


def _fitting(parts: list[Part], at: Bond) -> Iterator[list[Part]]:
    for group in _split(parts, at):
        yield from [group] if _size(group) <= MAX_PASSAGE else _fitting(group, Bond(at + 1))


def _split(parts: Sequence[Part], at: Bond) -> Iterator[list[Part]]:
    """At every bond that is no stronger."""
    group: list[Part] = []
    for part in parts:
        if group and part.bond <= at:
            yield group
            group = []
        group.append(part)
    if group:
        yield group


def _size(parts: Sequence[Part]) -> int:
    return sum([len(part.text) for part in parts]) + len(parts) - 1


def last_sentence(text: str) -> str:
    ends = [match.end() for match in re.finditer(_SENTENCE_END, text) if text[match.end() : match.end() + 9].strip()]
    return text[ends[-1] :] if ends else text


def pieces(text: str, *, code: bool = False) -> Iterator[str]:
    start, room = 0, MAX_PASSAGE - 2 * _STRAY if code else USUAL_PASSAGE
    while start < len(text):
        end = len(text) if len(text) - start <= room else _break(text, start, room, code)
        if piece := text[start:end].rstrip().lstrip("\n"):
            yield piece
        start = end


def _break(text: str, start: int, room: int, code: bool) -> int:
    # Aim at the middle of what makes two passages, so that the second is not a stray sentence.
    aim = start + min(room, (len(text) - start) // 2)
    for pattern in _CODE_BREAKS if code else _PROSE_BREAKS:
        ends = [match.end() for match in re.compile(pattern).finditer(text, start + room // 8, start + room + 1)]
        if ends := [end for end in ends if end <= start + room]:
            return min(ends, key=lambda end: abs(end - aim))
    return start + room
