"""Text after parsing. Plain dataclasses, so that a parsing process starts without importing pydantic."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Passage:
    """A piece of a document, small enough to judge and to quote from."""

    text: str
    where: str = ""
    """Its place, if the format has places, and its heading path: "page 3 > Checkpoints > Automatic"."""
    hidden: bool = False
    """A person looking at the page would not see it. It is screened and reported, but is never evidence."""
    anchor: str = ""
    """What follows `#` in a link to its part of a page."""
    kinds: str = ""
    """A letter for each line of the text: t text, i item, r row, c code, d term, l label. Empty when all are text."""
    rank: int | None = field(default=None, compare=False)
    """In a search's results: its place, from 0, among all the passages that the search found."""


@dataclass(frozen=True, slots=True)
class Document:
    """A page or file, cut into passages."""

    title: str
    passages: tuple[Passage, ...]
    date: str | None = None
    """The ISO date that it gives itself."""
    notes: tuple[str, ...] = ()
    """What of it was not read, each with the reason and the remedy."""

    def packed(self) -> list[Any]:
        """As lists and strings, for a pipe or a cache."""
        passages = [(each.text, each.where, each.hidden, each.anchor, each.kinds) for each in self.passages]
        return [self.title, passages, self.date, self.notes]

    @classmethod
    def unpacked(cls, packed: list[Any]) -> "Document":
        title, passages, date, notes = packed
        return cls(title, tuple(Passage(*fields) for fields in passages), date, tuple(notes))
