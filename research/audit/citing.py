"""From a citation back to the passage that it quotes."""

from dataclasses import dataclass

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


def cited(state: State, result: RunResult, claim: Claim) -> list[Cited]:
    sources, found = {source.n: source for source in result.sources}, []
    for citation in claim.citations:
        source = sources.get(citation.source)
        own = (p for p in state.evidence if source and _is_from(state, p, source))
        likeliest = sorted(own, key=lambda piece: (piece.where != citation.where, not piece.read))
        found.append(Cited(citation, source, next((p for p in likeliest if span(citation.quote, p.text)), None)))
    return found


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
