"""The few words that are given in bold. A wrong short answer is worse than none, so most answers have none."""

import re
from collections.abc import Sequence

from adapters.judges.local.calibration import Logistic, log_odds
from adapters.judges.local.offers import Offer
from adapters.judges.local.page_order import is_manual
from adapters.judges.local.questions import kind_asked, misfits, wants_a_fact
from orchestrator.policy.extent import Excerpt
from orchestrator.text.names import exact_words, phrase, stems_at
from orchestrator.text.struck import touches_struck, without_struck
from orchestrator.text.terms import coverage, stems, terms

SURE = 0.8
"""From here on, nine in ten are right."""


def short_answer(question: str, weighed: Sequence[tuple[float, Offer]], quote: Excerpt, model: Logistic) -> str:
    """Words of the first quote, or none."""
    share, best = weighed[0]
    if not wants_a_fact(question):
        return ""
    line = quote.piece.text.count("\n", 0, quote.start)
    if "r" in quote.piece.kinds[line : line + 1 + quote.text.count("\n")]:
        return _cell(question, quote)  # the reader learnt from prose, and takes the cell beside the right one
    if not (place := _marked(best)) or not quote.start <= place[0] < place[1] <= quote.end:
        return ""
    said = best.piece.text[slice(*place)]
    if touches_struck(best.piece.text, *place):
        return ""
    if "\n" in said or stems(question).issuperset(terms(said)) or misfits(question, said):
        return ""
    others = [(offer, phrase(offer.piece.text[slice(*at)])) for _, offer in weighed[1:] if (at := _marked(offer))]
    rivals = [offer.margin for offer, theirs in others if theirs not in phrase(said) and phrase(said) not in theirs]
    features = {
        "passage_score": log_odds(best.piece.score) / 2,
        "fit_alone": quote.fit / 5,
        "words_met": 5 * best.likeness.mean,
        "worst_met": 3 * best.likeness.worst,
        "margin": best.margin,
        "span_share": best.extract.share,
        "share": share,
        "rival": max([0.0, *rivals]),
        "agreed": any(theirs == phrase(said) for _, theirs in others),
        "covers": coverage(dict.fromkeys(terms(question), 1.0), best.stems),
        "kind_beside": not kind_asked(question).isdisjoint(
            stems(best.piece.text[max(0, place[0] - 30) : place[1] + 20])
        ),
        "number": said[0].isdigit(),
        "long": min(said.count(" "), 12) / 6,
        "manual": is_manual([offer.link.page for _, offer in weighed]),
        "question_length": min(len(terms(question)), 16) / 8,
    }
    return said if model(features, keys=[best.piece.key], text=said) >= SURE else ""


def _cell(question: str, quote: Excerpt) -> str:
    """The one cell whose header the question names, in a row that has every name and number that it gives."""
    row, piece = quote.text, quote.piece
    held, exact = stems_at(piece.url, piece.title, piece.where, row), terms(" ".join(exact_words(question)))
    if "\n" in row or (exact and not held.issuperset(exact)) or sum(t not in held for t in terms(question)) > 1:
        return ""
    cells = [cell.partition(": ")[::2] for cell in row.split(" | ")]
    asked = stems(question)
    given = [(header, value) for header, value in cells if asked.issuperset(terms(value or header))]
    named = [v for h, v in cells if v and (h, v) not in given and terms(h) and asked.issuperset(terms(h))]
    said = without_struck(named[0]).strip() if given and len(named) == 1 else ""
    return said if said and not misfits(question, said) else ""


def _marked(offer: Offer) -> tuple[int, int] | None:
    """Where the reader's words stand. A token takes in the space before it, so they may start at -1."""
    start, end, text = offer.extract.start, offer.extract.end, offer.piece.text
    return _whole_words(text, max(start, 0), min(end, len(text))) if start >= -1 else None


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
    start -= len(re.findall(r"(?:\d[\d.,]*)?\Z", text[max(0, start - 24) : start])[0]) if text[start].isdigit() else 0
    end += len(re.findall(r"\A(?:[.,]\d+)*", text[end : end + 24])[0]) if text[end - 1].isdigit() else 0
    for opening, closing in ('""', "“”", "()"):
        marked = text[start:end]
        if marked.count(opening) % 2 if opening == closing else marked.count(opening) != marked.count(closing):
            if marked.startswith(opening) or marked.endswith(closing):
                start, end = start + marked.startswith(opening), end - marked.endswith(closing)
            elif text.startswith(closing, end):
                end += 1
    return start, end
