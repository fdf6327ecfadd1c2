"""The sentences of a result's `gaps`: what went wrong in a run, or was left out."""

from collections.abc import Iterator

from orchestrator.model.events import Failed, Written
from orchestrator.model.state import State
from orchestrator.model.values import Draft, Result, StopReason
from orchestrator.text.urls import host_of

WHY_STOPPED: dict[StopReason, str] = {
    "max_rounds": "Nothing that was read clearly answers the question, and no rounds were left.",
    "reading_failed": "Nothing that was read clearly answers the question, and pages would not open.",
    "no_progress": "Nothing that was read clearly answers the question, and more searching found nothing new.",
}


def why_extractive(state: State) -> Iterator[str]:
    who, refused = "model" if state.settings.model else "writer", state.drafts[-2:-1]
    abstained = [last.draft for last in refused if isinstance(last, Written) and not last.draft.dropped_claims]
    if abstained and state.stop_reason != "sufficient":
        yield f"The {who} gave no answer either, so the extractive answer stands in."
    else:
        why = state.spent or problem_with(refused[0])
        yield f"The {who}'s answer could not be used ({why}), so the extractive answer stands in."
    yield from (gap for draft in abstained for gap in draft.gaps)


def problem_with(draft: Written | Failed) -> str:
    if isinstance(draft, Failed):
        return draft.message
    if draft.draft.rejected_quotes:
        return "no claim had a quote that stands in the passage it names"
    if draft.draft.dropped_claims:
        return "what it claimed does not follow from the passages that it cited"
    return "it made no claim that it backed with a quote"


def describe(failure: Failed) -> str:
    message = failure.message.rstrip(".")
    return message if message.lower().startswith(failure.by.split()[0]) else f"{failure.by}: {message}"


def troubles(state: State) -> Iterator[str]:
    """What could not be searched or opened, or was withheld."""
    yield from _failed_searches(state)
    yield from other_gaps(state)


def handed_on(state: State) -> Iterator[str]:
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


def other_gaps(state: State) -> Iterator[str]:
    yield from state.frozen.notes
    for past in state.rounds:
        yield from (
            past.found[s.action].note for s in past.searches if s.action in past.found and past.found[s.action].note
        )
        if past.decided and past.judge_failures and past.judge_failures[0].cause not in ("budget", "time"):
            yield (
                f"In round {past.index} the judge did not answer ({describe(past.judge_failures[0])}). "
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


def read_in_part(state: State, draft: Draft, said: list[str]) -> Iterator[str]:
    """Of the documents that the answer rests on, or of those that were opened if there is none."""
    cited = {quote.evidence for claim in draft.claims for quote in claim.quotes}
    keys = {piece.key for piece in state.evidence if piece.id in cited}
    for key, page in {key: page for past in state.rounds for key, page in past.read.items()}.items():
        notes = [note for note in page.notes if not any(note in gap for gap in said)]
        if notes and (key in keys or not keys):
            yield f"Read {_name(state.results[key])} in part: {'. Also, '.join(notes[:3])}."


def _name(result: Result) -> str:
    return result.url if host_of(result.url) else result.id
