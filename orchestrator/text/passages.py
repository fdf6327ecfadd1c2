"""Cutting a document's blocks into passages. Every format is read into blocks, so all are cut by the same rules."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from orchestrator.model.document import Passage
from orchestrator.text.packing import MAX_PASSAGE, Bond, Part, bond, last_sentence, pack, pieces
from orchestrator.text.struck import without_struck_sentences

MAX_HEADING = 120
MAX_HIDDEN = 100
"""Hidden passages are kept only to be screened and reported, so those past this many are dropped."""
_LABEL_RANK = 10
_LETTERS = {"item": "i", "row": "r", "code": "c", "term": "d", "label": "l"}
_BOXES = ("☐", "☑", "☒")
"""Lines with check boxes are a list. Quoted alone, one that is not ticked would pass for the answer."""

_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f\xad]"
"""Control characters and soft hyphens, which show as nothing and would split a word in two."""


@dataclass(slots=True)
class Block:
    """A heading, paragraph, list item, table row, piece of code or defined term."""

    text: str
    kind: Literal["text", "heading", "label", "rule", "term", "code", "item", "row", "hidden"] = "text"
    """A label is a line in bold that does a heading's work. A rule is a line across the page, and has no text.
    An item of a list starts with its marker or number."""
    level: int = 0
    """A heading's rank from 1. For the other kinds, how many definitions it stands in; a term stands in its own.
    A rule with a level ends the sections of that rank."""
    place: str = ""
    """Such as "page 3", "slide 2" or "Sheet1, row 7". No passage spans two places, but for rows of one sheet."""
    anchor: str = ""
    """The name by which a link reaches a heading or a term."""


def cut(blocks: Iterable[Block]) -> tuple[Passage, ...]:
    """Passages in reading order, then the hidden ones. None spans two sections."""
    shown: list[Block] = []
    hidden: dict[str, None] = {}
    controls = re.compile(_CONTROL)
    for block in blocks:
        if controls.search(block.text):
            block = replace(block, text=re.sub(rf"\x1b\[[\d;]*m|{_CONTROL}", "", block.text))
        if "~~" in block.text and block.kind in ("text", "item", "label"):
            block = _standing(block)
        if block.kind == "hidden":
            hidden.update(dict.fromkeys(pieces(block.text)))
        elif block.kind == "rule" or (block.text and not block.text.isspace()):
            shown.append(block)
    cutter, listed = _Cutter(), 0
    for at, block in enumerate(shown):
        if at < listed:
            cutter.append(block, Bond.SERIES)
        else:
            cutter.add(block)
            listed = _announced_terms(shown, at) if block.text.endswith((":", "：")) else 0
    cutter.leave_sections(1)
    return (*cutter.passages, *(Passage(text, hidden=True) for text in islice(hidden, MAX_HIDDEN)))


def cut_text(text: str) -> tuple[Passage, ...]:
    """Passages of text with no markup, in which each line is a block."""
    return cut(Block(" ".join(line.split())) for line in text.splitlines())


def _standing(block: Block) -> Block:
    """Less its struck sentences. An item with none left loses its marker too."""
    marker = re.match(r"\s*(?:[•*-]|\(?\w{1,3}(?:\.\d+)*[.)]|\d[\d.]*) (?=~~)|", block.text)
    at = marker.end() if marker else 0
    left = without_struck_sentences(block.text[at:])
    return replace(block, text=left and block.text[:at] + left)


def _announced_terms(blocks: Sequence[Block], at: int) -> int:
    """Where the definitions end that this block brings in, if they fit one passage with it. Others each get one."""
    lead, end = blocks[at], at + 1
    if lead.kind != "text" or end == len(blocks) or blocks[end].kind != "term":
        return 0
    size = len(last_sentence(lead.text))
    while end < len(blocks) and blocks[end].kind != "heading" and blocks[end].level > lead.level:
        if (size := size + len(blocks[end].text) + 1) > MAX_PASSAGE or blocks[end].place != lead.place:
            return 0
        end += 1
    return end


class _Cutter:
    """Follows the headings and terms, and packs what stands under each."""

    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self._headings: list[Block] = []
        self._terms: list[Block] = []
        self._parts: list[Part] = []
        self._last: Block | None = None

    def add(self, block: Block) -> None:
        if block.kind == "heading" and len(block.text) <= 2 * MAX_HEADING:
            self.leave_sections(block.level)
            self._headings.append(block)
        elif block.kind == "rule":
            self.leave_sections(block.level or _LABEL_RANK)
        elif block.kind == "label" and not (self._last and self._last.kind == "label"):
            self.leave_sections(_LABEL_RANK)
            self._headings.append(Block(block.text.partition("\n")[0], "heading", _LABEL_RANK, anchor=block.anchor))
            self.append(block)  # it may be a statement after all, so it stays in the text too
        elif block.kind == "term":
            # Terms in a row share one definition, and the first of them names it.
            if not (self._last and self._last.kind == "term" and self._last.level == block.level):
                self._leave_definitions(block.level - 1)
                self._close()
                self._terms.append(block)
            self.append(block)
        else:
            self._leave_definitions(block.level)
            self.append(block)
        self._last = block

    def append(self, block: Block, least: Bond = Bond.NONE) -> None:
        if self._parts and block.place != self._parts[-1].place and not _is_next_row(self._parts[-1], block):
            self._close()
        letter = _LETTERS.get(block.kind) or ("i" if block.text.startswith(_BOXES) else "t")
        held = max(least, bond(self._parts[-1], block.text, letter)) if self._parts else Bond.NONE
        self._parts.append(Part(block.text, letter, block.place, held))

    def leave_sections(self, level: int) -> None:
        self._leave_definitions(0)
        self._close()
        last = self._last
        # A heading with nothing under it is in no passage's path. One long enough to say something is kept as text.
        if self._headings and self._headings[-1] is last and last.level >= level and last.text.count(" ") >= 5:
            self.append(self._headings.pop())
            self._close()
        while self._headings and self._headings[-1].level >= level:
            self._headings.pop()

    def _leave_definitions(self, level: int) -> None:
        while self._terms and self._terms[-1].level > level:
            self._close()
            self._terms.pop()

    def _close(self) -> None:
        if not self._parts:
            return
        above = (*self._headings, *self._terms[-3:])
        path = [shorten(block.text, MAX_HEADING) for block in above]
        anchor = next((block.anchor for block in reversed(above) if block.anchor), "")
        lead = ""
        for parts in pack(self._parts, whole=bool(self._terms)):
            text = "\n".join([part.text for part in parts])
            # The rest of a long list is no use without what it is a list of, which may be what is not allowed.
            names = (_place(parts), *path, lead if parts[0].letter in "ir" else "")
            if any(map(str.isalnum, text)):
                kinds = "".join([part.letter * (part.text.count("\n") + 1) for part in parts])
                where = " > ".join(filter(None, names))
                self.passages.append(Passage(text, where, False, anchor, kinds if kinds.strip("t") else ""))
            if prose := [part.text for part in parts if part.letter == "t"]:
                lead = _lead_in(prose[-1])
        self._parts = []


def _lead_in(text: str) -> str:
    sentence = last_sentence(text)[:-1] if text.endswith((":", "：")) else ""
    return sentence.strip() if len(sentence) <= MAX_HEADING else ""


def _is_next_row(before: Part, block: Block) -> bool:
    """Rows share a passage while each is its next line, so that the row of a quote can be told."""
    sheet, word, row = before.place.rpartition("row ")
    one_line_each = "\n" not in before.text and "\n" not in block.text
    return bool(word) and row.isdecimal() and one_line_each and block.place == f"{sheet}row {int(row) + 1}"


def _place(parts: Sequence[Part]) -> str:
    first, last = parts[0].place, parts[-1].place
    place = first if first == last else f"{'rows '.join(first.rsplit('row ', 1))}-{last.rpartition(' ')[2]}"
    place = " ".join(place.split())
    return place if len(place) <= 2 * MAX_HEADING else f"…{place[-2 * MAX_HEADING :]}"


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters."""
    line = " ".join(text[: 4 * limit].split())
    return line if len(line) <= limit else f"{line[: limit - 1].rstrip()}…"
