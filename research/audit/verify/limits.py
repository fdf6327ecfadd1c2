"""Did the run keep within its settings, and within the rules that hold for every run?"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from orchestrator.errors import BadInput
from orchestrator.model import events as ev
from orchestrator.model.rules import query_key
from orchestrator.model.state import State
from orchestrator.text.urls import domain_allowed, host_of
from research.audit.verify.problem import shown


@dataclass(slots=True)
class History:
    """What the checks need and the state does not keep."""

    sent: set[str] = field(default_factory=set)
    """The actions that have made a request."""
    answered: set[tuple[int, str]] = field(default_factory=set)
    """Each source, with each query that it has answered."""
    asked_at: float = 0.0
    """When the machine last looked at the clock: actions that start together are stamped one after another."""


def check(state: State, entry: ev.Entry, history: History) -> Iterator[str]:
    """`state` is as it was before the event."""
    match event := entry.event:
        case ev.RoundStarted():
            yield from _round(state, event)
        case ev.Selected():
            ranked = sum(state.traits[state.round.listed[key].result.source].ranked for key in event.keys)
            if ranked > state.settings.top_k:
                yield f"{ranked} results were selected, and top_k is {state.settings.top_k}"
        case ev.Screened():
            found = (result for searched in state.round.found.values() for result in searched.results)
            if any(result.flag and result.key in event.keys for result in found):
                yield "a result that the local screen flagged was passed on to the judge"
        case ev.ReadingEnded():
            yield from _admitted(state, event)
        case ev.ActionStarted():
            yield from _budget(state, event, history)
            yield from _read(state, event) if event.step == "read" else ()
        case ev.Searched():
            (search,) = (search for search in state.round.searches if search.action == event.action)
            if (asked := (search.source, query_key(search.query.text))) in history.answered:
                yield f"the query {shown(search.query.text)} ran twice"
            history.answered.add(asked)
        case ev.RequestSent():
            history.sent.add(event.action)
            if state.settings.private and not _allowed_in_private(state, event.url):
                yield f"a request went to {shown(host_of(event.url))}, though the run is private"
    if not isinstance(event, ev.ActionStarted):
        history.asked_at = entry.seconds


def overspent(state: State) -> Iterator[str]:
    """A call is allowed on an estimate, and a service may charge more. That breaks no rule, but it is told."""
    for name in ("tokens", "usd") if state.start else ():
        limit, spent = getattr(state.settings.budget, name), getattr(state.usage, name)
        if limit is not None and spent > limit:
            yield f"A call cost more than its estimate: budget.{name} is {limit:g}, and {spent:g} was spent."


def _round(state: State, event: ev.RoundStarted) -> Iterator[str]:
    settings = state.settings
    if event.round != len(state.rounds) + 1:
        yield f"round {event.round} follows round {len(state.rounds)}"
    if event.round > settings.max_rounds:
        yield f"round {event.round} began, and max_rounds is {settings.max_rounds}"
    for search in event.searches:
        traits = state.traits[search.source]
        secret = state.frozen.sensitive or (
            (search.query.confidential or state.keeps_to_itself) and not traits.confidential
        )
        if traits.sends_queries and secret and search.query.origin != "parent":
            yield f"a confidential query was meant for {settings.sources[search.source].label}"


def _admitted(state: State, event: ev.ReadingEnded) -> Iterator[str]:
    this = state.round
    assert this.selected
    scores = this.ranked.ranking.scores if this.ranked else {}
    for new in event.admitted:
        key = this.selected.keys[new.result]
        if new.id in (event.order or ()) and not {key, state.page(key).opened_at}.isdisjoint(state.banned):
            yield "a passage of a flagged result became evidence"
        if this.listed[key].result.confidential and not new.confidential:
            yield "a confidential passage became public evidence"
        if new.vetted and (key not in scores or scores[key].injection is None):
            yield "a passage is said to be screened by the judge, and was not"


def _budget(state: State, event: ev.ActionStarted, history: History) -> Iterator[str]:
    budget, paid = state.settings.budget, event.by in state.frozen.remote
    if budget.seconds is not None and history.asked_at >= budget.seconds and (paid or event.step in ("search", "read")):
        yield f"it began after budget.seconds ({budget.seconds:g}) was spent"
    if paid and budget.tokens is not None and state.usage.tokens > budget.tokens:
        yield f"it began after budget.tokens ({budget.tokens}) was spent"
    if paid and budget.usd is not None and state.usage.usd > budget.usd:
        yield f"it began after budget.usd ({budget.usd:g}) was spent"


def _read(state: State, event: ev.ActionStarted) -> Iterator[str]:
    page, selected = state.page(event.key), state.round.selected
    if not selected or event.key not in selected.keys:
        yield "a result was read that had not been selected"
        return
    if event.key in state.banned or event.target in state.banned:
        yield "a flagged result was read"
    if len(page.failures) >= state.rules.page_attempts or page.interruptions >= state.rules.starts:
        yield "a page was tried more often than is allowed"
    if state.traits[state.results[event.key].source].sends_queries and not domain_allowed(event.target, state.settings):
        yield f"a page of {shown(host_of(event.target))} was read, which the domain lists rule out"


def _allowed_in_private(state: State, url: str) -> bool:
    from adapters.http.addresses import check_private_mode

    try:
        check_private_mode(url, state.settings, "it")
    except BadInput:
        return False
    return True
