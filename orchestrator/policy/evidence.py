"""Which passages join the evidence, which leave it, and their order."""

from collections.abc import Container

from orchestrator.model.events import Admitted, ReadingEnded
from orchestrator.model.state import State
from orchestrator.text.urls import canonical

UNRANKED = 0.5
"""The relevance of a result that no judge scored."""


def reading_ended(state: State) -> ReadingEnded:
    """Admit the round's passages in the order of selection, so that it does not matter which page opened first."""
    this = state.round
    assert this.selected
    ranking = this.ranked.ranking if this.ranked else None
    snippets = tuple(key for key in this.selected.keys if key not in this.read and _snippet_stands_in(state, key))
    have = {(state.page(piece.key).opened_at or piece.key, piece.text) for piece in state.evidence}
    admitted = []
    for position, key in enumerate(this.selected.keys):
        result, page = this.listed[key].result, this.read.get(key)
        score = ranking.scores.get(key) if ranking else None
        relevance = score.relevance if score else UNRANKED
        seen_whole = bool(ranking and score and score.injection is not None and key not in ranking.clipped)
        offers = [(p.text, p.score) for p in page.passages] if page else [(result.snippet, relevance / 2)]
        if (not page and key not in snippets) or is_barred(state, key, result.url, state.banned):
            continue
        for number, (text, worth) in enumerate(offers):
            if (identity := (state.page(key).opened_at or key, text)) not in have:
                have.add(identity)
                piece = Admitted(
                    id=f"e{this.index}.{position + 1}.{number + 1}",
                    result=position,
                    passage=number if page else None,
                    page_title=bool(page and page.title and not result.snippet),
                    score=worth,
                    relevance=relevance,
                    confidential=result.confidential,
                    vetted=seen_whole and text == result.snippet,
                )
                admitted.append(piece)
    gone = evicted(state, state.banned)
    worth_of = {p.id: p.score + p.relevance for p in state.evidence if p.id not in gone}
    worth_of |= {p.id: p.score + p.relevance for p in admitted}
    return ReadingEnded(
        round=this.index,
        failed=bool(this.selected.keys) and not this.read,
        snippets=snippets,
        admitted=tuple(admitted),
        order=tuple(sorted(worth_of, key=lambda name: -worth_of[name])),
    )


def _snippet_stands_in(state: State, key: str) -> bool:
    listed = state.round.listed[key]
    allowed = all(failure.keep_snippet for failure in state.page(key).failures)
    return bool(listed.result.snippet) and not listed.opened and allowed


def is_barred(state: State, key: str, url: str, barred: Container[str]) -> bool:
    """One flagged copy bans an address for the run, under each of its names."""
    return any(name in barred for name in (key, canonical(url), state.page(key).opened_at))


def evicted(state: State, barred: Container[str]) -> tuple[str, ...]:
    return tuple(piece.id for piece in state.evidence if is_barred(state, piece.key, piece.url, barred))
