"""Disagreement and age: the last look at a checked draft, whoever judged and whoever wrote.

    statements, figures   the sentences and rows of a passage, and the values in them
    subjects, comparing   whether two are about one thing, and whether they disagree on what was asked
    age                   which of their documents is the one to go by

The statement that the draft answers with is looked for in the other documents. Where one gives another value, both
are quoted, the newer first, and the draft says so.
"""

from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from orchestrator.model.values import Draft, DraftClaim, DraftConflict, Evidence, Quote
from orchestrator.policy.conflicts.age import outranks
from orchestrator.policy.conflicts.comparing import difference, likeness, same_matter
from orchestrator.policy.conflicts.statements import Assertion, statements
from orchestrator.text.names import phrase

_PASSAGES = 20
_BEARS = 0.45
"""The share of the question that a statement must hold to be taken for the answer."""
_NEAR = 0.6
"""How much of that its counterpart must hold."""
_ANSWERS = 8
_SIDES = 3


def reconcile(draft: Draft, evidence: Sequence[Evidence], question: str) -> Draft:
    """The draft with the newer source first. What it adds are whole sentences or rows of the evidence."""
    quotes = [quote for claim in draft.claims for quote in claim.quotes]
    cited = {quote.evidence for quote in quotes}
    pieces = {piece.id: piece for n, piece in enumerate(evidence) if n < _PASSAGES or piece.id in cited}
    answers = _answers(quotes, pieces, question)
    least = _NEAR * min((answer.bearing for answer in answers), default=0)
    said = [each for piece in pieces.values() for each in statements(piece, question, least)] if answers else []
    rivals = [(answer, list(_counterparts(answer, said, question))) for answer in answers]
    for answer, others in rivals:
        if len(sides := _sides([answer, *others], question)) > 1:
            draft = _with_conflict(draft, sides, question)
            break
    else:
        for answer, others in rivals[:1]:
            if (newest := _newest([answer, *others])) is not answer and _gives_way(answer, newest):
                draft = _led_by(draft, [newest])
    return _with_warning(draft, pieces)


def _answers(quotes: Sequence[Quote], pieces: dict[str, Evidence], question: str) -> list[Assertion]:
    """The quoted statements that bear most on the question, in the draft's order."""
    quoted = [each for q in quotes for each in statements(pieces[q.evidence], question, _BEARS) if _holds(q, each)]
    best = max((each.bearing for each in quoted), default=0)
    return [each for each in quoted if each.bearing >= 0.85 * best][:_ANSWERS]


def _holds(quote: Quote, statement: Assertion) -> bool:
    return quote.evidence == statement.evidence.id and (statement.text in quote.text or quote.text in statement.text)


def _counterparts(answer: Assertion, said: Sequence[Assertion], question: str) -> Iterator[Assertion]:
    """From each other document, the statement that is most like the answer, unless it is more like another."""
    own = [each for each in said if each.evidence.key == answer.evidence.key]
    for key in dict.fromkeys(each.evidence.key for each in said if each.evidence.key != answer.evidence.key):
        fitting = [each for each in said if each.evidence.key == key and same_matter(answer, each, question)]
        if fitting:
            other = max(fitting, key=lambda each: likeness(answer, each))
            closer = (each for each in own if likeness(each, other) > likeness(answer, other))
            if not any(same_matter(each, other, question) for each in closer):
                yield other


def _newest(group: Sequence[Assertion]) -> Assertion:
    return next((a for a in group if not any(outranks(b.evidence, a.evidence) for b in group)), group[0])


def _sides(group: list[Assertion], question: str) -> list[Assertion]:
    """The newest statement of each value, newest first."""
    sides: list[Assertion] = []
    while group and len(sides) < _SIDES:
        sides.append(newest := _newest(group))
        group = [each for each in group if each is not newest and difference(newest, each, question)]
    return sides


def _gives_way(answer: Assertion, newer: Assertion) -> bool:
    """With no value to tell by, a document gives way only to its own later version, or if it is marked."""
    close = likeness(answer, newer) >= 0.5
    return close and (bool(answer.evidence.edition.mark) or answer.evidence.title == newer.evidence.title)


def _with_conflict(draft: Draft, sides: Sequence[Assertion], question: str) -> Draft:
    first, *others = sides
    pairs = [pair for other in others if (pair := difference(first, other, question))]
    values = [pairs[0][0], *(theirs for _, theirs in pairs)]
    names = _names([side.evidence for side in sides])
    told = [f"{name} says “{value.rstrip('.')}”" for name, value in zip(names, values, strict=True)]
    settled = all(outranks(first.evidence, other.evidence) for other in others)
    text = f"{told[0]}, but {' and '.join(told[1:])}.{'' if settled else ' Nothing shows which is newer.'}"
    conflict = DraftConflict(text=text, evidence=tuple(side.evidence.id for side in sides))
    led = _led_by(draft, sides)
    stale = any(phrase(value) in phrase(led.short_answer or "") for value in values[1:])
    short = led.short_answer if settled and not stale else None
    return led.model_copy(update={"conflicts": (conflict,), "short_answer": short})


def _led_by(draft: Draft, leading: Sequence[Assertion]) -> Draft:
    """Their claims come first, made if there are none. A short answer stays only if the first of them gave it."""
    front = [
        next((claim for claim in draft.claims if any(_holds(quote, each) for quote in claim.quotes)), None)
        or DraftClaim(text=each.text, quotes=(Quote(evidence=each.evidence.id, text=each.text),))
        for each in leading
    ]
    front[0] = front[0].model_copy(
        update={"quotes": tuple(sorted(front[0].quotes, key=lambda quote: not _holds(quote, leading[0])))}
    )
    claims: dict[tuple[str, frozenset[Quote]], DraftClaim] = {}
    for claim in (*front, *draft.claims):
        claims.setdefault((claim.text, frozenset(claim.quotes)), claim)
    short = draft.short_answer or ""
    says_it = phrase(short) in phrase(leading[0].text) and short.lower() not in ("yes", "no")
    keep = says_it or (set(front[0].quotes) == set(draft.claims[0].quotes) and not any(map(str.isdigit, short)))
    return draft.model_copy(
        update={"claims": tuple(claims.values()), "short_answer": draft.short_answer if keep else None}
    )


def _with_warning(draft: Draft, pieces: dict[str, Evidence]) -> Draft:
    first = pieces[draft.claims[0].quotes[0].evidence] if draft.claims else None
    if not first or first.edition.mark in ("", "release notes"):
        return draft
    gap = f"{first.title or _file(first)} is marked as {first.edition.mark}, so it may not hold today."
    return draft.model_copy(update={"gaps": (*draft.gaps, gap)})


def _names(pieces: Sequence[Evidence]) -> list[str]:
    """Each by its title and age, or by its file where those do not tell them apart."""
    names = [_with_age(piece.title or _file(piece), piece) for piece in pieces]
    return names if len(set(names)) == len(names) else [_with_age(_file(piece), piece) for piece in pieces]


def _with_age(name: str, piece: Evidence) -> str:
    said = piece.edition
    age = piece.date or said.since or (said.version and f"version {said.version}")
    notes = ", ".join(note for note in (age, said.mark) if note and note.split()[-1] not in name.lower())
    return f"{name} ({notes})" if notes else name


def _file(piece: Evidence) -> str:
    return unquote(piece.url.rstrip("/").rpartition("/")[2])
