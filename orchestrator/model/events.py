"""The facts that a run records. They are the truth: state, tables and answers are all derived from them.

They are stored, so a type or field is never renamed or removed, and a new field needs a default.
"""

import operator
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from pydantic import Field

from orchestrator.model.family import Lineage, Quoted, Topic
from orchestrator.model.result import RunResult
from orchestrator.model.rules import RunRules
from orchestrator.model.settings import Budget, Settings
from orchestrator.model.values import (
    Decision,
    Draft,
    Edition,
    Heading,
    Manifest,
    Query,
    Ranking,
    Result,
    RoundStatus,
    Scored,
    Screening,
    StopReason,
    Traits,
    Usage,
    Value,
    Verdict,
)

Step = Literal["search", "rank", "read", "decide", "propose", "write", "outline", "section"]
Cause = Literal["service", "key", "bad_reply", "budget", "time", "interrupted", "stood_aside"]
EVENT_TYPES: dict[str, type["Event"]] = {}


class Event(Value):
    """Something that happened."""

    type: ClassVar[str]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "type" in vars(cls):
            EVENT_TYPES[cls.type] = cls


class Outcome(Event):
    """How an action ended."""

    action: str
    usage: Usage = Field(default_factory=Usage)
    requested: bool | None = None
    """It recorded a request."""


class RunStarted(Event):
    """Freezes all that the run depends on."""

    type = "run_started"
    run_id: str
    settings: Settings
    judge: str
    today: str
    version: str = ""
    """The release that began it."""
    sensitive: bool = False
    """The question seemed to hold a credential, now masked, and goes to no service."""
    model_host: str = ""
    """The model server's host, if `OPENAI_BASE_URL` named it. Resuming then needs that variable."""
    notes: tuple[str, ...] = ()
    traits: tuple[Traits, ...] = ()
    """Of each source, so that the run can be shown and verified once its plug-in is gone."""
    writer: str = ""
    stand_in: str = "lexical"
    """The judge that is asked when its own fails."""
    remote: tuple[str, ...] = ()
    """Which of its judge and writer are services."""
    rules: RunRules = Field(default_factory=RunRules)
    report: bool = False
    lineage: Lineage | None = None

    @property
    def as_meant(self) -> Settings:
        """What plug-ins are given: a follow-up's question is spelled out."""
        meant = self.lineage and self.lineage.read_as
        return self.settings.model_copy(update={"question": meant}) if meant else self.settings


class PlannedSearch(Value):
    """One query for one source."""

    action: str
    source: int
    query: Query


class RoundStarted(Event):
    """The round's own queries, and each search to make: a free source also gets the other candidates."""

    type = "round_started"
    round: int
    queries: tuple[Query, ...]
    searches: tuple[PlannedSearch, ...]


class ActionStarted(Event):
    """Committed before the action is performed."""

    type = "action_started"
    action: str
    step: Step
    by: str
    """The source, judge or writer that performs it."""
    target: str = ""
    """The query, or the address."""
    key: str = ""
    """For a read: the result's key."""
    candidates: tuple[Query, ...] = ()
    """For a decision: the queries on offer."""


class Interrupted(Outcome):
    """The process ended while the action was under way."""

    type = "interrupted"
    on_request: bool = Field(default=False, exclude_if=lambda asked: not asked)
    """The user stopped the run. That is no fault of the action's, so it does not count as one of its starts."""


class Failed(Outcome):
    """A search, a judge or a writer failed."""

    type = "failed"
    by: str
    cause: Cause
    message: str


class Searched(Outcome):
    """A source answered, perhaps with nothing. Each result has been through the local screen."""

    type = "searched"
    results: tuple[Result, ...]
    note: str = ""
    manifest: Manifest | None = None


class SearchEnded(Event):
    """The round now counts as used."""

    type = "search_ended"
    round: int
    queries: tuple[Query, ...]
    tried: tuple[Query, ...]
    """Queries that are not to be offered again."""


class Flag(Value):
    """Something that was withheld because it seems written to steer a reader."""

    key: str
    url: str
    reason: str
    by: str = "local"
    """`local` for the local screen, else the judge."""
    where: str = ""
    text: str = ""
    """For a passage: the flagged text. Show it only when asked, and inert."""
    address: str = ""
    """For a result: its canonical address, which is banned along with its key."""


class Merged(Value):
    """One result of a round, with its duplicates."""

    hits: tuple[tuple[int, int], ...]
    """Each copy, best first: the position of its search in the round, and its rank there."""
    shown: int = 0
    """The position in `hits` of the copy that stands for all."""
    as_before: bool = False
    """It keeps the id, address, source and confidentiality with which an earlier round selected it."""


class Screened(Event):
    """The round's results, merged."""

    type = "screened"
    round: int
    keys: tuple[str, ...]
    """What is left to rank, in merged order."""
    flagged: tuple[Flag, ...] = ()
    """Banned for the rest of the run."""
    merged: tuple[Merged, ...] | None = None
    """One for each of `keys`."""
    evicted: tuple[str, ...] = ()
    """The evidence that the ban takes out."""


class Ranked(Outcome):
    type = "ranked"
    by: str
    ranking: Ranking


class Selected(Event):
    """What the round will read."""

    type = "selected"
    round: int
    keys: tuple[str, ...]
    new: int
    """How many of them no earlier round had found."""
    flagged: tuple[Flag, ...] = ()
    """Banned for the rest of the run, on the judge's word."""
    missed: tuple[str, ...] = ()
    """The searches from which nothing was selected."""
    evicted: tuple[str, ...] = ()


