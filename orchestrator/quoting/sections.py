"""From the results of its sections to the result of the whole. It only chooses among claims, and writes none."""

from collections.abc import Iterator, Mapping, Sequence

from orchestrator.model import events as ev
from orchestrator.model.family import Quoted, Topic
from orchestrator.model.result import Claim, Conflict, ReportSection, RunResult, RunUsage, Source
from orchestrator.model.state import State
from orchestrator.model.values import Status, StopReason
from orchestrator.quoting import run_result
from orchestrator.quoting.gaps import WHY_STOPPED, troubles
from orchestrator.quoting.summary import is_quote, summary
from orchestrator.text.languages import language_of
from orchestrator.text.phrases import is_question
from orchestrator.text.terms import stems, terms
from orchestrator.text.wording import under_heading

_NOTHING = "Nothing was found."
_SAID_BY_THE_NOTE = (
    *WHY_STOPPED.values(),
    "Nothing that was read answers the question.",
    "No evidence was found.",
)


def section_ended(action: str, child: State) -> ev.SectionEnded:
    """All that the parent needs to show, verify and recheck the section without its run."""
    assert child.result
    quotes = [citation.quote for claim in child.result.claims for citation in claim.citations]
    holders = [piece for piece in child.evidence if any(quote in piece.text for quote in quotes)]
    quoted = (
        Quoted(
            result=child.results[key].model_copy(update={"passages": (), "headings": ()}),
            opened_at=child.page(key).opened_at,
            passages=tuple(piece for piece in holders if piece.key == key),
        )
        for key in dict.fromkeys(piece.key for piece in holders)
    )
    this = child.round
    failures = (*this.search_failures.values(), *this.judge_failures, *this.proposal_failures, *child.drafts[-1:])
    rejected = any(isinstance(failure, ev.Failed) and failure.cause == "key" for failure in failures)
    paused = child.result.status == "paused"
    return ev.SectionEnded(action=action, result=child.result, quoted=tuple(quoted), needs_user=paused and rejected)


def must_pause(state: State) -> bool:
    """One section's failure leaves the rest standing. A rejected key, or a failure of all, is for the user to mend."""
    ended = list(state.sections.values())
    failed = [each for each in ended if isinstance(each, ev.Failed) or each.result.status == "paused"]
    return bool(ended) and (failed == ended or any(isinstance(e, ev.SectionEnded) and e.needs_user for e in failed))


def status_of(sections: Sequence[ReportSection]) -> Status:
    if not any(section.claims for section in sections):
        return "no_evidence"
    return "answered" if all(section.status == "answered" for section in sections) else "thin"


def usage_of(state: State) -> RunUsage:
    spent = [each.result.usage for each in state.sections.values() if isinstance(each, ev.SectionEnded)]
    tokens, usd = sum(usage.tokens for usage in spent), sum(usage.usd for usage in spent)
    return RunUsage(
        seconds=round(state.seconds, 2), tokens=state.usage.tokens + tokens, usd=round(state.usage.usd + usd, 8)
    )


def short_answer_of(sections: Sequence[ReportSection]) -> str | None:
    """Only when every part has one."""
    if not sections or not all(section.short_answer and section.status == "answered" for section in sections):
        return None
    one_aspect = len({section.aspect for section in sections}) == 1
    labels = [f"{s.subject if one_aspect else s.heading}: " if s.subject else "" for s in sections]
    return "; ".join(f"{label}{section.short_answer}" for label, section in zip(labels, sections, strict=True))


def paused(state: State) -> RunResult:
    causes = dict.fromkeys(filter(None, (_failure(each) for each in state.ended_sections())))
    message = f"Paused: {'; '.join(causes)}. Continue with: research resume {state.frozen.run_id}"
    whole = finished(state)
    waiting = [section.model_copy(update={"claims": [], "short_answer": None}) for section in whole.sections]
    nothing: dict[str, object] = {"claims": [], "sources": [], "conflicts": [], "short_answer": None}
    pause = {"status": "paused", "stop_reason": "service_failed", "sections": waiting, "gaps": [message]}
    return whole.model_copy(update=nothing | pause)


