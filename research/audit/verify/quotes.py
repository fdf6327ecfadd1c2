"""Does each quote stand in a passage of the source that it is credited to?"""

from collections.abc import Iterator

from orchestrator.model import events as ev
from orchestrator.model.result import RunResult
from orchestrator.model.state import State
from orchestrator.model.values import Draft
from research.audit.citing import cited, span
from research.audit.verify.problem import shown


def check(state: State, event: ev.Event) -> Iterator[str]:
    """`state` is as it was before the event."""
    match event:
        case ev.Written():
            passages = {piece.id: piece.text for piece in state.evidence}
            for quote in (quote for claim in event.draft.claims for quote in claim.quotes):
                if not span(quote.text, passages.get(quote.evidence, "")):
                    yield f"the quote {shown(quote.text)} is not in the passage that it names"
        case ev.Finished() if state.divided:
            yield from _citations(state, event.result)
        case ev.Finished():
            yield from _citations(state, event.result)
            yield from _same_as_draft(state, event.result)
            yield from _sources(state, event.result)
        case ev.Paused() if event.result.claims or event.result.short_answer or event.result.status != "paused":
            yield "a pause holds an answer, which no writer gave"
        case ev.Rechecked() if state.result:
            given = {(c.source, c.quote) for claim in state.result.all_claims for c in claim.citations}
            if given != {(found.source, found.quote) for found in event.quotes}:
                yield "the quotes that were rechecked are not those of the answer"


def _citations(state: State, result: RunResult) -> Iterator[str]:
    for number, claim in enumerate(result.all_claims, 1):
        if not claim.citations:
            yield f"claim {number} has no quote"
        for item in cited(state, result, claim):
            quote, source = shown(item.citation.quote), item.citation.source
            if not item.passage:
                yield f"the quote {quote} is in no passage of source [{source}]"
            elif item.passage.where != item.citation.where:
                yield f"the quote {quote} does not stand under {shown(item.citation.where)}"
            elif item.citation.kinds not in item.passage.kinds:
                yield f"the quote {quote} is not the code, list or table that it is said to be"
            elif item.citation.screening == "jev+local" and not any(
                piece.vetted and item.citation.quote in piece.text for piece in state.evidence
            ):
                yield f"the quote {quote} is said to be screened by Jev, and was not"


def _same_as_draft(state: State, result: RunResult) -> Iterator[str]:
    last = state.drafts[-1] if state.drafts else None
    draft = last.draft if isinstance(last, ev.Written) else Draft()
    if state.evidence and not isinstance(last, ev.Written):
        yield "there was evidence, but the writer's events are missing"
    if len(result.claims) != len(draft.claims):
        yield f"the answer's claims number {len(result.claims)}, and the writer's {len(draft.claims)}"
    for number, (claim, written) in enumerate(zip(result.claims, draft.claims, strict=False), 1):
        if (claim.text, claim.kind) != (written.text, written.kind):
            yield f"claim {number}, {shown(claim.text)} ({claim.kind}), is not as the writer wrote it"
        if [citation.quote for citation in claim.citations] != [quote.text for quote in written.quotes]:
            yield f"the quotes of claim {number} are not those that the writer gave"
    if result.short_answer != (draft.short_answer if draft.claims else None):
        yield f"the short answer is {shown(result.short_answer)}, but the writer gave {shown(draft.short_answer)}"
    for gap in draft.gaps:
        if gap not in result.gaps:
            yield f"the writer's gap {shown(gap)} was left out"
    numbers = {(source.id, source.url): source.n for source in result.sources}
    source_of = {piece.id: numbers.get((state.results[piece.key].id, piece.url)) for piece in state.evidence}
    due = [(found.text, list(dict.fromkeys(source_of[name] for name in found.evidence))) for found in draft.conflicts]
    if [(conflict.text, conflict.sources) for conflict in result.conflicts] != due:
        yield "the conflicts are not those that were found in the writer's draft"


def _sources(state: State, result: RunResult) -> Iterator[str]:
    known = {
        (state.results[p.key].id, p.url, p.title, p.date, bool(state.page(p.key).opened_at)) for p in state.evidence
    }
    hits = [*state.results.values(), *state.found]
    authors, dois = {(), *(hit.authors for hit in hits)}, {None, *(hit.doi for hit in hits)}
    retracted = {hit.id for hit in state.results.values() if hit.retracted}
    for source in result.sources:
        same = tuple(source.authors) in authors and source.doi in dois and source.retracted >= (source.id in retracted)
        if not same or (source.id, source.url, source.title, source.date, source.read) not in known:
            yield f"source [{source.n}] is not as the run found it"
