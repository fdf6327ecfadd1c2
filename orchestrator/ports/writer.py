"""Whoever turns evidence into claims, and proposes queries when the candidates are no good."""

from abc import ABC, abstractmethod

from orchestrator.model.family import Topic
from orchestrator.model.settings import Budget
from orchestrator.model.values import Draft, Query, Span, Value
from orchestrator.ports.call import Call
from orchestrator.ports.judge import Brief
from orchestrator.ports.plugin import Plugin


class Assignment(Value):
    """What a writer needs beyond the brief."""

    enough: bool
    """The judge said so. Otherwise the answer should say what the evidence supports and what it does not."""
    spans: tuple[Span, ...] = ()
    problem: str = ""
    """On the second try: what was wrong with the first."""


class WriterPlugin(Plugin, ABC):
    """`BadReply` earns `write` one more try and then the extractive writer; any other `ServiceError` pauses the run."""

    def check_budget(self, budget: Budget) -> None:
        """Raises `BadInput` if it could not keep this budget."""

    async def propose(self, brief: Brief, retired: tuple[Query, ...], call: Call) -> tuple[Query, ...]:
        """New queries, best first, other than those tried and those that the judge turned down."""
        from orchestrator.policy.candidates import from_evidence

        return from_evidence(brief.model_copy(update={"tried": (*brief.tried, *retired)}))

    async def outline(self, brief: Brief, call: Call) -> tuple[Topic, ...]:
        """Up to `max_sections` sections for a report on the question. With none, they follow the sources' headings."""
        return ()

    @abstractmethod
    async def write(self, brief: Brief, assignment: Assignment, call: Call) -> Draft:
        """Claims from evidence, of which there is some. The loop checks every quote afterwards."""
