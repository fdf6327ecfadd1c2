"""The writer that needs no model: it quotes the sentences, list or table that answer."""

from collections.abc import Iterator

from orchestrator.model.values import Draft, DraftClaim, Evidence, Quote, Span
from orchestrator.policy.excerpts import MAX_QUOTES, adds_to
from orchestrator.policy.extent import Excerpt, best_parts, widen
from orchestrator.ports.call import Call
from orchestrator.ports.judge import Brief
from orchestrator.ports.writer import Assignment, WriterPlugin
from orchestrator.text.names import exact_words, phrase, stems_at
from orchestrator.text.terms import coverage, joined, rarity, sentences, stems, terms

_SURE = 0.9
"""The confidence from which the words that a judge marked are given as the short answer."""
_RELEVANT = 0.3
"""The share of the question that a passage must cover to be quoted, when no judge vouches for it."""
_NAME = 0.1
"""What a passage loses for each name in the question that its document lacks: a near tie goes to the right vendor."""
_PASSAGES = 12
_ROOM = 600


class ExtractiveWriter(WriterPlugin):
    remote = False

    async def write(self, brief: Brief, assignment: Assignment, call: Call) -> Draft:
        """Quotes what the judge marked; where it marked nothing, what shares most words with the question."""
        evidence = {piece.id: piece for piece in brief.evidence}
        spans = [span for span in assignment.spans if span.evidence in evidence]
        marked = [_whole(brief.question, evidence[span.evidence], span) for span in spans]
        quoted: list[Excerpt] = []
        for excerpt in marked or _matching(brief, vouched=assignment.enough):
            if (marked or len(quoted) < MAX_QUOTES) and excerpt.text.strip():
                _add(quoted, excerpt)
        return Draft(
            short_answer=_short_answer(spans[0], marked[0]) if spans else None,
            claims=tuple(map(_claim, quoted)),
            gaps=() if assignment.enough or not quoted else _never_mentioned(brief, quoted[0].piece),
        )


def _whole(question: str, piece: Evidence, span: Span) -> Excerpt:
    """A judge that marks whole sentences has chosen the quote. One that marks a few words leaves that to us."""
    parts, (start, end) = sentences(piece.text), (span.start, span.end)
    start += len(piece.text[start:end]) - len(piece.text[start:end].lstrip())
    end = start + len(piece.text[start:end].rstrip())
    if not span.confidence and any(start == at for at, _ in parts) and any(end == at for _, at in parts):
        return Excerpt(piece, start, end)
    return Excerpt(piece, *widen(piece.text, piece.kinds, (start, end), question))


def _short_answer(span: Span, excerpt: Excerpt) -> str | None:
    marked = span.confidence >= _SURE and excerpt.start <= span.start < span.end <= excerpt.end
    return " ".join((span.says or (excerpt.piece.text[span.start : span.end] if marked else "")).split()) or None


def _matching(brief: Brief, *, vouched: bool) -> Iterator[Excerpt]:
    """The best sentence of each passage that bears on the question, with what a reader needs around it."""
    pieces = brief.evidence[:_PASSAGES]
    held = [stems_at(piece.url, piece.title, piece.where, piece.text) for piece in pieces]
    weights = rarity(terms(brief.question), held)
    offers = []
    for position, (piece, whole) in enumerate(zip(pieces, held, strict=True)):
        covers, part = coverage(weights, whole), best_parts(piece.text, brief.question)[0]
        if min(covers, 3 * piece.score) >= _RELEVANT or (vouched and position == 0):
            worth = (coverage(weights, stems(piece.text[slice(*part)])) + covers) / 2 - position / 50
            offers.append((worth, Excerpt(piece, *widen(piece.text, piece.kinds, part, brief.question, _ROOM))))
    offers.sort(key=lambda offer: _NAME * len(offer[1].piece.lacks) - offer[0])
    quoted: list[Evidence] = []
    for worth, excerpt in offers:
        piece = excerpt.piece
        follows_up = bool(piece.query and piece.query.name)
        if not quoted or (worth >= offers[0][0] * 0.6 and (follows_up or adds_to(brief.question, piece, quoted))):
            quoted.append(piece)
            yield excerpt


def _add(quoted: list[Excerpt], excerpt: Excerpt) -> None:
    """Manuals say the same thing on several pages."""
    for at, other in enumerate(quoted):
        if phrase(excerpt.text) in phrase(other.text):
            return
        if other.piece is excerpt.piece and phrase(other.text) in phrase(excerpt.text):
            quoted[at] = excerpt
            return
    quoted.append(excerpt)


def _claim(excerpt: Excerpt) -> DraftClaim:
    """A quote that had to be cut out of a longer sentence says so."""
    parts = sentences(excerpt.piece.text)
    before = "… " if any(start < excerpt.start < end for start, end in parts) else ""
    after = " …" if any(start < excerpt.end < end for start, end in parts) else ""
    quote = Quote(evidence=excerpt.piece.id, text=excerpt.text.strip())
    return DraftClaim(text=f"{before}{quote.text}{after}", quotes=(quote,))


def _never_mentioned(brief: Brief, first: Evidence) -> tuple[str, ...]:
    held = joined(stems_at(piece.url, piece.title, piece.where, piece.text) for piece in brief.evidence)
    if missing := [word for word in exact_words(brief.question) if not held.issuperset(terms(word))]:
        return (f"Nothing that was read mentions {', '.join(missing[:5])}.",)
    return (f"The nearest passage's document never mentions {', '.join(first.lacks[:5])}.",) if first.lacks else ()
