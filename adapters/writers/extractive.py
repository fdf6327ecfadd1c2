"""The writer that needs no model: it quotes the sentences that answer."""

from collections.abc import Iterator
from dataclasses import dataclass

from orchestrator.model.values import Draft, DraftClaim, Evidence, Quote, Span
from orchestrator.policy.excerpts import MAX_QUOTE, SURE, widen
from orchestrator.ports.call import Call
from orchestrator.ports.judge import Brief
from orchestrator.ports.writer import Assignment, WriterPlugin
from orchestrator.text.names import exact_words, phrase, stems_at
from orchestrator.text.terms import coverage, joined, rarity, sentences, stems, terms

MAX_CLAIMS = 3
_RELEVANT = 0.3
"""The share of the question that a passage must cover to be quoted, when no judge vouches for it."""
_PASSAGES = 12


@dataclass(frozen=True, slots=True)
class _Place:
    evidence: Evidence
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.evidence.text[self.start : self.end]


class ExtractiveWriter(WriterPlugin):
    remote = False

    async def write(self, brief: Brief, assignment: Assignment, call: Call) -> Draft:
        """Quotes what the judge marked; where it marked nothing, what shares most words with the question."""
        evidence = {piece.id: piece for piece in brief.evidence}
        spans = [span for span in assignment.spans if span.evidence in evidence]
        marked = [_Place(evidence[s.evidence], *widen(evidence[s.evidence].text, s.start, s.end)) for s in spans]
        places: list[_Place] = []
        most = len(spans) if spans and spans[0].says else MAX_CLAIMS  # a conclusion needs all that it rests on
        for place in marked or _matching(brief, vouched=assignment.enough):
            if len(places) < most and place.text:
                _add(places, place)
        return Draft(
            short_answer=_short_answer(brief.question, spans[0], marked[0]) if spans else None,
            claims=tuple(map(_claim, places)),
            gaps=() if assignment.enough or not places else _never_mentioned(brief),
        )


def _short_answer(question: str, span: Span, place: _Place) -> str | None:
    quoted = place.start <= span.start < span.end <= place.end
    said = span.says or place.evidence.text[span.start : span.end]
    is_heading = not span.says and said in place.evidence.text.splitlines()
    if is_heading and " or " not in question and stems(question).issuperset(terms(said)):
        return None  # it says the question again
    return " ".join(said.split()) if quoted and span.confidence >= SURE else None


def _matching(brief: Brief, *, vouched: bool) -> Iterator[_Place]:
    """The best sentence of each passage that bears on the question, with its neighbours."""
    pieces = brief.evidence[:_PASSAGES]
    held = [stems_at(piece.url, piece.title, piece.where, piece.text) for piece in pieces]
    weights = rarity(terms(brief.question), held)
    offers = []
    for position, (piece, whole) in enumerate(zip(pieces, held, strict=True)):
        parts = sentences(piece.text)
        fits = [coverage(weights, stems(piece.text[start:end])) for start, end in parts]
        covers = coverage(weights, whole)
        if parts and (min(covers, 3 * piece.score) >= _RELEVANT or (vouched and position == 0)):
            place = _Place(piece, *widen(piece.text, *parts[fits.index(max(fits))], MAX_QUOTE))
            offers.append(((max(fits) + covers) / 2 - position / 50, place))
    offers.sort(key=lambda offer: -offer[0])
    return (place for worth, place in offers if worth >= min(offers[0][0], offers[0][0] * 0.6))


def _add(places: list[_Place], place: _Place) -> None:
    """Manuals say the same thing on several pages. With any word of its own it is not the same: it may disagree."""
    for at, other in enumerate(places):
        if phrase(place.text) in phrase(other.text):
            return
        if phrase(other.text) in phrase(place.text):
            places[at] = place
            return
    places.append(place)


def _claim(place: _Place) -> DraftClaim:
    """A quote that had to be cut out of a longer sentence says so."""
    parts = sentences(place.evidence.text)
    before = "" if any(start == place.start for start, _ in parts) else "… "
    after = "" if any(end == place.end for _, end in parts) else " …"
    return DraftClaim(text=f"{before}{place.text}{after}", quotes=(Quote(evidence=place.evidence.id, text=place.text),))


def _never_mentioned(brief: Brief) -> tuple[str, ...]:
    held = joined(stems_at(piece.url, piece.title, piece.where, piece.text) for piece in brief.evidence)
    missing = [word for word in exact_words(brief.question) if not held.issuperset(terms(word))]
    return (f"Nothing that was read mentions {', '.join(missing[:5])}.",) if missing else ()
