"""Asks the reader for the answer: in the best passages, and across a page and the one that led to it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from adapters.judges.local.calibration import Logistic, log_odds
from adapters.judges.local.chain import Link, Page
from adapters.judges.local.questions import is_choice, is_closed, is_informal, rest_of
from adapters.models.encoders import Extract
from orchestrator.names import phrase, subject
from orchestrator.terms import coverage, sentences, stems, terms
from orchestrator.values import Evidence, Span

_PASSAGES = 3
_BRIDGES = 2
_WORTH_READING = 0.08
_CLOSE = 2.5
"""A passage is read if its merit is within this many log-odds of the best."""


@dataclass(frozen=True, slots=True)
class Reading:
    """One question to the reader."""

    question: str
    evidence: Evidence
    link: Link
    lead_in: str = ""
    """Put before the passage: the sentences of the page that led to it."""
    reworded: bool = False

    @property
    def opening(self) -> str:
        """All that the reader sees before the passage. A paragraph may name its subject only in its title."""
        heading = self.evidence.where.rpartition(" > ")[2] or self.evidence.title
        return f"{self.lead_in}{heading[:100]}: " if heading else self.lead_in

    @property
    def text(self) -> str:
        return self.opening + self.evidence.text.replace("\n", " ")


@dataclass(frozen=True, slots=True)
class Answer:
    span: Span
    text: str
    margin: float
    reading: Reading


def readings(question: str, chain: Sequence[Link], pieces: Mapping[str, Sequence[Evidence]]) -> list[Reading]:
    links = [link for link in chain[:5] if link is chain[0] or link.probability >= _WORTH_READING]
    direct = sorted(((piece, link) for link in links for piece in pieces[link.page.key]), key=lambda p: -p[0].score)
    floor = log_odds(direct[0][0].score) - _CLOSE
    bridges = sorted((link for link in links if link.parent), key=lambda link: -link.probability)[:_BRIDGES]
    alone = [Reading(question, piece, link) for piece, link in direct if log_odds(piece.score) >= floor]
    return alone[: _PASSAGES - bool(bridges)] + [
        reading for link in bridges for reading in _across(question, link, pieces[link.page.key][0])
    ]


def _across(question: str, link: Link, piece: Evidence) -> Iterator[Reading]:
    assert link.parent
    yield Reading(question, piece, link, lead_in=f"{_lead_in(link.parent, link.page)} ")
    if rest := rest_of(question, link.parent.title, link.parent.text, subject(link.page.title)):
        yield Reading(rest, piece, link, reworded=True)


def _lead_in(parent: Page, page: Page) -> str:
    """The parent's first sentence, which says what it is about, and the one that mentions the page."""
    parts = [parent.text[start:end] for start, end in sentences(parent.text)]
    weights = dict.fromkeys(page.subject_terms, 1.0)
    mention = max(parts, key=lambda part: coverage(weights, stems(part)), default="")
    return " ".join(part[:300] for part in dict.fromkeys([*parts[:1], mention]))


def weigh(
    question: str, found: Sequence[tuple[Reading, Extract]], chain: Sequence[Link], model: Logistic
) -> list[Answer]:
    """The reader's spans, likeliest first."""
    spans = [(reading, extract, *place) for reading, extract in found if (place := _place(reading, extract))]
    texts = [reading.evidence.text[start:end] for reading, _, start, end in spans]
    asked, wanted = stems(question), dict.fromkeys(terms(question), 1.0)
    best_margin = max((extract.margin for _, extract in found), default=0.0)
    led_on = max((link.probability for link in chain if link.parent), default=0.0)
    answers = []
    for (reading, extract, start, end), text in zip(spans, texts, strict=True):
        link, said = reading.link, phrase(text)
        across = bool(reading.lead_in or reading.reworded)
        signs = {
            "margin": max(-10.0, min(extract.margin, 15.0)) / 5,
            "behind_best": min(best_margin - extract.margin, 15.0) / 5,
            "share": extract.share,
            "page": link.probability,
            "merit": reading.evidence.score,
            "covers": coverage(wanted, stems(reading.text)),
            "agreed": sum(phrase(other) == said for other in texts) > 1,
            "across": across,
            "across_page": across * link.probability,
            "reworded": reading.reworded,
            "stops_short": led_on * (link.parent is None),
            "is_a_lead": max((o.probability for o in chain if o.parent and o.page.subject == said), default=0.0),
            "repeats_question": asked.issuperset(terms(text)) and not is_choice(question),
            "choice": is_choice(question),
            "not_offered": is_choice(question) and not asked.intersection(terms(text)),
            "long": min(said.count(" ") - 1, 12) / 6,
            "informal": is_informal(question),
        }
        confidence = 0.0 if is_closed(question) else model(signs, text=text)
        span = Span(evidence=reading.evidence.id, start=start, end=end, confidence=confidence)
        answers.append(Answer(span, text, extract.margin, reading))
    return sorted(answers, key=lambda answer: -answer.span.confidence)


def _place(reading: Reading, extract: Extract) -> tuple[int, int] | None:
    """Where the span stands in its passage, widened to whole words. None if it is not in the passage."""
    text = reading.evidence.text
    start, end = extract.start - len(reading.opening), extract.end - len(reading.opening)
    if start < -1:  # A token takes in the space before it.
        said = reading.text[extract.start : extract.end].strip()
        start = text.find(said)
        end = start + len(said) if start >= 0 else 0
    start = max(start, 0)
    while start < end and text[start] in " \n,;:|":
        start += 1
    while end > start and text[end - 1] in " \n,;:|":
        end -= 1
    if not any(map(str.isalnum, text[start:end])):
        return None
    while start and re.fullmatch(r"[\w%-]\w|--|-\w", text[start - 1 : start + 1], re.ASCII):
        start -= 1
    while re.fullmatch(r"\w\w", text[end - 1 : end + 1], re.ASCII):
        end += 1
    return start, end
