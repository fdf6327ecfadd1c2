"""Whoever picks what to read and says when it is enough."""

from abc import ABC, abstractmethod
from typing import ClassVar

from orchestrator.model.document import Document
from orchestrator.model.settings import Settings
from orchestrator.model.values import Evidence, Listed, Query, Ranking, Scored, Value, Verdict
from orchestrator.ports.call import Call
from orchestrator.ports.plugin import Plugin


class Brief(Value):
    """Where the run stands, as a judge or writer is told."""

    question: str
    round: int = 1
    tried: tuple[Query, ...] = ()
    """Queries that a source has answered, oldest first."""
    evidence: tuple[Evidence, ...] = ()
    """All that was read so far and not flagged, best first."""


class JudgePlugin(Plugin, ABC):
    """`rank` and `assess` raise `ServiceError` rather than guess; the machine then asks the `stand_in`."""

    stand_in: ClassVar[str] = "lexical"
    """Or "local", where that can be had."""

    async def load(self, settings: Settings) -> tuple[str, ...]:
        """Get what this question needs, outside its run's working time. Returns notes for the answer's `gaps`."""
        return ()

    @abstractmethod
    async def rank(self, brief: Brief, listed: tuple[Listed, ...], call: Call) -> Ranking:
        """Say which results are worth reading. `listed` is not empty, and holds nothing flagged."""

    async def take(self, brief: Brief, listed: Listed, document: Document) -> tuple[Scored, ...]:
        """Take the best few passages of a page, best first, with no request to anyone.

        `document` holds only passages that passed the screen and are not evidence yet.
        """
        from orchestrator.policy.excerpts import best_passages

        return best_passages(brief, listed, document)

    @abstractmethod
    async def assess(self, brief: Brief, candidates: tuple[Query, ...], call: Call) -> Verdict:
        """Say whether the evidence, if any, is enough, and else pick a candidate. The last round has none."""
