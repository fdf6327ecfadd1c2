"""How runs hang together: a follow-up with the run before it, and a report with its sections.

Each run records all that it takes from another, so it shows and verifies after that one is purged.
"""

from typing import Literal

from orchestrator.model.values import Evidence, Result, Value


class Spot(Value):
    """What stands under one heading of one document."""

    key: str
    """The key of its result."""
    title: str
    path: tuple[str, ...] = ()
    """The headings that lead to it. Empty for the whole document."""
    found: tuple[str, ...] = ()
    """How its passages begin that bear on the report's topic, best first."""
    all_on_topic: bool = False
    """Its heading names the topic, so its other passages are worth quoting too."""


class Lineage(Value):
    """What a run takes from its parent."""

    parent: str
    relation: Literal["follow_up", "section"]
    question: str
    """The parent's, as it was typed."""
    read_as: str = ""
    """A follow-up's own question, with what it points back to spelled out."""
    confidential: bool = False
    """Its question has words from confidential evidence, so it asks no public source."""
    results: tuple[Result, ...] = ()
    """Pages that the parent read. The first round looks through their stored text."""
    spots: tuple[Spot, ...] = ()
    """For a section that was drawn from headings: what it is to quote."""


class Topic(Value):
    """What one section is about."""

    heading: str
    question: str
    subject: str = ""
    aspect: str = ""
    """In a comparison, this and `subject` name its cell."""
    confidential: bool = False
    spots: tuple[Spot, ...] = ()


class Quoted(Value):
    """A page that a section cites, with the passages that hold its quotes."""

    result: Result
    opened_at: str
    passages: tuple[Evidence, ...]
