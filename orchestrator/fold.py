"""What each event changes. There is no policy here: choices were made before the event was recorded."""

from dataclasses import replace
from typing import Any

from orchestrator.model import events as ev
from orchestrator.model.state import Round, State
from orchestrator.policy import evidence
from orchestrator.policy.selection import merge
from orchestrator.text.urls import canonical


def apply(state: State, event: ev.Event) -> State:
    """Everything but the phase, which the machine's table sets."""
    match event:
        case ev.Outcome():
            others = {action: started for action, started in state.in_flight.items() if action != event.action}
            ended = replace(state, in_flight=others, usage=state.usage + event.usage)
            return _outcome(ended, state.in_flight[event.action], event)
        case ev.ActionStarted():
            state = replace(state, in_flight=state.in_flight | {event.action: event})
            return _in_round(state, offered=event.candidates) if event.step == "decide" else state
        case ev.RunStarted():
            return replace(state, start=event)
        case ev.RoundStarted():
            return replace(state, rounds=(*state.rounds, Round(event.round, event.queries, event.searches)))
        case ev.SearchEnded():
            return replace(state, rounds_used=event.round, tried=state.tried + event.tried)
        case ev.Screened():
            merged = merge(state)
            return _in_round(evidence.ban(state, event.flagged), listed={key: merged[key] for key in event.keys})
        case ev.Selected():
            chosen = {key: state.round.listed[key].result for key in event.keys}
            state = replace(evidence.ban(state, event.flagged), results=chosen | state.results)
            return _in_round(state, selected=event)
        case ev.ReadingEnded():
            return replace(evidence.gather(state, event.snippets), reading_failed=state.reading_failed or event.failed)
        case ev.Decided():
            return _in_round(state, decided=event)
        case ev.OutOfBudget():
            return _spend(state, f"budget.{event.budget} is spent", time=event.budget == "seconds")
        case ev.Stopped():
            return replace(state, stop_reason=event.reason)
        case ev.Paused():
            return replace(state, paused_in=state.phase, result=event.result)
        case ev.Resumed():
            return _forget_failure(replace(state, interruptions={}, result=None))
        case ev.Finished():
            return replace(state, result=event.result)
    return state


def _outcome(state: State, started: ev.ActionStarted, event: ev.Outcome) -> State:
    match event:
        case ev.Interrupted() if started.step == "read":
            return _in_page(state, started.key, interruptions=state.page(started.key).interruptions + 1)
        case ev.Interrupted():
            count = state.interruptions.get(event.action, 0) + 1
            return replace(state, interruptions=state.interruptions | {event.action: count})
        case ev.Failed():
            return _failure(state, started, event)
        case ev.Searched():
            return _in_round(state, found=state.round.found | {event.action: event})
        case ev.Ranked():
            return _in_round(state, ranked=event)
        case ev.PageRead():
            state = _in_page(state, event.key, opened_at=canonical(event.url))
            return _in_round(state, read=state.round.read | {event.key: event})
        case ev.ReadFailed():
            return _in_page(state, event.key, failures=(*state.page(event.key).failures, event))
        case ev.Assessed():
            return _in_round(evidence.judged(state, event.verdict), verdicts=(*state.round.verdicts, event))
        case ev.Proposed():
            return _in_round(state, proposed=event)
        case ev.Written():
            return replace(state, drafts=(*state.drafts, event))
    return state


def _failure(state: State, started: ev.ActionStarted, event: ev.Failed) -> State:
    if event.cause in ("budget", "time"):
        state = _spend(state, event.message, time=event.cause == "time")
    match started.step:
        case "search":
            return _in_round(state, search_failures=state.round.search_failures | {event.action: event})
        case "rank" | "decide":
            return _in_round(state, judge_failures=(*state.round.judge_failures, event))
        case "propose":
            return _in_round(state, proposal_failures=(*state.round.proposal_failures, event))
        case "write":
            return replace(state, drafts=(*state.drafts, event))
    return state


def _forget_failure(state: State) -> State:
    match state.paused_in:
        case "search":
            return _in_round(state, search_failures={})
        case "rank" | "decide":
            return _in_round(state, judge_failures=state.round.judge_failures[:-1])
        case "plan":
            return _in_round(state, proposal_failures=state.round.proposal_failures[:-1])
    return replace(state, drafts=state.drafts[:-1])


def _spend(state: State, why: str, *, time: bool) -> State:
    return replace(state, spent=state.spent or why, out_of_time=state.out_of_time or time)


def _in_round(state: State, **changes: Any) -> State:
    return replace(state, rounds=(*state.rounds[:-1], replace(state.round, **changes)))


def _in_page(state: State, key: str, **changes: Any) -> State:
    return replace(state, pages=state.pages | {key: replace(state.page(key), **changes)})