def finished(state: State) -> RunResult:
    assert state.divided
    ended, is_report = state.ended_sections(), state.frozen.report
    results = [each.result for each in ended if isinstance(each, ev.SectionEnded)]
    references, sections, conflicts = _References(), list[ReportSection](), list[Conflict]()
    repeats = _repeats(state)
    for topic, run_id, each in zip(state.divided.topics, state.divided.run_ids, ended, strict=True):
        sections.append(_section(topic, run_id, each, repeats.get(run_id, {}), references))
        if isinstance(each, ev.SectionEnded):
            for found in each.result.conflicts:
                numbers = [references.number(each.result, n) for n in found.sources]
                conflicts.append(Conflict(text=found.text, sources=numbers))
    unanswered = [under_heading(section.heading, section.note) for section in sections if section.status != "answered"]
    screenings = [past.decided.screening for past in state.rounds if past.decided] + [r.screening for r in results]
    return RunResult(
        run_id=state.frozen.run_id,
        question=state.settings.question,
        status=status_of(sections),
        stop_reason="budget" if state.spent and not ended else _stop_reason(ended),
        rounds=state.rounds_used + max((result.rounds for result in results), default=0),
        judge=state.frozen.judge,
        screening=run_result.weakest(screenings),
        short_answer=None if is_report else short_answer_of(sections),
        claims=list(summary(state.question, sections, references.sources))
        if is_report
        else [claim for each in sections for claim in each.claims],
        sources=references.sources,
        gaps=list(dict.fromkeys([*unanswered, *_gaps(state)])),
        usage=usage_of(state),
        conflicts=[found for n, found in enumerate(conflicts) if found not in conflicts[:n]],
        sections=sections,
        is_report=is_report,
        **run_result.descent(state),
    )


class _References:
    """One list for all sections, numbered in the order of first use."""

    def __init__(self) -> None:
        self.sources: list[Source] = []

    def number(self, result: RunResult, n: int) -> int:
        source = next(source for source in result.sources if source.n == n)
        known = next((each for each in self.sources if _same(each, source)), None)
        if not known:
            self.sources.append(known := source.model_copy(update={"n": len(self.sources) + 1}))
        return known.n

    def renumbered(self, result: RunResult, claim: Claim) -> Claim:
        citations = [each.model_copy(update={"source": self.number(result, each.source)}) for each in claim.citations]
        return claim.model_copy(update={"citations": citations})


def _same(one: Source, other: Source) -> bool:
    one_work = (one.id, one.url) == (other.id, other.url) or (one.doi is not None and one.doi == other.doi)
    return one_work and one.retracted >= other.retracted  # a warning is never merged away


def _section(
    topic: Topic,
    run_id: str,
    ended: ev.SectionEnded | ev.Failed,
    repeats: Mapping[int, str],
    references: _References,
) -> ReportSection:
    named = {"run_id": run_id, **topic.model_dump(include={"heading", "subject", "aspect"})}
    if isinstance(ended, ev.Failed) or ended.result.status == "paused":
        return ReportSection(**named, status="paused", claims=[], note=f"It failed: {_failure(ended)}.")
    result = ended.result
    own = [claim for position, claim in enumerate(result.claims) if position not in repeats]
    if result.status == "thin" and is_question(topic.question) and not result.conflicts and all(map(is_quote, own)):
        own = [claim for claim in own if _bears_on(topic, claim)][:1]  # of passages that may not answer, one will do
    claims = [references.renumbered(result, claim) for claim in own]
    see = f"See “{repeats[0]}”." if 0 in repeats else ""
    notes = {"thin": "No sure answer was found.", "no_evidence": _NOTHING}
    spent = "The budget was spent." if result.stop_reason == "budget" else ""
    note = " ".join(filter(None, (notes.get(result.status, ""), spent, see)))
    return ReportSection(**named, status=result.status, claims=claims, note=note, short_answer=result.short_answer)


