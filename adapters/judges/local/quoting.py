"""Which stretches of the evidence are worth quoting. The extractive writer takes them in this order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import log
from typing import NamedTuple

from adapters.judges.local.answers import Answer
from adapters.judges.local.calibration import Logistic, log_odds
from adapters.judges.local.chain import Link
from adapters.judges.local.questions import asking_part
from orchestrator.excerpts import MAX_QUOTE, widen
from orchestrator.terms import coverage, rarity, sentences, stems, terms
from orchestrator.values import Evidence, Span

_PASSAGES = 7
_NEEDED = 0.7
_CLOSE = 0.15
_UNRELATED = -7.0


@dataclass(frozen=True, slots=True)
class Stretch:
    """A few sentences of a passage."""

    evidence: Evidence
    place: int
    """Of its page in the chain."""
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.evidence.text[self.start : self.end]

    def holds(self, span: Span) -> bool:
        return span.evidence == self.evidence.id and self.start <= span.start and span.end <= self.end


class Fit(NamedTuple):
    """The ranker's scores for a stretch."""

    whole: float
    asking: float
    """For only the part of the question that asks."""


def stretches(
    question: str, chain: Sequence[Link], pieces: Mapping[str, Sequence[Evidence]], answers: Sequence[Answer]
) -> list[Stretch]:
    """Of each good passage: around the reader's span, around its best sentence, and whatever those leave out."""
    offered = [(piece, place) for place, link in enumerate(chain[:5]) for piece in pieces[link.page.key]]
    offered.sort(key=lambda offer: log(1 + offer[1]) - log_odds(offer[0].score))
    weights = rarity(terms(question), [link.page.stems for link in chain])
    found: list[Stretch] = []
    for piece, place in offered[:_PASSAGES]:
        parts = sorted(sentences(piece.text), key=lambda part: -coverage(weights, stems(piece.text[slice(*part)])))
        read = [(a.span.start, a.span.end) for a in answers if a.span.evidence == piece.id]
        own: list[Stretch] = []
        for start, end in [*read[:1], *parts]:
            if len(own) < 2 and not any(other.start <= start and end <= other.end for other in own):
                own.append(Stretch(piece, place, *widen(piece.text, start, end, MAX_QUOTE)))
        found += own
    return found


def to_quote(
    question: str, found: Sequence[Stretch], fits: Sequence[Fit], answers: Sequence[Answer], model: Logistic
) -> list[Span]:
    """The stretches that may hold the answer, likeliest first. None, if neither model sees a bearing in any."""
    if all(max(fit) < _UNRELATED for fit in fits) and all(answer.margin < 0 for answer in answers):
        return []
    weights = rarity(terms(asking_part(question)), held := [stems(stretch.text) for stretch in found])
    chances = []
    for stretch, fit, own in zip(found, fits, held, strict=True):
        inside = [answer.span.confidence for answer in answers if stretch.holds(answer.span)]
        signs = {
            "fit": fit.whole / 5,
            "asking_fit": fit.asking / 5,
            "merit": log_odds(stretch.evidence.score) / 2,
            "place": log(1 + stretch.place),
            "covers": coverage(weights, own),
            "read": bool(inside),
            "answer": max(inside, default=0.0),
        }
        chances.append((model(signs, text=stretch.text), stretch))
    kept: list[Stretch] = []
    chances.sort(key=lambda pair: -pair[0])
    for chance, stretch in chances:
        if chance >= chances[0][0] * _CLOSE and (rest := _less(stretch, kept)):
            kept.append(rest)
    # No claim is made that these very words are the answer.
    return [Span(evidence=s.evidence.id, start=s.start, end=s.end, confidence=0.0) for s in kept]


def _less(stretch: Stretch, kept: Sequence[Stretch]) -> Stretch | None:
    """Its sentences that are not quoted yet."""
    same = [other for other in kept if other.evidence is stretch.evidence]
    left = [
        (start, end)
        for start, end in sentences(stretch.evidence.text)
        if start < stretch.end and end > stretch.start and not any(o.start < end and start < o.end for o in same)
    ]
    return replace(stretch, start=max(left[0][0], stretch.start), end=min(left[-1][1], stretch.end)) if left else None


def support(
    question: str, answer: Answer, chain: Sequence[Link], pieces: Mapping[str, Sequence[Evidence]]
) -> list[Span]:
    """A sure answer, then the sentence of each other page that it rests on."""
    spans = [answer.span]
    own = answer.link
    for link in chain[:4]:
        if link is not own and (link.page is own.parent or link.probability >= _NEEDED):
            wanted = dict.fromkeys(terms(question), 1.0)
            wanted |= dict.fromkeys(own.page.subject_terms, 3.0) if link.page is own.parent else {}
            parts = [(piece, part) for piece in pieces[link.page.key] for part in sentences(piece.text)]
            fits = [coverage(wanted, stems(piece.text[slice(*part)])) for piece, part in parts]
            if max(fits, default=0) > 0:
                piece, (start, end) = parts[fits.index(max(fits))]
                spans.append(Span(evidence=piece.id, start=start, end=end, confidence=0.0))
    return spans
