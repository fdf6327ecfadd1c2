"""Text after parsing. Plain dataclasses, so that a parsing process starts without importing pydantic."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Passage:
    """A piece of a document, small enough to judge and to quote from."""

    text: str
    where: str = ""
    """Its heading path ("Checkpoints > Automatic") or its page ("page 3")."""
    hidden: bool = False
    """A person looking at the page would not see it. It is screened and reported, but is never evidence."""


@dataclass(frozen=True, slots=True)
class Document:
    """A page or file, cut into passages."""

    title: str
    passages: tuple[Passage, ...]
