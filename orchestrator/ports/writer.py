"""Whoever turns evidence into claims, and proposes queries when the candidates are no good."""

from typing import Protocol

from orchestrator.model.values import Draft, Query, Span, Value
from orchestrator.ports.call import Call
from orchestrator.ports.judge import Brief


class Assignment(Value):
    """What a writer needs beyond the brief."""

    enough: bool
    """The judge said so. Otherwise the answer should say what the evidence supports and what it does not."""
    spans: tuple[Span, ...] = ()
    problem: str = ""
    """On the second try: what was wrong with the first."""


class Writer(Protocol):
    """`BadReply` earns `write` one more try and then the extractive writer; any other `ServiceError` pauses the run."""

    async def propose(self, brief: Brief, retired: tuple[Query, ...], call: Call) -> tuple[Query, ...]:
        """New queries, best first, other than those tried and those that the judge turned down."""

    async def write(self, brief: Brief, assignment: Assignment, call: Call) -> Draft:
        """Claims from evidence, of which there is some. The loop checks every quote afterwards."""
