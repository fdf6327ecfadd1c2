"""Does a report say only what its sections said, and did they share no more than its budget?"""

from collections.abc import Iterator

from orchestrator.model import events as ev
from orchestrator.model.result import Claim, RunResult
from orchestrator.model.state import State
from orchestrator.quoting.sections import short_answer_of, status_of, usage_of
from research.audit.verify.problem import Check, shown

_ROUNDING = 1e-9


def check(state: State, event: ev.Event) -> Iterator[tuple[Check, str]]:
    """`state` is as it was before the event."""
    match event:
        case ev.Divided():
            yield from (("limits", text) for text in _shares(state, event))
        case ev.SectionEnded() if event.result.run_id != state.in_flight[event.action].by:
            yield "record", "it holds the result of another run than the section's"
        case ev.Finished() if state.divided:
            yield from (("decisions", text) for text in _ending(state, event.result))
            yield from (("quotes", text) for text in _words(state, event.result))


def _shares(state: State, event: ev.Divided) -> Iterator[str]:
    for name in ("tokens", "usd"):
        limit, share = getattr(state.settings.budget, name), getattr(event.share, name)
        left = None if limit is None else max(limit - getattr(state.usage, name), 0)
        if left is not None and (share is None or share * len(event.topics) > left + _ROUNDING):
            yield f"the sections were given more than was left of budget.{name}"


def _ending(state: State, result: RunResult) -> Iterator[str]:
    assert state.divided
    statuses = [
        each.result.status if isinstance(each, ev.SectionEnded) else "paused" for each in state.ended_sections()
    ]
    headings = [topic.heading for topic in state.divided.topics]
    if [(s.heading, s.run_id, s.status) for s in result.sections] != list(
        zip(headings, state.divided.run_ids, statuses, strict=True)
    ):
        yield "the sections are not those that were planned, or not as they ended"
    usage = usage_of(state)
    due = (
        state.frozen.run_id,
        state.settings.question,
        state.frozen.report,
        status_of(result.sections),
        usage.tokens,
        usage.usd,
    )
    if (result.run_id, result.question, result.is_report, result.status, result.usage.tokens, result.usage.usd) != due:
        yield "the result was altered: its name, status or cost is not what its sections give"


def _words(state: State, result: RunResult) -> Iterator[str]:
    given = {each.result.run_id: each.result for each in state.ended_sections() if isinstance(each, ev.SectionEnded)}
    made = [claim for section in result.sections for claim in section.claims]
    for section in result.sections:
        own = given.get(section.run_id)
        for claim in section.claims:
            if not own or _said(claim) not in map(_said, own.claims):
                yield f"the claim {shown(claim.text)} is not one that its section made"
        if section.short_answer != (own and own.short_answer):
            yield f"the short answer of {shown(section.heading)} is not the one that it gave"
    for claim in result.claims:
        is_quote = [claim.text] == [citation.quote for citation in claim.citations]
        if claim not in made and not (is_quote and any(claim.text in c.quote for m in made for c in m.citations)):
            yield f"the claim {shown(claim.text)} is in no section"
    if result.short_answer != (None if result.is_report else short_answer_of(result.sections)):
        yield "the short answer is not that of the parts"
    if {c.text for c in result.conflicts} != {c.text for own in given.values() for c in own.conflicts}:
        yield "the conflicts are not those that the sections found"
    known = [source.model_dump(exclude={"n", "cited"}) for own in given.values() for source in own.sources]
    for source in result.sources:
        if source.model_dump(exclude={"n", "cited"}) not in known:
            yield f"source [{source.n}] is not as a section found it"


def _said(claim: Claim) -> object:
    return claim.text, claim.kind, [citation.quote for citation in claim.citations]
