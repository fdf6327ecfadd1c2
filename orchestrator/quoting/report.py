"""From the state to the result. Titles and links come from what was stored, never from a writer."""

from collections.abc import Iterable, Iterator, Sized
from itertools import islice
from typing import Any

from orchestrator.errors import OVER_CAP
from orchestrator.model.events import Failed, Written
from orchestrator.model.result import Citation, Claim, Conflict, RunResult, RunUsage
from orchestrator.model.state import State
from orchestrator.model.values import Draft, Evidence, Result, Screening, Status, StopReason
from orchestrator.quoting.quotes import locate
from orchestrator.quoting.sources import cautions, numbered, retractions
from orchestrator.text.urls import anchored, host_of

WHY_STOPPED: dict[StopReason, str] = {
    "max_rounds": "Nothing that was read clearly answers the question, and no rounds were left.",
    "reading_failed": "Nothing that was read clearly answers the question, and pages would not open.",
    "no_progress": "Nothing that was read clearly answers the question, and more searching found nothing new.",
}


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
        gaps += _why_extractive(state)
    return _result(
        state, status, reason, draft, [*gaps, *_handed_on(state), *_failed_searches(state), *_other_gaps(state)]
    )


def _why_extractive(state: State) -> Iterator[str]:
    who, refused = "model" if state.settings.model else "writer", state.drafts[-2:-1]
    abstained = [last.draft for last in refused if isinstance(last, Written) and not last.draft.dropped_claims]
    if abstained and state.stop_reason != "sufficient":
        yield f"The {who} gave no answer either, so the extractive answer stands in."
    else:
        why = state.spent or problem_with(refused[0])
        yield f"The {who}'s answer could not be used ({why}), so the extractive answer stands in."
    yield from (gap for draft in abstained for gap in draft.gaps)


def status_of(state: State, claims: Sized) -> Status:
    last = state.drafts[-1] if state.drafts else None
    stated = isinstance(last, Written) and not (last.draft.only_inferred or last.draft.retracted)
    enough = state.stop_reason == "sufficient" and (state.rules.enough_outlasts_budget or not state.spent)
    return "no_evidence" if not claims else "answered" if enough and stated and not _lacks_a_verdict(state) else "thin"


def _lacks_a_verdict(state: State) -> bool:
    last = state.drafts[-1]
    return state.round.verdicts[-1].verdict.left_open and not (isinstance(last, Written) and last.draft.short_answer)


def paused(state: State, failures: Iterable[Failed]) -> RunResult:
    causes = "; ".join(dict.fromkeys(_cause(failure) for failure in failures))
    resume = f"research resume {state.frozen.run_id}"
    command = (
        "the same research batch or research grid command, and a higher --max-usd" if OVER_CAP in causes else resume
    )
    message = f"Paused: {causes}. Continue with: {command}"
    return _result(state, "paused", "service_failed", Draft(), [message, *_other_gaps(state)])


def problem_with(draft: Written | Failed) -> str:
    if isinstance(draft, Failed):
        return draft.message
    if draft.draft.rejected_quotes:
        return "no claim had a quote that stands in the passage it names"
    if draft.draft.dropped_claims:
        return "what it claimed does not follow from the passages that it cited"
    return "it made no claim that it backed with a quote"


def _cause(failure: Failed) -> str:
    message = failure.message.rstrip(".")
    return message if message.lower().startswith(failure.by.split()[0]) else f"{failure.by}: {message}"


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
        gaps=list(dict.fromkeys([*gaps, *islice(_read_in_part(state, draft, gaps), 3)])),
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


def troubles(state: State) -> Iterator[str]:
    """What could not be searched or opened, or was withheld."""
    yield from _failed_searches(state)
    yield from _other_gaps(state)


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


def _handed_on(state: State) -> Iterator[str]:
    for last in state.round.verdicts[-1:] if state.evidence else ():
        if other := last.verdict.stood_in:
            if last.by == "local" and state.settings.embedder != "multilingual":
                yield (
                    f"The {other} judge decided, as the local judge reads only English. "
                    "`embedder: multilingual` would do better."
                )
            else:
                yield f"The {other} judge decided in place of the {last.by} judge."


def _failed_searches(state: State) -> Iterator[str]:
    for past in state.rounds:
        for search in past.searches:
            if failure := past.search_failures.get(search.action):
                yield f"Could not search {failure.by}: {failure.message.rstrip('.')}."


def _other_gaps(state: State) -> Iterator[str]:
    yield from state.frozen.notes
    for past in state.rounds:
        yield from (
            past.found[s.action].note for s in past.searches if s.action in past.found and past.found[s.action].note
        )
        if past.decided and past.judge_failures and past.judge_failures[0].cause not in ("budget", "time"):
            yield (
                f"In round {past.index} the judge did not answer ({_cause(past.judge_failures[0])}). "
                f"The {past.decided.decided_by} judge decided, and only the local screen ran."
            )
        for failure in past.proposal_failures[:1] if past.proposed or past is not state.round else ():
            yield f"The {failure.by} could not propose searches: {failure.message.rstrip('.')}."
    for key, result in sorted(state.results.items()):
        page = state.page(key)
        if not page.opened_at and (page.failures or page.interruptions >= state.rules.starts):
            reason = page.failures[-1].reason.rstrip(".") if page.failures else "interrupted three times"
            kept = " Only its search snippet was used." if any(piece.key == key for piece in state.evidence) else ""
            yield f"Could not open {_name(result)}: {reason}.{kept}"
    for flag in state.banned.values():
        # The address of a flagged result may itself be the attack, so only its host is shown.
        yield f"Withheld a result from {host_of(flag.url) or flag.url.rpartition('/')[2]}: {flag.reason}."
    for reason in dict.fromkeys(flag.reason for flag in state.dropped):
        names = dict.fromkeys(_name(state.results[flag.key]) for flag in state.dropped if flag.reason == reason)
        yield f"Withheld a passage of {', of '.join(names)}: {reason}."
    trusted = {(key, why) for past in state.rounds for key, page in past.read.items() for why in page.kept_on_trust}
    for key, reason in sorted(trusted):
        yield f"Kept a passage of {_name(state.results[key])}, as its source is trusted, though it {reason}."


def _read_in_part(state: State, draft: Draft, said: list[str]) -> Iterator[str]:
    """Of the documents that the answer rests on, or of those that were opened if there is none."""
    cited = {quote.evidence for claim in draft.claims for quote in claim.quotes}
    keys = {piece.key for piece in state.evidence if piece.id in cited}
    for key, page in {key: page for past in state.rounds for key, page in past.read.items()}.items():
        notes = [note for note in page.notes if not any(note in gap for gap in said)]
        if notes and (key in keys or not keys):
            yield f"Read {_name(state.results[key])} in part: {'. Also, '.join(notes[:3])}."


def _name(result: Result) -> str:
    return result.url if host_of(result.url) else result.id
