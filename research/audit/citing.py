"""From a citation back to the passage that it quotes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from orchestrator.model.events import Written
from orchestrator.model.result import Citation, Claim, RunResult, Source
from orchestrator.model.state import State
from orchestrator.model.values import Evidence
from orchestrator.quoting.quotes import locate


@dataclass(frozen=True, slots=True)
class Cited:
    """Only in a record that was tampered with is the source or the passage missing."""

    citation: Citation
    source: Source | None
    passage: Evidence | None

    @property
    def marked(self) -> tuple[str, str, str]:
        """The passage in three: before the quote, the quote, and after it."""
        text = self.passage.text if self.passage else self.citation.quote
        start, end = span(self.citation.quote, text) or (0, len(text))
        return text[:start], text[start:end], text[end:]


def cited(state: State, result: RunResult, claim: Claim, sections: Sequence[State] = ()) -> list[Cited]:
    """The same words may stand in two passages. The writer's draft says which it meant; a report's is its sections'."""
    meant = {named for run in (state, *sections) for named in _named(run)}
    sources, found = {source.n: source for source in result.sources}, []
    for citation in claim.citations:
        source = sources.get(citation.source)
        own = (p for p in state.evidence if source and _is_from(state, p, source))
        by_any = {text for _, quote, text in meant if quote == citation.quote}
        by_this = {text for text in by_any if (claim.text, citation.quote, text) in meant}
        likeliest = sorted(
            own, key=lambda p: (p.where != citation.where, p.text not in by_this, p.text not in by_any, not p.read)
        )
        found.append(Cited(citation, source, next((p for p in likeliest if span(citation.quote, p.text)), None)))
    return found


def _named(state: State) -> Iterator[tuple[str, str, str]]:
    """Each claim of the last draft, with a quote and the passage that this names."""
    last, texts = state.drafts[-1] if state.drafts else None, {piece.id: piece.text for piece in state.evidence}
    for claim in last.draft.claims if isinstance(last, Written) else ():
        yield from ((claim.text, quote.text, texts.get(quote.evidence, "")) for quote in claim.quotes)


def _is_from(state: State, piece: Evidence, source: Source) -> bool:
    """Two sections may have found one paper at two addresses."""
    result = state.results[piece.key]
    return (piece.url, result.id) == (source.url, source.id) or bool(
        state.divided and source.doi and source.doi == result.doi
    )


def span(quote: str, passage: str) -> tuple[int, int] | None:
    """The quote check stores a quote in its passage's own characters, so nothing looser is accepted here."""
    if not quote.strip() or quote not in passage:
        return None
    return locate(quote, passage) or (passage.index(quote), passage.index(quote) + len(quote))
