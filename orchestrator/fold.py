"""What each event changes. There is no policy here: choices were made before the event was recorded."""

from dataclasses import replace
from typing import Any

from orchestrator.model import events as ev
from orchestrator.model.state import Round, State
from orchestrator.model.values import Edition, Evidence, Listed, Scored
from orchestrator.text.wording import taken_for_injection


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
            listed = [_listed(state, merged) for merged in event.merged or ()]
            return _in_round(_ban(state, event), listed=dict(zip(event.keys, listed, strict=True)))
        case ev.Selected():
            chosen = {key: state.round.listed[key].result for key in event.keys}
            state = replace(_ban(state, event), results=chosen | state.results)
            return _in_round(state, selected=event)
        case ev.ReadingEnded():
            return replace(_admit(state, event), reading_failed=state.reading_failed or event.failed)
        case ev.Decided():
            return _in_round(state, decided=event)
        case ev.OutOfBudget():
            return _spend(state, f"budget.{event.budget} is spent", time=event.budget == "seconds")
        case ev.Stopped():
            return replace(state, stop_reason=event.reason)
        case ev.Divided():
            return replace(state, divided=event, evidence=())
        case ev.Paused():
            return replace(state, paused_in=state.phase, result=event.result)
        case ev.Resumed():
            return _forget_failure(replace(state, interruptions={}, result=None))
        case ev.Finished():
            return replace(state, result=event.result)
    return state


def _outcome(state: State, started: ev.ActionStarted, event: ev.Outcome) -> State:
    match event:
        case ev.Interrupted(on_request=True):
            return state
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
            state = _in_page(state, event.key, opened_at=event.address)
            return _in_round(state, read=state.round.read | {event.key: event})
        case ev.ReadFailed():
            return _in_page(state, event.key, failures=(*state.page(event.key).failures, event))
        case ev.Assessed():
            return _in_round(_judged(state, event), verdicts=(*state.round.verdicts, event))
        case ev.Proposed():
            return _in_round(state, proposed=event)
        case ev.Written():
            return replace(state, drafts=(*state.drafts, event))
        case ev.Outlined():
            return replace(state, outlined=event)
        case ev.SectionEnded():
            return _with_section(state, event)
    return state


def _with_section(state: State, event: ev.SectionEnded) -> State:
    for page in event.quoted:
        key = page.result.key
        pieces = (piece.model_copy(update={"id": f"{event.action}.{piece.id}"}) for piece in page.passages)
        state = replace(state, results=state.results | {key: page.result}, evidence=(*state.evidence, *pieces))
        state = _in_page(state, key, opened_at=page.opened_at or state.page(key).opened_at)
    return replace(state, sections=state.sections | {event.action: event})


def _listed(state: State, merged: ev.Merged) -> Listed:
    this = state.round
    position, rank = merged.hits[merged.shown]
    result = this.found[this.searches[position].action].results[rank]
    if merged.as_before:
        before = state.results[result.key].model_dump(include={"id", "url", "source", "confidential"})
        result = result.model_copy(update=before)
    found_by = tuple((this.searches[position].query, rank) for position, rank in merged.hits)
    return Listed(result=result, found_by=found_by, opened=bool(state.page(result.key).opened_at))


def _ban(state: State, event: ev.Screened | ev.Selected) -> State:
    names = {name: flag for flag in event.flagged for name in (flag.key, flag.address)}
    kept = tuple(piece for piece in state.evidence if piece.id not in event.evicted)
    return replace(state, banned=names | state.banned, evidence=kept)


def _admit(state: State, event: ev.ReadingEnded) -> State:
    this, pieces = state.round, {piece.id: piece for piece in state.evidence}
    assert this.selected
    for new in event.admitted:
        key = this.selected.keys[new.result]
        listed, result = this.listed[key], this.listed[key].result
        snippet = Scored.of(result.matches[0], new.score)
        passage = snippet if new.passage is None else this.read[key].passages[new.passage]
        pieces[new.id] = Evidence(
            **passage.model_dump() | new.model_dump(include={"id", "score", "relevance", "confidential", "vetted"}),
            key=key,
            url=result.url,
            title=this.read[key].title if new.page_title else result.title,
            round=this.index,
            query=listed.found_by[0][0],
            read=new.passage is not None,
            date=result.date or (this.read[key].date if key in this.read else None),
            edition=this.read[key].edition if key in this.read else Edition(),
        )
    withheld = (flag for key in this.selected.keys if key in this.read for flag in this.read[key].flagged)
    dropped = tuple(dict.fromkeys((*state.dropped, *withheld)))
    return replace(state, evidence=tuple(pieces[name] for name in event.order or ()), dropped=dropped)


def _judged(state: State, event: ev.Assessed) -> State:
    """Drop what the judge flagged, mark what it vetted, and follow its order."""
    verdict, flags, kept = event.verdict, [], []
    for piece in state.evidence:
        if piece.id in verdict.flagged:
            reason = taken_for_injection(event.by, verdict.flagged[piece.id])
            flags.append(
                ev.Flag(**piece.model_dump(include={"key", "url", "where", "text"}), by=event.by, reason=reason)
            )
        else:
            kept.append(piece.model_copy(update={"vetted": True}) if piece.id in verdict.vetted else piece)
    place = {name: position for position, name in enumerate(verdict.order)}
    kept.sort(key=lambda piece: place.get(piece.id, len(verdict.order)))
    return replace(state, evidence=tuple(kept), dropped=(*state.dropped, *flags))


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
        case "outline":
            return replace(state, outlined=event)
        case "section":
            return replace(state, sections=state.sections | {event.action: event})
    return state


def _forget_failure(state: State) -> State:
    match state.paused_in:
        case "search":
            return _in_round(state, search_failures={})
        case "rank" | "decide":
            return _in_round(state, judge_failures=state.round.judge_failures[:-1])
        case "plan":
            return _in_round(state, proposal_failures=state.round.proposal_failures[:-1])
        case "sections":
            ended = (each for each in state.sections.values() if isinstance(each, ev.SectionEnded))
            return replace(state, sections={each.action: each for each in ended if each.result.status != "paused"})
    return replace(state, drafts=state.drafts[:-1])


def _spend(state: State, why: str, *, time: bool) -> State:
    return replace(state, spent=state.spent or why, out_of_time=state.out_of_time or time)


def _in_round(state: State, **changes: Any) -> State:
    return replace(state, rounds=(*state.rounds[:-1], replace(state.round, **changes)))


def _in_page(state: State, key: str, **changes: Any) -> State:
    return replace(state, pages=state.pages | {key: replace(state.page(key), **changes)})
