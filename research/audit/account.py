"""A run's events, gathered into rounds and steps. The terminal and the web page both show this."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from orchestrator.errors import StorageError
from orchestrator.machine import IllegalEvent, replay
from orchestrator.model import events as ev
from orchestrator.model.state import Round, State
from orchestrator.model.values import Query, Result, Score, Usage
from orchestrator.text.urls import host_of


@dataclass(slots=True)
class Step:
    """One start of an action. Times are the run's working time."""

    started: ev.ActionStarted
    round: int
    at: str
    began: float
    ended: float
    outcome: ev.Outcome | None = None

    @property
    def seconds(self) -> float:
        return self.ended - self.began

    @property
    def is_timed(self) -> bool:
        """How long an interrupted step had run is not recorded."""
        cut = isinstance(self.outcome, ev.Failed) and self.outcome.cause == "interrupted"
        return not (self.outcome is None or isinstance(self.outcome, ev.Interrupted) or cut)

    @property
    def usage(self) -> Usage:
        return self.outcome.usage if self.outcome else Usage()

    @property
    def failed(self) -> bool:
        return isinstance(self.outcome, ev.Failed | ev.ReadFailed | ev.Interrupted)


@dataclass(frozen=True, slots=True)
class Judged:
    """A result, and what became of it."""

    result: Result
    score: Score | None
    fate: Literal["read", "selected", "unopened", "flagged", "read before", "passed over", "waiting"]

    @property
    def left_aside(self) -> bool:
        return self.fate in ("read before", "passed over")


@dataclass(frozen=True, slots=True)
class Flagged:
    flag: ev.Flag
    kind: Literal["result", "passage"]
    text: str
    """The flagged words, or what stands for them when they are withheld."""


@dataclass(slots=True)
class Stage:
    """A round, or the writing or the sections that follow the last one."""

    began: float
    ended: float
    index: int = 0
    queries: tuple[Query, ...] = ()
    steps: list[Step] = field(default_factory=list)
    results: list[Judged] = field(default_factory=list)
    flagged: list[Flagged] = field(default_factory=list)
    offered: tuple[Query, ...] = ()
    decided: ev.Decided | None = None
    breaks: list[ev.Entry] = field(default_factory=list)
    """Pauses, resumptions and spent budgets."""

    @property
    def seconds(self) -> float:
        return self.ended - self.began

    @property
    def usage(self) -> Usage:
        return sum((step.usage for step in self.steps), Usage())

    def did(self, *steps: ev.Step) -> list[Step]:
        return [step for step in self.steps if step.started.step in steps]


@dataclass(frozen=True, slots=True)
class Account:
    entries: Sequence[ev.Entry]
    state: State
    status: str
    """As `research runs` gives it."""
    rounds: list[Stage]
    writing: Stage | None

    @property
    def steps(self) -> list[Step]:
        return [step for part in (*self.rounds, self.writing) if part for step in part.steps]

    @property
    def hosts(self) -> list[tuple[str, int]]:
        """Where requests went, most first."""
        sent = (entry.event for entry in self.entries if isinstance(entry.event, ev.RequestSent))
        return Counter(
            host_of(r.url) if r.url.startswith(("http", "withheld")) else r.service for r in sent
        ).most_common()

    @property
    def rechecks(self) -> list[tuple[str, ev.Rechecked]]:
        """Each with its time, oldest first."""
        return [(entry.at, entry.event) for entry in self.entries if isinstance(entry.event, ev.Rechecked)]

    @property
    def last_recheck(self) -> ev.Rechecked | None:
        return self.rechecks[-1][1] if self.rechecks else None


def account_of(run_id: str, entries: Sequence[ev.Entry], *, owned: bool) -> Account:
    try:
        return _gather(entries, owned)
    except (IllegalEvent, LookupError, AssertionError) as error:
        raise StorageError(
            f"The events of run {run_id} do not fit together. Try: research audit {run_id} --verify"
        ) from error


def _gather(entries: Sequence[ev.Entry], owned: bool) -> Account:
    state, part = State(), Stage(0, 0)
    rounds: list[Stage] = []
    writing = None
    under_way: dict[str, Step] = {}
    for entry in entries:
        before, state, event = state, replay([entry], state), entry.event
        part.ended = entry.seconds
        match event:
            case ev.RoundStarted():
                rounds.append(part := Stage(entry.seconds, entry.seconds, event.round, event.queries))
            case ev.Stopped() | ev.Divided():
                writing = part = Stage(entry.seconds, entry.seconds)
            case ev.ActionStarted():
                under_way[event.action] = Step(event, part.index, entry.at, entry.seconds, entry.seconds)
                part.steps.append(under_way[event.action])
            case ev.Outcome():
                step = under_way.pop(event.action)
                step.ended, step.outcome = entry.seconds, event
            case ev.Paused() | ev.Resumed() | ev.OutOfBudget():
                part.breaks.append(entry)
        part.flagged += _flagged(event, before, state)
    for step in under_way.values():
        step.ended = state.seconds
    read_before: set[str] = set()
    for part, this in zip(rounds, state.rounds, strict=True):
        part.results, part.offered, part.decided = _results(this, part, read_before), this.offered, this.decided
        read_before.update(this.read)
    status = state.result.status if state.result else "running" if owned else "interrupted"
    assert state.start
    return Account(entries, state, status, rounds, writing)


def _flagged(event: ev.Event, before: State, after: State) -> Iterator[Flagged]:
    match event:
        case ev.Screened() | ev.Selected():
            found = [result for searched in after.round.found.values() for result in searched.results]
            for flag in event.flagged:
                copies = sorted((result for result in found if result.key == flag.key), key=lambda r: not r.flag)
                yield Flagged(flag, "result", f"{copies[0].title}\n{copies[0].snippet}" if copies else "")
        case ev.PageRead():
            yield from (Flagged(flag, "passage", f"{flag.where}\n{flag.text}".strip()) for flag in event.flagged)
        case ev.Assessed():
            yield from (Flagged(flag, "passage", flag.text) for flag in after.dropped[len(before.dropped) :])


def _results(this: Round, part: Stage, read_before: set[str]) -> list[Judged]:
    """Those selected, in their order, and then the rest by score."""
    scores = this.ranked.ranking.scores if this.ranked else {}
    chosen = this.selected.keys if this.selected else ()
    banned = {item.flag.key for item in part.flagged if item.kind == "result"}
    failed = {step.started.key for step in part.did("read") if isinstance(step.outcome, ev.ReadFailed)}

    def judged(key: str) -> Judged:
        result, score = this.listed[key].result, scores.get(key)
        if key in chosen:
            return Judged(result, score, "read" if key in this.read else "unopened" if key in failed else "selected")
        if key in banned or not this.selected:
            return Judged(result, score, "flagged" if key in banned else "waiting")
        return Judged(result, score, "read before" if key in read_before else "passed over")

    rest = sorted((k for k in this.listed if k not in chosen), key=lambda k: -scores[k].relevance if k in scores else 1)
    return [judged(key) for key in (*chosen, *rest)]
