"""From the state to the result. Titles and links come from what was stored, never from a writer."""

from collections.abc import Iterable, Sized
from itertools import islice
from typing import Any

from orchestrator.errors import OVER_CAP
from orchestrator.model.events import Failed, Written
from orchestrator.model.result import Citation, Claim, Conflict, RunResult, RunUsage
from orchestrator.model.state import State
from orchestrator.model.values import Draft, Evidence, Screening, Status, StopReason
from orchestrator.quoting.gaps import (
    WHY_STOPPED,
    describe,
    handed_on,
    other_gaps,
    read_in_part,
    troubles,
    why_extractive,
)
from orchestrator.quoting.quotes import locate
from orchestrator.quoting.sources import cautions, numbered, retractions
from orchestrator.text.urls import anchored


def finished(state: State) -> RunResult:
    last = state.drafts[-1] if state.drafts else None
    draft = last.draft if isinstance(last, Written) else Draft()
    assert state.stop_reason
    reason = "budget" if state.spent else state.stop_reason
    status = status_of(state, draft.claims)
    gaps = list(draft.gaps)
    if state.stop_reason == "budget":
        gaps.append(f"The run stopped early: {state.spent or 'its budget is spent'}.")
    if not draft.claims:
        gaps.append("Nothing that was read answers the question." if state.evidence else "No evidence was found.")
    elif state.stop_reason in WHY_STOPPED:
        gaps.append(WHY_STOPPED[state.stop_reason])
    elif _lacks_a_verdict(state):
        gaps.append("No verdict could be drawn from these quotes.")
    if last and last.by != state.frozen.writer and state.stop_reason != "budget":
        gaps += why_extractive(state)
    return _result(state, status, reason, draft, [*gaps, *handed_on(state), *troubles(state)])


def status_of(state: State, claims: Sized) -> Status:
    last = state.drafts[-1] if state.drafts else None
    stated = isinstance(last, Written) and not (last.draft.only_inferred or last.draft.retracted)
    enough = state.stop_reason == "sufficient" and (state.rules.enough_outlasts_budget or not state.spent)
    return "no_evidence" if not claims else "answered" if enough and stated and not _lacks_a_verdict(state) else "thin"


def _lacks_a_verdict(state: State) -> bool:
    last = state.drafts[-1]
    return state.round.verdicts[-1].verdict.left_open and not (isinstance(last, Written) and last.draft.short_answer)


def paused(state: State, failures: Iterable[Failed]) -> RunResult:
    causes = "; ".join(dict.fromkeys(describe(failure) for failure in failures))
    resume = f"research resume {state.frozen.run_id}"
    command = (
        "the same research batch or research grid command, and a higher --max-usd" if OVER_CAP in causes else resume
    )
    message = f"Paused: {causes}. Continue with: {command}"
    return _result(state, "paused", "service_failed", Draft(), [message, *other_gaps(state)])


def _result(state: State, status: Status, reason: StopReason, draft: Draft, gaps: list[str]) -> RunResult:
    pieces = {piece.id: piece for piece in state.evidence}
    disputed = (pieces[name] for found in draft.conflicts for name in found.evidence)
    sources = numbered(state, (*disputed, *state.evidence))
    keys = {pieces[quote.evidence].key for claim in draft.claims for quote in claim.quotes}
    cited = {key: source for key, source in sources.items() if key in keys}
    if status != "paused":
        gaps = [*retractions(cited), *gaps, *cautions(state, cited if status == "answered" else sources)]
    by_jev = state.frozen.judge == "jev"
    claims = [
        Claim(
            text=claim.text,
            kind=claim.kind,
            citations=[
                Citation(
                    source=sources[pieces[quote.evidence].key].n,
                    quote=quote.text,
                    where=pieces[quote.evidence].where,
                    screening="jev+local" if by_jev and pieces[quote.evidence].vetted else "local-only",
                    kinds=kinds_of(quote.text, pieces[quote.evidence]),
                    url=anchored(pieces[quote.evidence].url, pieces[quote.evidence].anchor),
                )
                for quote in claim.quotes
            ],
        )
        for claim in draft.claims
    ]
    decisions = [past.decided for past in state.rounds if past.decided]
    return RunResult(
        run_id=state.frozen.run_id,
        question=state.settings.question,
        status=status,
        stop_reason=reason,
        rounds=state.rounds_used,
        judge=decisions[-1].decided_by if decisions else state.frozen.judge,
        screening=weakest([decision.screening for decision in decisions]),
        short_answer=draft.short_answer if claims else None,
        claims=claims,
        sources=list(sources.values()),
        gaps=list(dict.fromkeys([*gaps, *islice(read_in_part(state, draft, gaps), 3)])),
        usage=RunUsage(seconds=round(state.seconds, 2), tokens=state.usage.tokens, usd=round(state.usage.usd, 8)),
        confidence=confidence(state) if claims else None,
        conflicts=[
            Conflict(text=found.text, sources=list(dict.fromkeys(sources[pieces[e].key].n for e in found.evidence)))
            for found in draft.conflicts
        ],
        **descent(state),
    )


def descent(state: State) -> dict[str, Any]:
    lineage = state.frozen.lineage
    return {"parent": lineage.parent, "read_as": lineage.read_as or None} if lineage else {}


def kinds_of(quote: str, piece: Evidence) -> str:
    start = (locate(quote, piece.text) or (0, 0))[0]
    kinds = piece.kinds[piece.text.count("\n", 0, start) :][: quote.count("\n") + 1]
    return kinds if kinds.strip("t") else ""


def confidence(state: State) -> float | None:
    """The judge's was measured on the quotes that it marks, and not for another writer or a conflict."""
    last = state.drafts[-1]
    measured = (
        isinstance(last, Written) and last.by == "extractive" and not (last.draft.conflicts or last.draft.retracted)
    )
    return state.round.verdicts[-1].verdict.confidence if measured else None


def weakest(screenings: list[Screening]) -> Screening:
    return "local-only" if "local-only" in screenings else "jev+local" if "jev+local" in screenings else "none"