class PageRead(Outcome):
    """A result opened. Only the passages taken are kept, with the hash of the whole."""

    type = "page_read"
    key: str
    url: str
    """After redirects."""
    title: str
    digest: str
    passages: tuple[Scored, ...]
    flagged: tuple[Flag, ...] = ()
    kept_on_trust: tuple[str, ...] = ()
    """Why the screen would have withheld some of `passages`, had their source not been trusted."""
    address: str = ""
    """`url` in canonical form."""
    date: str | None = None
    """The ISO date that the page gives itself."""
    abstract_only: str = ""
    """Of a paper: why only its abstract was read."""
    edition: Edition = Field(default_factory=Edition)
    notes: tuple[str, ...] = ()
    """Which parts of it could not be read, and why."""
    headings: tuple[Heading, ...] = Field(default=(), exclude_if=operator.not_)
    """Of a page that was read to plan a report."""


class ReadFailed(Outcome):
    """One attempt at a page."""

    type = "read_failed"
    key: str
    url: str
    attempt: int
    reason: str
    may_pass: bool = False
    keep_snippet: bool = True


class Admitted(Value):
    """A passage that becomes evidence. Its words stand in the event that brought them."""

    id: str
    result: int
    """The position of its result among those selected."""
    passage: int | None
    """Its position among those taken from the page. None for the result's snippet."""
    page_title: bool = False
    """It goes by the page's title, not the result's."""
    score: float
    relevance: float
    confidential: bool = False
    vetted: bool = False


class ReadingEnded(Event):
    """The passages taken in this round join the evidence."""

    type = "reading_ended"
    round: int
    failed: bool
    """Results were selected and none opened."""
    snippets: tuple[str, ...] = ()
    """The keys of unopened results whose snippets join the evidence, marked unread."""
    admitted: tuple[Admitted, ...] = ()
    order: tuple[str, ...] | None = None
    """All the evidence from here on, best first."""


class Assessed(Outcome):
    type = "assessed"
    by: str
    verdict: Verdict


class Decided(Event):
    """The decision table's answer for a round."""

    type = "decided"
    round: int
    status: RoundStatus
    decision: Decision
    """`unknown` when the run's judge did not answer."""
    decided_by: str
    followed: Decision
    """What the run does: `decision`, or in place of `unknown` the lexical judge's verdict under the same table."""
    sufficiency: float
    next_query: Query | None
    reading_failed: bool
    screening: Screening


class Proposed(Outcome):
    type = "proposed"
    by: str
    queries: tuple[Query, ...]


class OutOfBudget(Event):
    """A budget was found spent before a call. From here on, the run uses only what is free."""

    type = "out_of_budget"
    budget: Literal["seconds", "tokens", "usd"]


class Stopped(Event):
    """There will be no more rounds."""

    type = "stopped"
    reason: StopReason


class Written(Outcome):
    """A writer's draft, after the quote check."""

    type = "written"
    by: str
    draft: Draft


class Outlined(Outcome):
    """A writer's plan for a report. It may have none."""

    type = "outlined"
    by: str
    topics: tuple[Topic, ...]


class Divided(Event):
    """The run goes on as sections, each a run of its own. From here on, its evidence is what those cite."""

    type = "divided"
    by: str
    """`outline`, `headings`, `parts`, or the writer."""
    topics: tuple[Topic, ...]
    run_ids: tuple[str, ...]
    share: Budget
    """What each may spend."""
    left_out: tuple[str, ...] = ()
    """The next best headings, for which there was no room."""


class SectionEnded(Outcome):
    """A section's run finished or paused. What it spent is counted there, and not in this `usage`."""

    type = "section_ended"
    result: RunResult
    quoted: tuple[Quoted, ...] = ()
    needs_user: bool = False
    """It paused for a key or for credit."""


class Paused(Event):
    type = "paused"
    result: RunResult


class Resumed(Event):
    """Forgets the failure that paused the run, so that it is tried again."""

    type = "resumed"


class Finished(Event):
    """Holds the answer as it was given, so that every later release shows the same."""

    type = "finished"
    result: RunResult


class RequestSent(Event):
    """Committed before the request leaves. It holds no credential."""

    type = "request_sent"
    action: str
    service: str
    method: str
    url: str
    body: str = ""


class ManifestStored(Event):
    type = "manifest_stored"
    action: str
    manifest: Manifest


class QuoteState(Value):
    """What became of one cited quote."""

    source: int
    url: str
    quote: str
    state: Literal["there", "gone", "unreachable", "snippet"]
    reason: str = ""


class Rechecked(Event):
    """The cited sources were opened again, after the run. The answer stays as it was."""

    type = "rechecked"
    quotes: tuple[QuoteState, ...]


@dataclass(frozen=True, slots=True)
class Entry:
    """An event with its place in the journal."""

    run_id: str
    seq: int
    """From 1, with no holes."""
    at: str
    """UTC, in ISO form."""
    seconds: float
    """The run's working time so far."""
    event: Event

    @property
    def type(self) -> str:
        return self.event.type

    def as_dict(self) -> dict[str, Any]:
        head = {"run_id": self.run_id, "seq": self.seq, "at": self.at, "seconds": self.seconds, "type": self.type}
        return head | {"data": self.event.model_dump(mode="json")}

    @classmethod
    def from_dict(cls, row: dict[str, Any]) -> Self:
        event = EVENT_TYPES[row["type"]].model_validate(row["data"])
        return cls(row["run_id"], row["seq"], row["at"], row["seconds"], event)