def _bears_on(topic: Topic, claim: Claim) -> bool:
    """By a word of the section's own, as the report's topic is everywhere. Across languages, words show nothing."""
    asked, held = terms(topic.heading), stems(f"{claim.citations[0].where} {claim.text}")
    return not asked or not held.isdisjoint(asked) or language_of(topic.question) not in (language_of(claim.text), None)


def _repeats(state: State) -> dict[str, dict[int, str]]:
    """By section: the positions of the claims that another makes, each with the heading of that one.

    A claim stays where it answers best. In a comparison, one row of a table may rightly answer for two subjects.
    """
    assert state.divided
    offers = [
        (ended.result.status != "answered", position, claim, ended.result.run_id, topic.heading)
        for topic, ended in zip(state.divided.topics, state.ended_sections(), strict=True)
        if isinstance(ended, ev.SectionEnded) and not topic.subject
        for position, claim in enumerate(ended.result.claims)
    ]
    kept: list[tuple[Claim, str]] = []
    repeats: dict[str, dict[int, str]] = {}
    for _, position, claim, run_id, heading in sorted(offers, key=lambda offer: offer[:2]):
        if first := next((where for other, where in kept if where != heading and _says_again(claim, other)), None):
            repeats.setdefault(run_id, {})[position] = first
        else:
            kept.append((claim, heading))
    return repeats


def _says_again(claim: Claim, earlier: Claim) -> bool:
    """In the same words, or with no new word from the same quotes."""
    same_quotes = [each.quote for each in claim.citations] == [each.quote for each in earlier.citations]
    return claim.text.strip("… ") in earlier.text or (same_quotes and stems(earlier.text).issuperset(terms(claim.text)))


def _failure(ended: ev.SectionEnded | ev.Failed) -> str:
    if isinstance(ended, ev.Failed):
        return ended.message.rstrip(".")
    said = ended.result.gaps[0] if ended.result.status == "paused" else ""
    return said.removeprefix("Paused: ").rpartition(". Continue with")[0]


def _stop_reason(ended: Sequence[ev.SectionEnded | ev.Failed]) -> StopReason:
    """That of the first section which fell short."""
    reasons: list[StopReason] = ["service_failed" if isinstance(e, ev.Failed) else e.result.stop_reason for e in ended]
    return next((reason for reason in reasons if reason != "sufficient"), "sufficient" if ended else "no_progress")


def _gaps(state: State) -> Iterator[str]:
    """What several sections have to say alike is said once, and the rest under its section's name."""
    assert state.divided
    if state.spent:
        yield f"The run stopped early: {state.spent}."
    elif not state.divided.topics:
        yield "Nothing that was found is about this topic."
    if state.divided.by == "headings" and state.frozen.writer != "extractive" and state.outlined:
        why = state.outlined.message.rstrip(".") if isinstance(state.outlined, ev.Failed) else "it named no section"
        yield f"The writer gave no plan ({why}), so the sections follow the headings of what was found."
    spots = [spot for topic in state.divided.topics for spot in topic.spots]
    if state.frozen.writer == "extractive" and spots:
        yield "The sections are excerpts. Read on in the source before you follow any steps."
    if spots and not any(spot.all_on_topic for spot in spots):
        yield "No heading in the sources names this topic, so the sections may only touch on it. An outline would help."
    if state.divided.left_out:
        yield f"The sources also have: {'; '.join(state.divided.left_out)}. A higher max_sections takes these in."
    yield from (own := list(troubles(state)))
    told: dict[str, list[str]] = {}
    for topic, ended in zip(state.divided.topics, state.ended_sections(), strict=True):
        if isinstance(ended, ev.SectionEnded):
            for gap in ended.result.gaps[ended.result.status == "paused" :]:
                told.setdefault(gap, []).append(topic.heading)
    for gap, headings in told.items():
        if gap not in _SAID_BY_THE_NOTE and gap not in own:
            yield gap if len(headings) > 1 or f"“{headings[0][:70]}" in gap else under_heading(headings[0], gap)
