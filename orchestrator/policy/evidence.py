"""How passages join the evidence, leave it, and are put in order."""

from dataclasses import replace

from orchestrator.model.events import Flag
from orchestrator.model.state import State
from orchestrator.model.values import Evidence, Scored, Verdict
from orchestrator.text.urls import canonical

UNRANKED = 0.5
"""The relevance of a result that no judge scored."""


def gather(state: State, snippets: tuple[str, ...]) -> State:
    """Add the round's passages, in the order of selection, so that it does not matter which page opened first."""
    this = state.round
    assert this.selected
    ranking = this.ranked.ranking if this.ranked else None
    pieces, dropped = list(state.evidence), dict.fromkeys(state.dropped)
    have = {(state.page(piece.key).opened_at or piece.key, piece.text) for piece in pieces}
    for position, key in enumerate(this.selected.keys, 1):
        listed, page = this.listed[key], this.read.get(key)
        result, score = listed.result, ranking.scores.get(key) if ranking else None
        relevance = score.relevance if score else UNRANKED
        passages = page.passages if page else ()
        if key in snippets:
            passages = (Scored(text=result.snippet, where=result.where, score=relevance / 2),)
        dropped |= dict.fromkeys(page.flagged if page else ())
        seen_whole = bool(ranking and score and score.injection is not None and key not in ranking.clipped)
        for number, passage in enumerate(passages, 1):
            identity = (state.page(key).opened_at or key, passage.text)
            if identity in have:
                continue
            have.add(identity)
            piece = Evidence(
                id=f"e{this.index}.{position}.{number}",
                key=key,
                url=result.url,
                title=(page.title if page and not result.snippet else "") or result.title,
                text=passage.text,
                where=passage.where,
                score=passage.score,
                relevance=relevance,
                round=this.index,
                query=listed.found_by[0][0],
                read=page is not None,
                confidential=result.confidential,
                vetted=seen_whole and passage.text == result.snippet,
            )
            pieces.append(piece)
    pieces.sort(key=lambda piece: -(piece.score + piece.relevance))
    return _evict(replace(state, evidence=tuple(pieces), dropped=tuple(dropped)))


def ban(state: State, flags: tuple[Flag, ...]) -> State:
    """One flagged copy bans an address for the run, and takes its passages out of the evidence."""
    names = {name: flag for flag in flags for name in (flag.key, canonical(flag.url))}
    return _evict(replace(state, banned=names | state.banned)) if flags else state


def _evict(state: State) -> State:
    def allowed(piece: Evidence) -> bool:
        names = (piece.key, canonical(piece.url), state.page(piece.key).opened_at)
        return not any(name in state.banned for name in names)

    return replace(state, evidence=tuple(filter(allowed, state.evidence))) if state.banned else state


def judged(state: State, verdict: Verdict) -> State:
    """Drop what the judge flagged, mark what it vetted, and follow its order."""
    flags = tuple(
        Flag(key=p.key, url=p.url, by="jev", reason=jev_reason(verdict.flagged[p.id]), where=p.where, text=p.text)
        for p in state.evidence
        if p.id in verdict.flagged
    )
    place = {name: position for position, name in enumerate(verdict.order)}
    kept = [
        piece.model_copy(update={"vetted": True}) if piece.id in verdict.vetted else piece
        for piece in state.evidence
        if piece.id not in verdict.flagged
    ]
    kept.sort(key=lambda piece: place.get(piece.id, len(verdict.order)))
    return replace(state, evidence=tuple(kept), dropped=state.dropped + flags)


def jev_reason(injection: float | None) -> str:
    return f"Jev took it for an injection ({injection:.2f})"
