"""Does each decision follow from the scores recorded before it, and did the run do as it decided?"""

from collections.abc import Iterator, Mapping

from orchestrator.model import events as ev
from orchestrator.model.result import RunResult
from orchestrator.model.rules import decide
from orchestrator.model.state import State
from orchestrator.quoting.run_result import confidence, status_of
from research.audit.verify.problem import shown


def check(state: State, event: ev.Event) -> Iterator[str]:
    """`state` is as it was before the event."""
    match event:
        case ev.Selected():
            yield from _selection(state, event)
        case ev.ReadingEnded() if state.round.selected:
            if event.failed != (bool(state.round.selected.keys) and not state.round.read):
                yield f"it says that reading {'failed' if event.failed else 'went well'}, which the reads do not show"
        case ev.Decided():
            yield from _decision(state, event)
        case ev.RoundStarted() if state.rounds and (decided := state.round.decided):
            if decided.followed not in ("search_more", "propose_queries"):
                yield f"round {event.round} began, though the decision before it was {decided.followed}"
            elif decided.next_query and decided.next_query not in event.queries:
                yield f"round {event.round} did not run the query that was picked, {shown(decided.next_query.text)}"
        case ev.Stopped():
            yield from _stop(state, event)
        case ev.Finished() if not state.divided:
            yield from _ending(state, event.result)
        case ev.Ranked() | ev.Assessed() | ev.Proposed() | ev.Written() | ev.Outlined():
            if event.by != (asked := state.in_flight[event.action].by):
                yield f"it is credited to {event.by}, but {shown(asked)} was asked"


def _selection(state: State, event: ev.Selected) -> Iterator[str]:
    this = state.round
    scores = this.ranked.ranking.scores if this.ranked else {}
    for number, key in enumerate(event.keys, 1):
        if not this.ranked and state.traits[this.listed[key].result.source].ranked:
            yield f"result {number} was selected, but the round's ranking is missing"
        elif key in scores and state.rules.is_injection(scores[key]):
            yield f"result {number} was selected, though its injection score is {scores[key].injection}"
        elif (
            key in scores and this.ranked and this.ranked.by == "jev" and scores[key].relevance < state.rules.threshold
        ):
            yield f"result {number} was selected, though Jev gave it a relevance of {scores[key].relevance}"
    if any(
        state.rules.is_injection(scores[key])
        for key in this.listed.keys() & scores.keys() - {f.key for f in event.flagged}
    ):
        yield "a result was scored as an injection, and is not flagged"


def _decision(state: State, event: ev.Decided) -> Iterator[str]:
    this = state.round
    if not this.verdicts:
        yield f"round {this.index} was decided with no verdict: the judge's events are missing"
        return
    by, verdict = this.verdicts[-1].by, this.verdicts[-1].verdict
    picked = None if verdict.next_query is None else this.offered[verdict.next_query]
    followed = decide(
        status="ok",
        sufficient=state.rules.is_enough(verdict.sufficiency) and bool(state.evidence),
        round_index=this.index,
        max_rounds=state.settings.max_rounds,
        reading_failed=state.reading_failed,
        picked=picked is not None,
    )
    own = by == state.frozen.judge
    due = {
        "round": this.index,
        "decision": followed if own else "unknown",
        "followed": followed,
        "decided_by": verdict.stood_in or by,
        "sufficiency": verdict.sufficiency or 0.0,
        "reading_failed": state.reading_failed,
        "next_query": picked.text if picked and followed == "search_more" else None,
    }
    recorded = event.model_dump() | {"next_query": event.next_query and event.next_query.text}
    if wrong := _differences(recorded, due):
        yield f"the decision of round {this.index} was altered: {wrong}"
    if (event.status == "ok") != own or (event.screening == "jev+local" and by != "jev"):
        yield f"the decision of round {this.index} claims a status or screening that {by}'s verdict cannot give"


def _stop(state: State, event: ev.Stopped) -> Iterator[str]:
    followed = state.round.decided.followed if state.round.decided else None
    grounds = {
        "sufficient": followed == "answer",
        "max_rounds": followed == "answer_from_what_we_have" and state.round.index >= state.settings.max_rounds,
        "reading_failed": followed == "answer_from_what_we_have" and state.reading_failed,
        "no_progress": followed in ("search_more", "propose_queries"),
        "budget": bool(state.spent) or followed in ("search_more", "propose_queries"),
    }
    if not grounds.get(event.reason):
        yield f"the run stopped as {event.reason}, but its last decision was {followed}"


def _ending(state: State, result: RunResult) -> Iterator[str]:
    reason = "budget" if state.spent else state.stop_reason
    due = {
        "run_id": state.frozen.run_id,
        "question": state.settings.question,
        "status": status_of(state, result.claims),
        "stop_reason": reason,
        "rounds": state.rounds_used,
        "judge": state.round.decided and state.round.decided.decided_by,
        "confidence": confidence(state) if result.claims and state.drafts else None,
        "tokens": state.usage.tokens,
        "usd": round(state.usage.usd, 8),
    }
    if wrong := _differences(result.model_dump() | result.usage.model_dump(), due):
        yield f"the result was altered: {wrong}"
    if result.screening == "jev+local" and any(r.decided and r.decided.screening == "local-only" for r in state.rounds):
        yield "the result says that Jev screened every round, which the decisions do not"


def _differences(recorded: Mapping[str, object], due: Mapping[str, object]) -> str:
    return "; ".join(
        f"{name} is {shown(recorded[name])} where the record before it gives {shown(value)}"
        for name, value in due.items()
        if recorded[name] != value
    )
