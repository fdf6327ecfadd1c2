"""Where a run's time went: a bar for each step, placed in percent of the whole."""

import math
from dataclasses import dataclass

from research.audit import phrases
from research.audit.account import Account, Step

MIN_WIDTH = 0.5
TICKS = 4


@dataclass(frozen=True, slots=True)
class TimelineBar:
    step: Step
    label: str
    left: float
    width: float


@dataclass(frozen=True, slots=True)
class Timeline:
    groups: list[tuple[str, list[TimelineBar]]]
    ticks: list[tuple[float, str]]
    totals: list[tuple[str, float]]
    """Seconds by kind of step. Steps that ran side by side count once."""


def timeline(account: Account, now: float = 0.0) -> Timeline:
    """`now` is the working time of a live run, which is past that of its last event."""
    whole = max(account.state.seconds, now, 0.001)
    titles = {item.result.key: item.result.title for part in account.rounds for item in part.results}

    def end(step: Step) -> float:
        return step.ended if step.outcome else whole

    def bar(step: Step) -> TimelineBar:
        started, width = step.started, max(100 * (end(step) - step.began) / whole, MIN_WIDTH)
        subject = {
            "search": f"{started.by.partition(' ')[0]}: {started.target}",
            "section": started.target,
            "read": titles.get(started.key) or phrases.place(started.target),
        }
        label = subject.get(started.step) or f"by {phrases.who_did(started)}"
        return TimelineBar(step, label, round(min(100 * step.began / whole, 100 - width), 2), round(width, 2))

    parts = [(f"Round {part.index}", part) for part in account.rounds]
    parts += [("Sections" if account.state.divided else "Answer", account.writing)] if account.writing else []
    totals: dict[str, float] = {}
    reached = 0.0
    for step in account.steps:
        totals[step.started.step] = totals.get(step.started.step, 0) + max(end(step) - max(step.began, reached), 0)
        reached = max(reached, end(step))
    groups = [(name, [bar(step) for step in part.steps]) for name, part in parts if part.steps]
    return Timeline(groups, _ticks(whole), list(totals.items()))


def _ticks(whole: float) -> list[tuple[float, str]]:
    """At round numbers, and none so near the end that its label would be cut."""
    unit = 10.0 ** math.floor(math.log10(whole / TICKS))
    gap = next(unit * times for times in (1, 2, 5, 10) if whole / (unit * times) <= TICKS + 1)
    times = [n * gap for n in range(TICKS + 2) if n * gap <= 0.86 * whole]
    return [(round(100 * t / whole, 2), f"{t * 1000:g} ms" if whole < 1 else f"{t:g} s") for t in times]
