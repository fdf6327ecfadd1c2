"""Cutting a document's blocks into passages. Every format is read into blocks, so all are cut by the same rules."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from orchestrator.model.document import Passage

MAX_PASSAGE = 800
MAX_HEADING = 120
MAX_HIDDEN = 100
"""Hidden passages are kept only to be screened and reported, so those past this many are dropped."""
_LABEL_RANK = 10
_LETTERS = {"item": "i", "row": "r", "code": "c", "term": "d", "label": "l"}
_LEAD_IN = 200
"""Text shorter than this is not left alone when the block after it can be divided."""

_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f\xad]"
"""Control characters and soft hyphens, which show as nothing and would split a word in two."""

# Where a block may be divided, best first. Each ends where the next piece starts.
_SENTENCE_END = (
    r"""[.!?](?<!\b[A-Z]\.)(?<!\b(?:e\.g|i\.e)\.)(?<!\b(?:Mr|Dr|St|vs|No)\.)["'”’)\]]{0,3} (?![a-z])"""
    r"|[。！？।؟][”’」』）]{0,3}|\n"
)
_PROSE_BREAKS = (_SENTENCE_END, r"[.;|] |；", r"[,:] |[，、]", r" ")
_CODE_BREAKS = (r"\n\n", r"\n", r" ")


@dataclass(slots=True)
class Block:
    """A heading, paragraph, list item, table row, piece of code or defined term."""

    text: str
    kind: Literal["text", "heading", "label", "rule", "term", "code", "item", "row", "hidden"] = "text"
    """A label is a line in bold that does a heading's work. A rule is a line across the page, and has no text.
    An item of a list starts with its marker or number."""
    level: int = 0
    """A heading's rank from 1. For the other kinds, how many definitions it stands in; a term stands in its own."""
    place: str = ""
    """Such as "page 3", "slide 2" or "Sheet1, row 7". No passage spans two places, but for rows of one sheet."""
    anchor: str = ""
    """The name by which a link reaches a heading or a term."""


def cut(blocks: Iterable[Block]) -> tuple[Passage, ...]:
    """Passages in reading order, then the hidden ones. None spans two sections or two definitions."""
    cutter, controls = _Cutter(), re.compile(_CONTROL)
    for block in blocks:
        if controls.search(block.text):
            block = replace(block, text=re.sub(rf"\x1b\[[\d;]*m|{_CONTROL}", "", block.text))
        if block.text or block.kind == "rule":
            cutter.add(block)
    cutter.leave_sections(1)
    return (*cutter.passages, *(Passage(text, hidden=True) for text in islice(cutter.hidden, MAX_HIDDEN)))


def cut_text(text: str) -> tuple[Passage, ...]:
    """Passages of text with no markup, in which each line is a block."""
    return cut(Block(" ".join(line.split())) for line in text.splitlines())


