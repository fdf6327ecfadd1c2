"""Asks the reader for the answer: in the best passages, and across a page and the one that led to it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from adapters.judges.local.calibration import Logistic, log_odds
from adapters.judges.local.page_order import Link, is_manual
from adapters.judges.local.passage_score import is_about
from adapters.judges.local.questions import (
    is_choice,
    is_closed,
    is_informal,
    kind_asked,
    misfits,
    nesting,
    rest_of,
)
from adapters.models.encoders import Extract
from orchestrator.model.values import Evidence, Span
from orchestrator.text.names import phrase, subject
from orchestrator.text.terms import coverage, stems, terms

_PASSAGES = 4
_OPENING = 200
_WORTH_READING = 0.08
_CLOSE = 3.0
"""A passage is read if its passage_score is within this many log-odds of the best."""


@dataclass(frozen=True, slots=True)
class ReaderInput:
    """One question to the reader, about one passage or two."""

    question: str
    parts: tuple[tuple[Evidence, Link], ...]
    reworded: bool = False

    @property
    def text(self) -> str:
        return "".join(f"{_opening(piece)}{piece.text} " for piece, _ in self.parts).replace("\n", " ").rstrip()


@dataclass(frozen=True, slots=True)
class AnswerSpan:
    """A span that the reader marked."""

    span: Span
    text: str
    link: Link
    margin: float
    reworded: bool


def _opening(piece: Evidence) -> str:
    """A paragraph may name its subject only in its heading."""
    heading = piece.where.rpartition(" > ")[2] or piece.title
    return f"{heading[:100]}: " if heading else ""


def readings(question: str, page_order: Sequence[Link], pieces: Mapping[str, Sequence[Evidence]]) -> list[ReaderInput]:
    """The best passages alone; the two best pages together; and a page that another led to, for what is left to ask."""
    links = [link for link in page_order[:5] if link is page_order[0] or link.probability >= _WORTH_READING]
    direct = sorted(((piece, link) for link in links for piece in pieces[link.page.key]), key=lambda p: -p[0].score)
    floor = log_odds(direct[0][0].score) - _CLOSE
    alone = [ReaderInput(question, (part,)) for part in direct if log_odds(part[0].score) >= floor]
    best = {link.page.key: (pieces[link.page.key][0], link) for link in page_order}
    likely = [link for link in links if not link.page.sectioned]
    bridges = sorted((link for link in links if link.parent), key=lambda link: -link.probability)[:2]
    pairs = [(link.parent.key, link.page.key) for link in bridges[:1] if link.parent]
    if len(likely) > 1 and not any(likely[1].page.key in pair and likely[0].page.key in pair for pair in pairs):
        pairs.append((likely[0].page.key, likely[1].page.key))
    joined = [ReaderInput(question, (best[first], best[second])) for first, second in pairs]
    reworded = [
        ReaderInput(rest, tuple((piece, link) for piece in pieces[link.page.key][:2]), reworded=True)
        for link in bridges
        if link.parent and (rest := rest_of(question, link.parent.title, link.parent.text, subject(link.page.title)))
    ]
    return [*alone[: _PASSAGES - bool(joined)], *joined, *reworded]


def weigh(
    question: str, found: Sequence[tuple[ReaderInput, Extract]], page_order: Sequence[Link], model: Logistic
) -> list[AnswerSpan]:
    """The reader's spans, likeliest first."""
    placed = [(reading, extract, *at) for reading, extract in found if (at := place(reading, extract))]
    said = [phrase(piece.text[start:end]) for _, _, piece, _, start, end in placed]
    asked, wanted = stems(question), dict.fromkeys(terms(question), 1.0)
    best_margin = max((extract.margin for _, extract in found), default=0.0)
    led_on = max((link.probability for link in page_order if link.parent), default=0.0)
    nested, choice, informal = bool(nesting(question)), is_choice(question), is_informal(question)
    kind, manual = kind_asked(question), is_manual([link.page for link in page_order])
    answers = []
    for (reading, extract, piece, link, start, end), own in zip(placed, said, strict=True):
        text = piece.text[start:end]
        alone = len(reading.parts) == 1 and not reading.reworded
        margin = max(-15.0, min(extract.margin, 15.0)) / 5
        leads_on = max(
            (o.probability for o in page_order if o.parent and is_about(o.page.title, text) >= 0.5), default=0.0
        )
        described = [stems(o.page.text[:_OPENING]) for o in page_order if is_about(o.page.title, text) >= 0.5]
        features = {
            "margin": margin,
            "informal_margin": informal * margin,
            "behind_best": min(best_margin - extract.margin, 15.0) / 5,
            "share": extract.share,
            "pages": min(part.probability for _, part in reading.parts),
            "passage_score": alone * piece.score,
            "covers": coverage(wanted, stems(reading.text)),
            "agreed": said.count(own) > 1,
            "joined": not alone and not reading.reworded,
            "reworded": reading.reworded,
            "reworded_margin": reading.reworded * margin,
            "at_the_end": bool(link.parent) * link.probability,
            "stops_short": led_on * (link.parent is None),
            "leads_on": leads_on,
            "nested_leads_on": nested * leads_on,
            "nested_alone": nested and alone,
            "repeats_question": asked.issuperset(terms(text)) and not choice,
            "choice": choice,
            "not_offered": choice and asked.isdisjoint(terms(text)),
            "misfit": misfits(question, text),
            "kind_beside": not kind.isdisjoint(stems(piece.text[max(0, start - 30) : end + 20])),
            "kind_described": any(kind & opening for opening in described),
            "kind_denied": bool(kind and described) and not any(kind & opening for opening in described),
            "long": min(own.count(" ") - 1, 12) / 6,
            "informal": informal,
            "manual": manual,
            "question_length": min(len(wanted), 16) / 8,
        }
        confidence = 0.0 if is_closed(question) or choice else model(features, text=text)
        span = Span(evidence=piece.id, start=start, end=end, confidence=confidence)
        answers.append(AnswerSpan(span, text, link, extract.margin, reading.reworded))
    return sorted(answers, key=lambda answer: -answer.span.confidence)


