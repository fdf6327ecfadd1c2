"""What is known of a run at one moment. Nothing here is ever changed in place, and nothing is a set:
the order in which a set is walked differs between processes, and replay must not.
"""

from dataclasses import dataclass, field
from typing import Literal

from orchestrator.model.events import (
    ActionStarted,
    Assessed,
    Decided,
    Divided,
    Failed,
    Flag,
    Outlined,
    PageRead,
    PlannedSearch,
    Proposed,
    Ranked,
    ReadFailed,
    RunStarted,
    Searched,
    SectionEnded,
    Selected,
    Written,
)
from orchestrator.model.family import Spot
from orchestrator.model.result import RunResult
from orchestrator.model.rules import RunRules
from orchestrator.model.settings import Settings
from orchestrator.model.values import Evidence, Listed, Query, Result, StopReason, Traits, Usage
from orchestrator.ports.judge import Brief

Phase = Literal["new", "plan", "search", "screen", "rank", "read", "decide", "write", "sections", "paused", "finished"]

MAX_BRIEFED = 120
"""Passages that a judge or writer is shown. It keeps the work of a round flat however many came before."""


@dataclass(frozen=True, slots=True)
class Round:
    index: int
    queries: tuple[Query, ...]
    searches: tuple[PlannedSearch, ...]
    found: dict[str, Searched] = field(default_factory=dict)
    search_failures: dict[str, Failed] = field(default_factory=dict)
    listed: dict[str, Listed] = field(default_factory=dict)
    ranked: Ranked | None = None
    selected: Selected | None = None
    read: dict[str, PageRead] = field(default_factory=dict)
    offered: tuple[Query, ...] = ()
    verdicts: tuple[Assessed, ...] = ()
    """More than one when a verdict flagged evidence and the question was asked again."""
    judge_failures: tuple[Failed, ...] = ()
    decided: Decided | None = None
    proposed: Proposed | None = None
    proposal_failures: tuple[Failed, ...] = ()


@dataclass(frozen=True, slots=True)
class PageLog:
    """Every attempt at one result, over the whole run."""

    opened_at: str = ""
    """The canonical address at which it opened, after redirects."""
    failures: tuple[ReadFailed, ...] = ()
    interruptions: int = 0


@dataclass(frozen=True, slots=True)
class State:
    phase: Phase = "new"
    paused_in: Phase = "new"
    start: RunStarted | None = None
    seq: int = 0
    seconds: float = 0.0
    usage: Usage = field(default_factory=Usage)
    in_flight: dict[str, ActionStarted] = field(default_factory=dict)
    interruptions: dict[str, int] = field(default_factory=dict)
    """By action. Those of reads are kept by page."""
    rounds: tuple[Round, ...] = ()
    rounds_used: int = 0
    tried: tuple[Query, ...] = ()
    results: dict[str, Result] = field(default_factory=dict)
    """Each result that was ever selected, by key."""
    pages: dict[str, PageLog] = field(default_factory=dict)
    banned: dict[str, Flag] = field(default_factory=dict)
    """By key, and by canonical address."""
    dropped: tuple[Flag, ...] = ()
    """Passages that were withheld."""
    evidence: tuple[Evidence, ...] = ()
    """Best first."""
    reading_failed: bool = False
    spent: str = ""
    """Why the budget allows no more paid calls, once it does not."""
    out_of_time: bool = False
    stop_reason: StopReason | None = None
    drafts: tuple[Written | Failed, ...] = ()
    outlined: Outlined | Failed | None = None
    divided: Divided | None = None
    sections: dict[str, SectionEnded | Failed] = field(default_factory=dict)
    """Those that have ended, by action."""
    result: RunResult | None = None

    @property
    def frozen(self) -> RunStarted:
        assert self.start, "the run has not started"
        return self.start

    @property
    def settings(self) -> Settings:
        return self.frozen.settings

    @property
    def question(self) -> str:
        """As it is meant, which for a follow-up may be more than was typed."""
        return self.frozen.as_meant.question

    @property
    def keeps_to_itself(self) -> bool:
        """Its very question is confidential."""
        return bool(self.frozen.lineage and self.frozen.lineage.confidential)

    @property
    def recalled(self) -> tuple[Result, ...]:
        return self.frozen.lineage.results if self.frozen.lineage else ()

    @property
    def spots(self) -> tuple[Spot, ...]:
        return self.frozen.lineage.spots if self.frozen.lineage else ()

    @property
    def section_actions(self) -> list[str]:
        return [f"section.{number + 1}" for number in range(len(self.divided.topics) if self.divided else 0)]

    def ended_sections(self) -> list[SectionEnded | Failed]:
        """In the order of the plan, once all have ended."""
        return [self.sections[action] for action in self.section_actions]

    @property
    def traits(self) -> tuple[Traits, ...]:
        return self.frozen.traits

    @property
    def rules(self) -> RunRules:
        return self.frozen.rules

    @property
    def round(self) -> Round:
        return self.rounds[-1]

    def page(self, key: str) -> PageLog:
        return self.pages.get(key, PageLog())

    @property
    def found(self) -> list[Result]:
        """Every hit of every search, in the order of the searches."""
        answers = (past.found.get(search.action) for past in self.rounds for search in past.searches)
        return [result for answer in answers if answer for result in answer.results]

    def why_abstract(self, key: str) -> str:
        """Empty unless no more than this paper's abstract was ever read."""
        reasons = [past.read[key].abstract_only for past in self.rounds if key in past.read]
        return reasons[0] if reasons and all(reasons) else ""

    def brief(self) -> Brief:
        evidence = self.evidence[:MAX_BRIEFED]
        return Brief(question=self.question, round=len(self.rounds), tried=self.tried, evidence=evidence)