class _Cutter:
    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self.hidden: dict[str, None] = {}
        self._headings: list[Block] = []
        self._terms: list[Block] = []
        self._open = ""
        self._kinds = ""
        self._places = ["", ""]
        """Those of the first and the last block in the open passage."""
        self._last: Block | None = None

    def add(self, block: Block) -> None:
        if block.kind == "hidden":
            self.hidden.update(dict.fromkeys(_pieces(block, MAX_PASSAGE)))
            return
        if block.kind != "rule" and not _share_a_passage(self._places[1], block.place):
            self._close()
        if block.kind == "heading" and len(block.text) <= 2 * MAX_HEADING:
            self.leave_sections(block.level)
            self._headings.append(block)
        elif block.kind == "rule":
            self.leave_sections(_LABEL_RANK)
        elif block.kind == "label" and not (self._last and self._last.kind == "label"):
            self.leave_sections(_LABEL_RANK)
            self._headings.append(Block(block.text.partition("\n")[0], "heading", _LABEL_RANK))
            self._append(block)  # it may be a statement after all, so it stays in the text too
        elif block.kind == "term":
            # Terms in a row share one definition, and the first of them names it.
            if not (self._last and self._last.kind == "term" and self._last.level == block.level):
                self._leave_definitions(block.level - 1)
                self._close()
                self._terms.append(block)
            self._append(block)
        else:
            self._leave_definitions(block.level)
            self._append(block)
        self._last = block

    def leave_sections(self, level: int) -> None:
        self._leave_definitions(0)
        self._close()
        last = self._last
        # A heading with nothing under it is in no passage's path. One long enough to say something is kept as text.
        if self._headings and self._headings[-1] is last and last.level >= level and last.text.count(" ") >= 5:
            self._write(self._headings.pop(), last.text)
            self._close()
        while self._headings and self._headings[-1].level >= level:
            self._headings.pop()

    def _leave_definitions(self, level: int) -> None:
        while self._terms and self._terms[-1].level > level:
            self._close()
            self._terms.pop()

    def _append(self, block: Block) -> None:
        room = MAX_PASSAGE - len(self._open) - 1
        if self._open and len(block.text) <= room:
            self._write(block, block.text)
            return
        after_term = self._last is not None and self._last.kind in ("term", "label") and room > _LEAD_IN
        if not after_term and len(self._open) >= _LEAD_IN:
            self._close()
        if not self._open:
            room = MAX_PASSAGE
        for number, piece in enumerate(_pieces(block, room)):
            if number:
                self._close()
            self._write(block, piece)

    def _write(self, block: Block, text: str) -> None:
        self._places = [self._places[0] if self._open else block.place, block.place]
        self._open = f"{self._open}\n{text}" if self._open else text
        self._kinds += _LETTERS.get(block.kind, "t") * (text.count("\n") + 1)

    def _close(self) -> None:
        if any(map(str.isalnum, self._open)):
            anchor = next((block.anchor for block in reversed((*self._headings, *self._terms)) if block.anchor), "")
            kinds = self._kinds if self._kinds.strip("t") else ""
            self.passages.append(Passage(self._open, self._where(), False, anchor, kinds))
        self._open = self._kinds = ""

    def _where(self) -> str:
        first, last = self._places
        place = first if first == last else f"{'rows '.join(first.rsplit('row ', 1))}-{last.rpartition(' ')[2]}"
        names = (place, *(block.text for block in (*self._headings, *self._terms[-3:])))
        return " > ".join(shorten(name, MAX_HEADING) for name in names if name)


def _share_a_passage(place: str, other: str) -> bool:
    if place == other:
        return True
    sheet, word, row = place.rpartition("row ")
    return bool(word) and row.isdecimal() and other.rpartition("row ")[:2] == (sheet, word)


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters."""
    line = " ".join(text[: 4 * limit].split())
    return line if len(line) <= limit else f"{line[: limit - 1].rstrip()}…"


def _pieces(block: Block, room: int) -> Iterator[str]:
    """The block's text in pieces, of which the first fits `room`."""
    text, start = block.text, 0
    breaks = _CODE_BREAKS if block.kind == "code" else _PROSE_BREAKS
    while len(text) - start > room:
        end = _break(text, start, room, breaks)
        if piece := text[start:end].rstrip().lstrip("\n"):
            yield piece
        start, room = end, MAX_PASSAGE
    if piece := text[start:].rstrip().lstrip("\n"):
        yield piece


def _break(text: str, start: int, room: int, breaks: tuple[str, ...]) -> int:
    # Aim at the middle of what makes two passages, so that the second is not a stray sentence.
    aim = start + min(room, (len(text) - start) // 2)
    for pattern in breaks:
        ends = [match.end() for match in re.compile(pattern).finditer(text, start + room // 8, start + room + 1)]
        if ends := [end for end in ends if end <= start + room]:
            return min(ends, key=lambda end: abs(end - aim))
    return start + room
