"""The second look: all three models read the best few passages, and say which is likeliest to hold the answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import log

from adapters.judges.local.calibration import Logistic, log_odds
from adapters.judges.local.page_order import Link
from adapters.judges.local.passage_score import as_shown, fit, full_title
from adapters.models.encoders import Extract, Likeness
from adapters.models.store import Models
from orchestrator.model.values import Evidence
from orchestrator.text.names import stems_at
from orchestrator.text.terms import Stems, coverage, rarity, stems, terms

_STRANGER = 0.1
"""What is left of the odds where the document lacks a name of the question that another has."""
_ABOUT_THE_PAST = re.compile(
    r"release (?:notes?|history|log)|change ?log|what.s new|\b(?:news|releases)(?:$| >)"
    r"|(?:revision|document|version) history"
    r"|(?:> |- )(?:version|release) \d+\.\d|\b(?:deprecated|obsolete|legacy|superseded|archived)\b",
    re.IGNORECASE,
)
_TELLS_THE_PAST = re.compile(
    r"\b(?:formerly|previously|used to be|no longer|(?:older|earlier|previous|prior) (?:versions|releases))\b",
    re.IGNORECASE,
)
_ASKS_THE_PAST = re.compile(
    r"\b(?:when (?:was|were|did)|versions?|releases?d?|added|introduced|changed|what.s new|older|formerly"
    r"|previous(?:ly)?|deprecated|obsolete|legacy|history|used to)\b|\d\.\d|\b(?:19|20)\d\d\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Offer:
    """A passage, and what each model made of it."""

    piece: Evidence
    link: Link
    fit: float
    extract: Extract
    """With its place in the passage's own text. That is before its start where the reader marked the heading."""
    likeness: Likeness
    stems: Stems

    @property
    def margin(self) -> float:
        return max(-15.0, min(self.extract.margin, 15.0)) / 5


def examine(models: Models, question: str, piece: Evidence, link: Link) -> Offer:
    """Blocks while the models run."""
    title = full_title(question, piece.url, piece.title, f"{piece.where} {piece.text}")
    heading = piece.where.rpartition(" > ")[2] or title
    opening = f"{heading[:100]}: " if heading else ""  # a paragraph may name its subject only there
    read = models.reader.read(question, f"{opening}{piece.text}".replace("\n", " ").rstrip())
    return Offer(
        piece,
        link,
        fit(models.ranker, question, title, piece),
        Extract(read.start - len(opening), read.end - len(opening), read.margin, read.share),
        models.embedder.compare(question, as_shown(title, piece.where, piece.text)),
        stems_at(piece.url, piece.title, piece.where, piece.text),
    )


def weigh(
    question: str, offers: Sequence[Offer], evidence: Sequence[Evidence], model: Logistic
) -> list[tuple[float, Offer]]:
    """Likeliest first, each with its share of the odds that it is the one that answers."""
    weights = rarity(terms(question), [offer.stems for offer in offers])
    all_pages = sum(piece.score for piece in evidence) or 1.0
    chained, odds = any(offer.link.parent for offer in offers), []
    for offer in offers:
        piece = offer.piece
        features = {
            "passage_score": log_odds(piece.score),
            "fit": offer.fit / 5,
            "margin": offer.margin,
            "good_margin": max(offer.margin, 0.0),
            "meaning": 5 * offer.likeness.whole,
            "words_met": 5 * offer.likeness.mean,
            "worst_met": 3 * offer.likeness.worst,
            "heading": coverage(weights, stems(piece.where.rpartition(" > ")[2] or piece.title)),
            "page": sum(other.score for other in evidence if other.key == piece.key) / all_pages,
            "length": log(max(20, min(len(piece.text), 900)) / 400),
        }
        if chained:  # the page at the end of a chain has few of the question's words
            features |= {f"chained_{name}": features[name] for name in ("meaning", "words_met", "heading", "fit")}
            features["led_to"] = offer.link.probability * bool(offer.link.parent)
        chance = model(features, keys=[piece.key], text=piece.text, where=piece.where)
        stranger = not chained and len(piece.lacks) > min(len(other.piece.lacks) for other in offers)
        odds.append(chance / (1 - chance + 1e-9) * for_its_age(question, piece) * (_STRANGER if stranger else 1))
    total = sum(odds) or 1.0
    return sorted(((each / total, offer) for each, offer in zip(odds, offers, strict=True)), key=lambda pair: -pair[0])


def for_its_age(question: str, piece: Evidence) -> float:
    """A rule, not a fitted weight: labels call a release note right if it holds the words, though it misleads."""
    if _ASKS_THE_PAST.search(question):
        return 1.0
    if _ABOUT_THE_PAST.search(f"{piece.title} > {piece.where}"):
        return 0.15
    return 0.6 if _TELLS_THE_PAST.search(piece.text) else 1.0
