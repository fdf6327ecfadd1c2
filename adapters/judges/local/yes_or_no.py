"""From what the entailment model decided to what the loop is told: the verdict, its sentence, and how sure it is."""

from collections.abc import Sequence

from adapters.judges.local import verdicts
from adapters.judges.local.confidence import ABOUT_SOMETHING_ELSE, sufficiency
from adapters.judges.local.offers import for_its_age
from adapters.judges.local.passage_score import fit, full_title
from adapters.models.encoders import Ranker
from adapters.models.entailer import Entailer
from orchestrator.model.values import Evidence, Verdict
from orchestrator.policy.excerpts import MAX_QUOTES
from orchestrator.policy.extent import PARAGRAPH, Excerpt, best_parts, widen

_ROOM = 600
_UNSETTLED = 0.6
"""Of the chance that something read bears on the question, the share left when it gives neither yes nor no.
It is less than enough: on contracts, most such quotes were on the topic and settled nothing."""


def settle(
    entailer: Entailer, ranker: Ranker, question: str, choices: Sequence[str], pieces: Sequence[Evidence]
) -> Verdict | None:
    """Blocks for about a second. None where the question could not be put to the model."""
    pieces = [piece for piece in pieces if for_its_age(question, piece) > 0.5] or pieces
    titles = [full_title(question, piece.url, piece.title, f"{piece.where} {piece.text}") for piece in pieces]
    passages = [
        verdicts.Candidate(piece.text, title, piece.where, fit(ranker, question, title, piece))
        for piece, title in zip(pieces, titles, strict=True)
    ]
    decision = verdicts.decide(entailer, ranker, question, choices, passages)
    quoted: list[Excerpt] = []
    for quote in decision.spans:
        piece = pieces[quote.passage]
        start, end = widen(piece.text, piece.kinds, (quote.start, quote.end), question, _ROOM)
        if end - start > PARAGRAPH and quote.end - start > PARAGRAPH // 2:  # it would be lost in a long list
            start, end = widen(piece.text, "", (quote.start, quote.end), question)
        if not any(other.piece is piece and other.start < end and start < other.end for other in quoted):
            quoted.append(Excerpt(piece, start, end))
    if not quoted:
        return None
    verdict = None if quoted[0].piece.lacks else decision.verdict
    chance = verdict.probability if verdict else decision.bearing * _UNSETTLED
    chance = min(chance, ABOUT_SOMETHING_ELSE) if quoted[0].piece.lacks else chance
    others = quoted[1:] if not verdict or chance < 0.9 else []
    # The sentence that decides may stand anywhere. The reader is also shown where the matter is dealt with.
    if all(each.piece is not pieces[0] for each in quoted[:1] + others[:1]):
        best, part = pieces[0], best_parts(pieces[0].text, question)[0]
        others.insert(min(1, len(others)), Excerpt(best, *widen(best.text, best.kinds, part, question, _ROOM)))
    return Verdict(
        sufficiency=max(0.5, sufficiency(chance)) if verdict else 0.0 if choices else sufficiency(chance),
        confidence=round(chance, 2) if verdict or not choices else None,
        spans=(quoted[0].span(verdict.choice if verdict else ""), *(each.span() for each in others[: MAX_QUOTES - 1])),
    )
