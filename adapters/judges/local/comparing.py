"""Which of two things came first, or has more. No span of a text says so, and the reader's guess is a coin's.

So the reader is asked for the date or the count of each, and those are compared.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from adapters.judges.local.answers import ReaderInput, place
from adapters.judges.local.page_order import Candidate, Link
from adapters.judges.local.questions import HIGHER, LOWER, compares
from adapters.models.encoders import Extract
from orchestrator.model.values import Evidence, Span
from orchestrator.text.names import phrase, subject
from orchestrator.text.numerals import whole_numbers
from orchestrator.text.terms import sentences, stem, stems

_NEAR = 50
_CONFIDENCE = 0.9
_BEGUN = "born|built|made|written|released|published|founded|established|formed|created|started|opened"
"""The date that a page opens with. The reader finds it even where it doubts that the page says so in these words."""
_AGE_ITSELF = (
    r" c[ao]mes? | (?:is|was|are|were) (?:or )?(?:the )?(?:more |most )?"
    r"(?:first|last|recent|(?:earli|lat|old|eld|young|new)(?:er|est)) (?!to |in |at |on |when )"
)
_AGE_AT_THE_TIME = r" (?:die[ds]?|lived?) (?:\w+ ){0,3}(?:old|young)| (?:old|young)\w+ (?:age|at|when) "
_DEAD = r"\b(?:die[ds]|death|dead|killed|d\.)|\d{4}[^()]{0,60}[-–—][^()]{0,60}\d{4}"
_SCALED = r"\b(?:dozen|hundred|thousand|[bm]illion)|\d ?(?:k|m|bn)\b"


@dataclass(frozen=True, slots=True)
class Side:
    name: str
    reading: ReaderInput
    """The question for its date or count."""
    tie: tuple[Span, ...]
    """Where it is someone else's date: the sentence that names them."""


@dataclass(frozen=True, slots=True)
class Contest:
    wants_higher: bool
    sides: tuple[Side, ...]


def contest(question: str, page_order: Sequence[Link], pieces: Mapping[str, Sequence[Evidence]]) -> Contest | None:
    """None, unless the question asks for an order in time or number and the evidence has a page for each side."""
    if not compares(question) or not (named := _named(phrase(question), page_order)):
        return None
    rest = phrase(question)
    for link in named:
        rest = rest.replace(link.page.subject, " ")
    higher = bool(re.search(HIGHER, rest))
    if higher == bool(re.search(LOWER, rest)) or re.search(f" not |{_AGE_AT_THE_TIME}", rest):
        return None
    if any(link.page.subject in rest and _is_offered(subject(link.page.title), question) for link in page_order):
        return None  # a third, which may be the winner
    # "Whose founder", "the author who": it is not the things themselves that are compared.
    role = re.search(r" whose (\w+) | the (\w+) (?:who|that|born) ", rest)
    sides = []
    for link in named:
        if not (measured := _in_role(link.page, role[1] or role[2], page_order) if role else link):
            return None
        if not (asked := _ask(rest, subject(measured.page.title))):
            return None
        parts = tuple((piece, measured) for piece in pieces[measured.page.key][:2])
        tie = () if measured is link else _naming(measured.page, pieces[link.page.key])
        sides.append(Side(subject(link.page.title), ReaderInput(asked, parts), tie))
    return Contest(higher, tuple(sides))


def settle(asked: Contest, extracts: Sequence[Extract]) -> tuple[Span, ...]:
    """All that the verdict rests on, the winner's figure first. Nothing, unless both figures are known and differ."""
    figures: dict[int, tuple[Side, Span]] = {}
    for side, extract in zip(asked.sides, extracts, strict=True):
        if found := place(side.reading, extract):
            piece, _, start, end = found
            if (figure := _figure(side.reading.question, piece.text, start, end, extract.margin)) is not None:
                figures[figure] = side, Span(evidence=piece.id, start=start, end=end, confidence=0.0)
    if len(figures) < len(asked.sides):
        return ()
    (winner, won), (loser, lost) = (figures[figure] for figure in sorted(figures, reverse=asked.wants_higher))
    return won.model_copy(update={"says": winner.name, "confidence": _CONFIDENCE}), *winner.tie, lost, *loser.tie


def _named(said: str, page_order: Sequence[Link]) -> tuple[Link, Link] | None:
    """The pages of the two names that an "or" parts. Of namesakes, the one whose whole title was given."""
    named = [link for link in page_order if link.page.subject.strip() and link.page.subject in said]
    named.sort(key=lambda link: (-len(link.page.subject), phrase(link.page.title) not in said))
    for first in named:
        for second in named:
            between = rf"{re.escape(first.page.subject)}(?:\w+ ){{0,3}}or(?: the)?{re.escape(second.page.subject)}"
            if first.page.subject != second.page.subject and re.search(between, said):
                return first, second
    return None


def _is_offered(name: str, question: str) -> bool:
    return any(listed in question for listed in (f"{name}, ", f"{name} or ", f" or {name}"))


def _in_role(page: Candidate, role: str, page_order: Sequence[Link]) -> Link | None:
    """The page of whoever is named soonest after that word."""
    places = [(page.phrase.find(link.page.subject), link) for link in page_order if link.page.subject != page.subject]
    for at, link in sorted(places, key=lambda found: found[0]):
        if at > 0 and stem(role) in stems(page.phrase[max(0, at - _NEAR) : at]):
            return link
    return None


def _naming(page: Candidate, pieces: Sequence[Evidence]) -> tuple[Span, ...]:
    return tuple(
        Span(evidence=piece.id, start=start, end=end, confidence=0.0)
        for piece in pieces
        for start, end in sentences(piece.text)
        if page.subject in phrase(piece.text[start:end])
    )[:1]


def _ask(rest: str, name: str) -> str | None:
    """None for an event that it cannot put into words: who won first is not who was born first."""
    if counted := re.search(r" (?:more|most|fewer|fewest) (?!recent)(\w+) ", rest):
        return f"How many {counted[1]} does {name} have?"
    if re.search(r" die[ds]? ", rest):
        return f"When did {name} die?"
    if verb := re.search(r" (born|built|made|written|\w{3,}ed) ", rest):
        return f"When was {name} {verb[1]}?"
    if not re.search(_AGE_ITSELF, rest):
        return None
    return f"When was {name} {'born' if re.search(r' (?:who|whose|young[a-z]+) ', rest) else 'made'}?"


def _figure(asked: str, text: str, start: int, end: int, margin: float) -> int | None:
    answer, with_unit = text[start:end], text[start : end + len(" thousand")]
    if asked.startswith("How many"):
        counts = whole_numbers(answer)
        return counts[0] if len(counts) == 1 and margin > 0 and not re.search(_SCALED, with_unit) else None
    # Asked for a date that the text lacks, the reader marks whatever date it has.
    stated = re.search(_DEAD, text) if asked.endswith(" die?") else re.search(rf" (?:{_BEGUN})\?$", asked)
    if not (stated or margin > 0) or re.search(r"\d ?B\.?C", with_unit):
        return None
    years = re.findall(r"\b(?:1\d|20)\d\d\b", answer)
    return int(years[-1 if asked.endswith(" die?") else 0]) if years else None  # the span may be a whole life's
