"""What to quote of the likeliest passages. One good quote beats three, so another must add something."""

from collections.abc import Mapping, Sequence

from adapters.judges.local.offers import Offer
from adapters.judges.local.page_order import Link, is_manual
from adapters.models.encoders import Ranker
from orchestrator.model.values import Evidence
from orchestrator.policy.excerpts import MAX_QUOTES, adds_to
from orchestrator.policy.extent import PARAGRAPH, Excerpt, Extent, best_parts, units, widen

_LIKELY = 0.15
"""A second passage is quoted if its odds are at least this share of the best one's, and a third at twice that."""
_NEEDED, _TIED = 0.7, 0.25
"""How likely another page must be to be quoted too, and one that is tied to the best by a name."""
_CLOSE = 5.0
"""A neighbouring paragraph is quoted too if the ranker puts it within this many log-odds."""
_UNITS = 8
_ROWS = 3


def likely(question: str, weighed: Sequence[tuple[float, Offer]], least: float = _LIKELY) -> list[Offer]:
    chosen = [weighed[0][1]]
    for share, offer in weighed[1:]:
        if share >= least * len(chosen) * weighed[0][0] and adds_to(
            question, offer.piece, [each.piece for each in chosen]
        ):
            chosen.append(offer)
    return chosen[:MAX_QUOTES]


def excerpt(ranker: Ranker, question: str, offer: Offer) -> Excerpt:
    """The best paragraph, list or table of a passage, with those beside it that bear on the question too."""
    piece, marked = offer.piece, offer.extract
    parts = units(piece.text, piece.kinds) or [(0, len(piece.text))]
    if len(parts) > _UNITS:  # many short lines, as in a form or a log
        return Excerpt(piece, *_around(ranker, question, piece, 0, len(piece.text)), offer.fit)
    fits = [ranker.score(question, piece.text[start:end]) for start, end in parts]
    read = [start <= marked.start + 1 < end for start, end in parts]
    worth = [each + (4 if marked.margin > 0 else 1) * holds for each, holds in zip(fits, read, strict=True)]
    best = worth.index(max(worth))
    start, end = parts[best]
    if "r" in piece.kinds or end - start > PARAGRAPH:
        low, high = _around(ranker, question, piece, start, end)
        if start <= low and high <= end and high - low < end - start:
            return Excerpt(piece, low, high, max(*fits, ranker.score(question, piece.text[low:high])))
    for at in sorted(range(len(parts)), key=lambda at: -worth[at]):
        wider = min(start, parts[at][0]), max(end, parts[at][1])
        if (worth[at] >= worth[best] - _CLOSE or read[at]) and wider[1] - wider[0] <= PARAGRAPH:
            start, end = wider
    if piece.kinds.startswith("d"):
        start = min(start, widen(piece.text, piece.kinds, (start, end), question)[0])
    return Excerpt(piece, start, end, max(fits))


def _around(ranker: Ranker, question: str, piece: Evidence, start: int, end: int) -> Extent:
    """The best row or item of a stretch, if the question singles one out; else all that belongs with it."""
    near = [(start + low, start + high) for low, high in best_parts(piece.text[start:end], question)[:_ROWS]]
    best = max(near, key=lambda part: ranker.score(question, piece.text[slice(*part)]))
    return widen(piece.text, piece.kinds, best, question, PARAGRAPH)


def support(
    question: str, best: Offer, page_order: Sequence[Link], pieces: Mapping[str, Sequence[Evidence]]
) -> list[Excerpt]:
    """The words of each other page that the answer rests on, such as the one that led to its page."""
    own, found = best.link, []
    for link in () if is_manual([link.page for link in page_order]) else page_order[:4]:
        piece = pieces[link.page.key][0]
        completes = set(best.piece.lacks) - set(piece.lacks) or adds_to(question, piece, [best.piece])
        needed = link.probability >= _TIED if are_tied(own, link) else link.probability >= _NEEDED and completes
        if link is not own and (needed or link.page is own.parent):
            named = f"{question} {own.page.subject}" if link.page is own.parent else question
            part = best_parts(piece.text, named)[0]
            found.append(Excerpt(piece, *widen(piece.text, piece.kinds, part, question, PARAGRAPH * 5 // 8)))
    return found


def are_tied(one: Link, other: Link) -> bool:
    return one.page is other.parent or other.page is one.parent