def place(reading: ReaderInput, extract: Extract) -> tuple[Evidence, Link, int, int] | None:
    """Where the span stands in its passage. One in a heading counts if the passage says the same."""
    at = 0
    for piece, link in reading.parts:
        at += len(_opening(piece))
        start, end = extract.start - at, extract.end - at
        if start < len(piece.text):
            if start < -1:  # Not 0: a token takes in the space before it.
                marked = reading.text[extract.start : extract.end].rpartition(": ")[2].strip()
                start = piece.text.find(marked)
                end = start + len(marked) if start >= 0 else 0
            whole = _whole_words(piece.text, max(start, 0), min(end, len(piece.text)))
            return (piece, link, *whole) if whole else None
        at += len(piece.text) + 1
    return None


def _whole_words(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Less stray marks at its ends, and with the whole of an identifier that it has a part of."""
    while start < end and text[start] in " \n,;:|":
        start += 1
    while end > start and text[end - 1] in " \n,;:|.":
        end -= 1
    if not any(map(str.isalnum, text[start:end])):
        return None
    while start and re.fullmatch(r"[\w%]\w", text[start - 1 : start + 1], re.ASCII):
        start -= 1
    start -= len(re.findall(r"(?:(?<!\S)--?)?\Z", text[max(0, start - 3) : start])[0])
    while re.fullmatch(r"\w\w", text[end - 1 : end + 1], re.ASCII):
        end += 1
    for opening, closing in ('""', "“”", "()"):
        marked = text[start:end]
        if marked.count(opening) % 2 if opening == closing else marked.count(opening) != marked.count(closing):
            if marked.startswith(opening) or marked.endswith(closing):
                start, end = start + marked.startswith(opening), end - marked.endswith(closing)
            elif text.startswith(closing, end):
                end += 1
    return start, end
