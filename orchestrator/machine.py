"""The research loop, as two pure functions with no I/O, clock or randomness.

    evolve(state, event)  ->  the state once that fact is known
    next_actions(state)   ->  what may start now, in a stable order and with stable ids

A runner commits "started" for each action, performs it, commits its outcome, and asks again. A conclusion that
needs no outside (a merge, a decision, a pause, the end) is an action too: `Record`. So all that was ever chosen is
an event, and resuming is nothing more than folding the events and asking what is next.

A round goes search, screen, rank, read, decide. Between rounds, `plan` follows the decision: another round, or
`write`. A report, or a question with parts, goes from `plan` to `sections`, each of which is a run like any other.
Below the table there is one function for each phase, and together they are the whole policy.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from orchestrator import fold, format2
from orchestrator.model import events as ev
from orchestrator.model.actions import Action, Assess, Delegate, Outline, Propose, Rank, Read, Record, Search, Write
from orchestrator.model.rules import decide
from orchestrator.model.state import Phase, State
from orchestrator.model.values import Query, RoundStatus, StopReason
from orchestrator.policy import evidence, planning, reports, selection, works
from orchestrator.policy.reports import spots
from orchestrator.ports.writer import Assignment
from orchestrator.quoting import run_result, sections
from orchestrator.quoting.gaps import problem_with

MAX_MODEL_DRAFTS = 2

# The only events that change the phase. `Resumed` leads back to the phase that paused.
TRANSITIONS: dict[Phase, dict[type[ev.Event], Phase]] = {
    "new": {ev.RunStarted: "plan"},
    "plan": {ev.RoundStarted: "search", ev.Stopped: "write", ev.Divided: "sections", ev.Paused: "paused"},
    "search": {ev.SearchEnded: "screen", ev.Paused: "paused"},
    "screen": {ev.Screened: "rank"},
    "rank": {ev.Selected: "read", ev.Paused: "paused"},
    "read": {ev.ReadingEnded: "decide"},
    "decide": {ev.Decided: "plan", ev.Paused: "paused"},
    "write": {ev.Finished: "finished", ev.Paused: "paused"},
    "sections": {ev.Finished: "finished", ev.Paused: "paused"},
    "paused": {},
    "finished": {},
}
# For each step: the phase in which it may start, and the outcomes that it may have besides `Interrupted`.
STEPS: dict[ev.Step, tuple[Phase, tuple[type[ev.Outcome], ...]]] = {
    "search": ("search", (ev.Searched, ev.Failed)),
    "rank": ("rank", (ev.Ranked, ev.Failed)),
    "read": ("read", (ev.PageRead, ev.ReadFailed)),
    "decide": ("decide", (ev.Assessed, ev.Failed)),
    "propose": ("plan", (ev.Proposed, ev.Failed)),
    "write": ("write", (ev.Written, ev.Failed)),
    "outline": ("plan", (ev.Outlined, ev.Failed)),
    "section": ("sections", (ev.SectionEnded, ev.Failed)),
}


class IllegalEvent(Exception):
    """The event cannot follow those before it."""


def evolve(state: State, event: ev.Event) -> State:
    phase = _phase_after(state, event)
    if phase is None:
        raise IllegalEvent(f"'{event.type}' cannot happen in the phase '{state.phase}'")
    return replace(fold.apply(state, format2.completed(state, event)), phase=phase, seq=state.seq + 1)


def replay(entries: Iterable[ev.Entry], state: State | None = None) -> State:
    """Fold journal entries. Time reaches the machine only here, as a recorded fact."""
    state = state or State()
    for entry in entries:
        state = replace(evolve(state, entry.event), seconds=entry.seconds)
    return state


def _phase_after(state: State, event: ev.Event) -> Phase | None:
    match event:
        case ev.ActionStarted():
            legal = STEPS[event.step][0] == state.phase and event.action not in state.in_flight
        case ev.Outcome():
            started = state.in_flight.get(event.action)
            legal = started is not None and isinstance(event, (ev.Interrupted, *STEPS[started.step][1]))
        case ev.RequestSent() | ev.ManifestStored():
            legal = event.action in state.in_flight or state.phase == "finished"  # a recheck sends requests too
        case ev.Rechecked():
            legal = state.phase == "finished"
        case ev.OutOfBudget():
            legal = state.phase in _PLANS
        case ev.Resumed():
            return state.paused_in if state.phase == "paused" else None
        case _:
            return None if state.in_flight else TRANSITIONS[state.phase].get(type(event))
    return state.phase if legal else None


def next_actions(state: State) -> list[Action]:
    """Nothing, while all that may start is under way, and once the run has paused or finished."""
    if state.phase not in _PLANS or (state.in_flight and state.phase not in ("search", "read", "sections")):
        return []
    actions = _PLANS[state.phase](state)
    if any(map(_uses_budget, actions)) and (passed := _budget_passed(state)):
        return [Record(passed)]
    return actions


def after_crash(state: State) -> list[ev.Event]:
    """What to record on taking over a run: those under way did not end, and a pause is over."""
    if state.phase == "paused":
        return [ev.Resumed()]
    return [
        ev.Failed(action=action, by=started.by, cause="interrupted", message="interrupted three times")
        # A section's own run counts the starts of its actions.
        if state.interruptions.get(action, 0) + 1 >= state.rules.starts and started.step != "section"
        else ev.Interrupted(action=action)
        for action, started in state.in_flight.items()
    ]


def _plan(state: State) -> list[Action]:
    if reports.is_due(state):
        if reports.wants_the_writer(state):
            return [Outline("outline", state.frozen.writer, reports.brief_for_planning(state))]
        return [Record(reports.divided(state))]
    if not state.rounds:
        return [Record(planning.first_round(state))]
    if reason := _reason_to_stop(state):
        return [Record(ev.Stopped(reason=reason))]
    this = state.round
    assert this.decided
    picked = (this.decided.next_query,) if this.decided.followed == "search_more" and this.decided.next_query else ()
    if this.proposed:
        fresh = planning.runnable(state, this.proposed.queries, less=picked)
        if not picked and not fresh:
            return [Record(ev.Stopped(reason="no_progress"))]
        others = (*fresh[1:], *(this.offered if picked else ()))
        return [Record(planning.round_started(state, (*picked, *fresh[:1]), others))]
    if failure := next((f for f in this.proposal_failures[-1:] if f.cause == "key" or f.by == "extractive"), None):
        return _pause(state, [failure])
    writer = _proposer(state, picked)
    if picked and writer == "extractive":
        return [Record(planning.round_started(state, picked, this.offered))]
    return [Propose(f"r{this.index}.propose.{writer}", writer, state.brief(), planning.retired(state))]


def _proposer(state: State, picked: tuple[Query, ...]) -> str:
    """An answer is most often lost because its document uses other words, and a model can guess those.

    A keyless judge picks whatever name the evidence brings up, so beside such a pick the model is asked too, once.
    With no evidence it is asked only for a source of the user's own: an engine has tried other words by itself.
    """
    this = state.round
    assert this.decided
    if this.proposal_failures or not (state.evidence or any(traits.free for traits in state.traits)):
        return "extractive"
    blind = this.decided.decided_by not in state.frozen.remote and all(query.origin == "evidence" for query in picked)
    asked = any(past.proposed or past.proposal_failures for past in state.rounds)
    return _writer(state) if not picked or (blind and not asked) else "extractive"


def _reason_to_stop(state: State) -> StopReason | None:
    assert state.round.decided
    if state.spent:
        return "budget"
    match state.round.decided.followed:
        case "answer":
            return "sufficient"
        case "answer_from_what_we_have":
            return "max_rounds" if state.round.index >= state.settings.max_rounds else "reading_failed"
    if [past.selected and past.selected.new for past in state.rounds[-2:]] == [0, 0]:
        return "no_progress"
    return "budget" if _budget_passed(state) else None


def _search(state: State) -> list[Action]:
    this = state.round
    begun = (this.found, this.search_failures, state.in_flight)
    waiting = [s for s in this.searches if not state.out_of_time and not any(s.action in ids for ids in begun)]
    if waiting or state.in_flight:
        return [_search_action(state, search) for search in waiting]
    if this.search_failures and not this.found and not state.spent:
        return _pause(state, [this.search_failures[search.action] for search in this.searches])
    return [Record(planning.search_ended(state))]


def _search_action(state: State, search: ev.PlannedSearch) -> Search:
    source, query = search.source, search.query
    recalled = tuple(result for result in state.recalled if result.source == source and query.origin == "parent")
    return Search(search.action, state.settings.sources[source].label, source, query, state.traits[source], recalled)


def _screen(state: State) -> list[Action]:
    return [Record(selection.screened(state))]


def _rank(state: State) -> list[Action]:
    listed = selection.to_rank(state)
    if state.round.ranked or not listed:
        return [Record(selection.selected(state))]
    judge = _judge(state)
    return _judge_paused(state) or [Rank(f"r{state.round.index}.rank.{judge}", judge, state.brief(), listed)]


def _read(state: State) -> list[Action]:
    this = state.round
    assert this.selected
    keys, busy = this.selected.keys, [started.key for started in state.in_flight.values()]
    unread = [key for key in keys if key not in this.read]
    waiting = [key for key in unread if key not in busy and selection.may_try(state, key) and not state.out_of_time]
    # A retry goes alone. So does a last start, or a page that kills the process would take the others with it.
    last = state.rules.starts - 1
    together = [key for key in waiting if not state.page(key).failures and state.page(key).interruptions < last]
    if waiting or busy:
        return [_read_action(state, key) for key in together or ([] if busy else waiting[:1])]
    return [Record(evidence.reading_ended(state))]


def _read_action(state: State, key: str) -> Read:
    this, attempt = state.round, len(state.page(key).failures) + 1
    assert this.selected
    listed, name = this.listed[key], f"r{this.index}.read.{this.selected.keys.index(key) + 1}.{attempt}"
    source = state.settings.sources[listed.result.source].label
    stored = any(result.key == key for result in state.recalled)
    return Read(name, source, _judge(state), state.brief(), listed, attempt, tuple(state.banned), stored, state.spots)


def _decide(state: State) -> list[Action]:
    this = state.round
    if this.verdicts and not this.verdicts[-1].verdict.flagged:
        return [Record(_decided(state))]
    offered = planning.candidates(state) if this.index < state.settings.max_rounds else ()
    judge = _judge(state)
    name = f"r{this.index}.decide.{judge}.{len(this.verdicts) + 1}"
    return _judge_paused(state) or [Assess(name, judge, state.brief(), offered)]


def _decided(state: State) -> ev.Decided:
    this = state.round
    by, verdict = this.verdicts[-1].by, this.verdicts[-1].verdict
    picked = None if verdict.next_query is None else this.offered[verdict.next_query]
    ranked_by_judge = this.ranked is not None and this.ranked.by == state.frozen.judge
    status: RoundStatus = "ok" if by == state.frozen.judge else "partial" if ranked_by_judge else "fail_open"
    followed = decide(
        status="ok",
        sufficient=state.rules.is_enough(verdict.sufficiency) and bool(state.evidence),
        round_index=this.index,
        max_rounds=state.settings.max_rounds,
        reading_failed=state.reading_failed,
        picked=picked is not None,
    )
    anything = any(searched.results for searched in this.found.values())
    return ev.Decided(
        round=this.index,
        status=status,
        decision=followed if status == "ok" else "unknown",
        decided_by=verdict.stood_in or by,
        followed=followed,
        sufficiency=verdict.sufficiency or 0.0,
        next_query=picked if followed == "search_more" else None,
        reading_failed=state.reading_failed,
        screening="none" if not anything else "jev+local" if by == "jev" else "local-only",
    )


def _write(state: State) -> list[Action]:
    last = state.drafts[-1] if state.drafts else None
    if not state.evidence or (isinstance(last, ev.Written) and (last.draft.claims or last.by == "extractive")):
        return [Record(ev.Finished(result=run_result.finished(state)))]
    if isinstance(last, ev.Failed) and (last.cause in ("service", "key") or last.by == "extractive"):
        return _pause(state, [last])
    hopeless = isinstance(last, ev.Failed) and last.cause in ("interrupted", "stood_aside")
    # Asked again, a model that rightly found no answer is only pressed to make one up.
    agrees = state.stop_reason != "sufficient" and isinstance(last, ev.Written) and not last.draft.dropped_claims
    given_up = hopeless or agrees or len(state.drafts) >= MAX_MODEL_DRAFTS
    writer = "extractive" if given_up else _writer(state)
    assignment = Assignment(
        enough=state.stop_reason == "sufficient",
        spans=(writer == "extractive" and spots.to_quote(state)) or state.round.verdicts[-1].verdict.spans,
        problem=problem_with(last) if last else "",
    )
    return [Write(f"write.{writer}.{len(state.drafts) + 1}", writer, state.brief(), assignment, works.retracted(state))]


def _sections(state: State) -> list[Action]:
    assert state.divided
    waiting: list[Action] = [
        Delegate(action, state.divided.topics[position].heading, reports.first_event(state, position))
        for position, action in enumerate(state.section_actions)
        if action not in state.sections and action not in state.in_flight
    ]
    if waiting or state.in_flight:
        return waiting
    if sections.must_pause(state):
        return [Record(ev.Paused(result=sections.paused(state)))]
    return [Record(ev.Finished(result=sections.finished(state)))]


def _judge(state: State) -> str:
    """A judge that failed is not asked again in that round."""
    failed = [failure.by for failure in state.round.judge_failures]
    able = (judge for judge in (state.frozen.judge, state.frozen.stand_in) if judge not in failed and not state.spent)
    return next(able, "lexical")


def _writer(state: State) -> str:
    return "extractive" if state.spent else state.frozen.writer


def _judge_paused(state: State) -> list[Action]:
    """A rejected key is for the user to mend, and behind the lexical judge there is nobody."""
    last = state.round.judge_failures[-1:]
    return _pause(state, last) if last and (last[0].cause == "key" or last[0].by == "lexical") else []


def _pause(state: State, failures: Iterable[ev.Failed]) -> list[Action]:
    return [Record(ev.Paused(result=run_result.paused(state, failures)))]


def _uses_budget(action: Action) -> bool:
    """A spent budget still gets an extractive answer."""
    return not isinstance(action, Record | Delegate) and not (isinstance(action, Write) and action.by == "extractive")


def _budget_passed(state: State) -> ev.OutOfBudget | None:
    """Adapters refuse a paid call that might pass a budget; this catches time, and a call that cost too much."""
    budget = state.settings.budget
    if not state.out_of_time and budget.seconds is not None and state.seconds >= budget.seconds:
        return ev.OutOfBudget(budget="seconds")
    if not state.spent and budget.tokens is not None and state.usage.tokens > budget.tokens:
        return ev.OutOfBudget(budget="tokens")
    if not state.spent and budget.usd is not None and state.usage.usd > budget.usd:
        return ev.OutOfBudget(budget="usd")
    return None


_PLANS: dict[Phase, Callable[[State], list[Action]]] = {
    "plan": _plan,
    "search": _search,
    "screen": _screen,
    "rank": _rank,
    "read": _read,
    "decide": _decide,
    "write": _write,
    "sections": _sections,
}
