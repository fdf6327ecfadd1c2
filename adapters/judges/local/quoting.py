"""Which stretches of the evidence are worth quoting. The extractive writer takes them in this order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import log

from adapters.judges.local.answers import AnswerSpan
from adapters.judges.local.calibration import Logistic, log_odds
from adapters.judges.local.page_order import Link
from adapters.judges.local.questions import asking_part
from orchestrator.model.values import Evidence, Span
from orchestrator.policy.excerpts import MAX_QUOTE, widen
from orchestrator.text.names import phrase
from orchestrator.text.terms import coverage, rarity, sentences, stems, terms

_PASSAGES = 9
_NEEDED = 0.7
_CLOSE = 0.15
_UNRELATED = -8.0


@dataclass(frozen=True, slots=True)
class Stretch:
    """A few sentences of a passage."""

    evidence: Evidence
    place: int
    """Of its page in the page_order."""
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.evidence.text[self.start : self.end]

    def holds(self, span: Span) -> bool:
        return span.evidence == self.evidence.id and self.start <= span.start and span.end <= self.end


def stretches(
    question: str, page_order: Sequence[Link], pieces: Mapping[str, Sequence[Evidence]], answers: Sequence[AnswerSpan]
) -> list[Stretch]:
    """Of each good passage: around the reader's span, around its best sentence, and whatever those leave out."""
    offered = [(piece, place) for place, link in enumerate(page_order[:5]) for piece in pieces[link.page.key]]
    offered.sort(key=lambda offer: -offer[0].score)
    weights = rarity(terms(question), [link.page.stems for link in page_order])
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
    question: str, found: Sequence[Stretch], fits: Sequence[float], answers: Sequence[AnswerSpan], model: Logistic
) -> list[Span]:
    """The stretches that may hold the answer, likeliest first. None, if neither model sees a bearing in any."""
    if all(fit < _UNRELATED for fit in fits) and all(answer.margin < 0 for answer in answers):
        return []
    weights = rarity(terms(asking_part(question)), held := [stems(stretch.text) for stretch in found])
    chances = []
    for stretch, fit, own in zip(found, fits, held, strict=True):
        inside = [answer.span.confidence for answer in answers if stretch.holds(answer.span)]
        features = {
            "fit": fit / 5,
            "length": log(20 + len(stretch.text)) - 6,
            "passage_score": log_odds(stretch.evidence.score) / 2,
            "place": log(1 + stretch.place),
            "covers": coverage(weights, own),
            "read": bool(inside),
            "answer": max(inside, default=0.0),
        }
        chances.append((model(features, text=stretch.text), stretch))
    # No claim is made that these very words are the answer.
    return [Span(evidence=s.evidence.id, start=s.start, end=s.end, confidence=0.0) for s in _without_repeats(chances)]


def _without_repeats(chances: Sequence[tuple[float, Stretch]]) -> list[Stretch]:
    """Best first. A stretch is worth only the part of it that is not quoted yet, from its own page or another."""
    kept: list[Stretch] = []
    floor = _CLOSE * max((chance for chance, _ in chances), default=0.0)
    while True:
        quoted = phrase(" ".join(stretch.text for stretch in kept))
        left = [(chance * len(rest.text) / len(s.text), rest) for chance, s in chances if (rest := _less(s, quoted))]
        chance, best = max(left, key=lambda pair: pair[0], default=(0.0, None))
        if not best or chance < floor:
            return kept
        kept.append(best)


def _less(stretch: Stretch, quoted: str) -> Stretch | None:
    """From its first sentence that is new to its last."""
    text = stretch.text
    left = [(start, end) for start, end in sentences(text) if phrase(text[start:end]).strip() not in quoted]
    return replace(stretch, start=stretch.start + left[0][0], end=stretch.start + left[-1][1]) if left else None


def support(
    question: str, answer: AnswerSpan, page_order: Sequence[Link], pieces: Mapping[str, Sequence[Evidence]]
) -> list[Span]:
    """A sure answer, then the sentence of each other page that it rests on."""
    spans = [answer.span]
    own = answer.link
    for link in page_order[:4]:
        if link is not own and (link.page is own.parent or link.probability >= _NEEDED):
            wanted = dict.fromkeys(terms(question), 1.0)
            wanted |= dict.fromkeys(own.page.subject_terms, 3.0) if link.page is own.parent else {}
            parts = [(piece, part) for piece in pieces[link.page.key] for part in sentences(piece.text)]
            fits = [coverage(wanted, stems(piece.text[slice(*part)])) for piece, part in parts]
            if max(fits, default=0) > 0:
                piece, (start, end) = parts[fits.index(max(fits))]
                spans.append(Span(evidence=piece.id, start=start, end=end, confidence=0.0))
    return spans
