"""What the machine may ask for. Each action carries all that performing it needs, besides the settings."""

from dataclasses import dataclass

from orchestrator.model.events import ActionStarted, Event, RunStarted
from orchestrator.model.family import Spot
from orchestrator.model.values import Listed, Query, Result, Traits
from orchestrator.ports.judge import Brief
from orchestrator.ports.writer import Assignment
from orchestrator.text.wording import count


@dataclass(frozen=True, slots=True)
class Record:
    """Commit a conclusion that needs no outside: a merge, a decision, a pause, the end."""

    event: Event


@dataclass(frozen=True, slots=True)
class Search:
    id: str
    by: str
    source: int
    query: Query
    traits: Traits
    recalled: tuple[Result, ...] = ()
    """The parent's pages. They are the answer, and the source is not asked."""

    def started(self) -> ActionStarted:
        return ActionStarted(action=self.id, step="search", by=self.by, target=self.query.text)


@dataclass(frozen=True, slots=True)
class Rank:
    id: str
    by: str
    brief: Brief
    listed: tuple[Listed, ...]

    def started(self) -> ActionStarted:
        return ActionStarted(action=self.id, step="rank", by=self.by, target=count(len(self.listed), "result"))


@dataclass(frozen=True, slots=True)
class Read:
    id: str
    by: str
    judge: str
    """Who takes passages from the page."""
    brief: Brief
    listed: Listed
    attempt: int
    banned: tuple[str, ...]
    stored: bool = False
    """A run of its family has read it, so the stored text will do."""
    spots: tuple[Spot, ...] = ()

    def started(self) -> ActionStarted:
        result = self.listed.result
        return ActionStarted(action=self.id, step="read", by=self.by, target=result.url, key=result.key)


@dataclass(frozen=True, slots=True)
class Assess:
    id: str
    by: str
    brief: Brief
    candidates: tuple[Query, ...]

    def started(self) -> ActionStarted:
        target = count(len(self.brief.evidence), "passage")
        return ActionStarted(action=self.id, step="decide", by=self.by, target=target, candidates=self.candidates)


@dataclass(frozen=True, slots=True)
class Propose:
    id: str
    by: str
    brief: Brief
    retired: tuple[Query, ...]

    def started(self) -> ActionStarted:
        return ActionStarted(action=self.id, step="propose", by=self.by)


@dataclass(frozen=True, slots=True)
class Write:
    id: str
    by: str
    brief: Brief
    assignment: Assignment
    retracted: tuple[str, ...] = ()
    """The evidence that comes from retracted papers."""

    def started(self) -> ActionStarted:
        return ActionStarted(
            action=self.id, step="write", by=self.by, target=count(len(self.brief.evidence), "passage")
        )


@dataclass(frozen=True, slots=True)
class Outline:
    id: str
    by: str
    brief: Brief

    def started(self) -> ActionStarted:
        target = count(len(self.brief.evidence), "passage")
        return ActionStarted(action=self.id, step="outline", by=self.by, target=target)


@dataclass(frozen=True, slots=True)
class Delegate:
    """Take a section's own run as far as it goes, from its start or from where it stands."""

    id: str
    heading: str
    first: RunStarted

    def started(self) -> ActionStarted:
        return ActionStarted(action=self.id, step="section", by=self.first.run_id, target=self.heading)


Work = Search | Rank | Read | Assess | Propose | Write | Outline
"""An action that is performed through a port."""
Action = Record | Work | Delegate
