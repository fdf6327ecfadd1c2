"""Did the run keep within its settings, and within the rules that hold for every run?"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from orchestrator.errors import BadInput
from orchestrator.model import events as ev
from orchestrator.model.state import State
from orchestrator.policy.rules import query_key
from orchestrator.policy.selection import MAX_PAGE_ATTEMPTS, MAX_STARTS
from orchestrator.text.urls import canonical, domain_allowed, host_of
from research.audit.verify.problem import shown

_PAID = ("jev", "model")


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
            sources, listed = state.settings.sources, state.round.listed
            ranked = sum(sources[listed[key].result.source].kind != "urls" for key in event.keys)
            if ranked > state.settings.top_k:
                yield f"{ranked} results were selected, and top_k is {state.settings.top_k}"
        case ev.Screened():
            found = (result for searched in state.round.found.values() for result in searched.results)
            if any(result.flag and result.key in event.keys for result in found):
                yield "a result that the local screen flagged was passed on to the judge"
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
        spec = settings.sources[search.source]
        if spec.sends_queries and (state.frozen.sensitive or (search.query.confidential and not spec.confidential)):
            yield f"a confidential query was meant for {spec.label}"


def _budget(state: State, event: ev.ActionStarted, history: History) -> Iterator[str]:
    budget, paid = state.settings.budget, event.by in _PAID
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
    if event.key in state.banned or canonical(event.target) in state.banned:
        yield "a flagged result was read"
    if len(page.failures) >= MAX_PAGE_ATTEMPTS or page.interruptions >= MAX_STARTS:
        yield "a page was tried more often than is allowed"
    source = state.settings.sources[state.results[event.key].source]
    if source.sends_queries and not domain_allowed(event.target, state.settings):
        yield f"a page of {shown(host_of(event.target))} was read, which the domain lists rule out"


def _allowed_in_private(state: State, url: str) -> bool:
    from adapters.http.addresses import check_private_mode

    try:
        check_private_mode(url, state.settings, "it")
    except BadInput:
        return False
    return True
