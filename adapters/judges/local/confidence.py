"""How often quotes that looked like these did answer their question. A passage on the topic is not an answer."""

from collections.abc import Sequence
from math import log

from adapters.judges.local.calibration import Logistic
from adapters.judges.local.offers import Offer
from adapters.judges.local.page_order import Link, is_manual
from adapters.judges.local.questions import wants_a_fact
from adapters.judges.local.quoting import are_tied
from orchestrator.policy.extent import Excerpt
from orchestrator.ports.judge import Brief
from orchestrator.text.names import exact_words, stems_at
from orchestrator.text.terms import coverage, joined, rarity, stems, terms

ENOUGH = 0.62
"""The confidence from which a run may end as answered."""
ABOUT_SOMETHING_ELSE = 0.3
"""The most that an answer gets whose document never mentions a name that the question gives."""


def sufficiency(confidence: float) -> float:
    """On the loop's scale, where one half means enough."""
    return confidence / (2 * ENOUGH) if confidence < ENOUGH else 1 - (1 - confidence) / (2 - 2 * ENOUGH)


def confidence(
    question: str,
    brief: Brief,
    page_order: Sequence[Link],
    weighed: Sequence[tuple[float, Offer]],
    quoted: Sequence[Excerpt],
    model: Logistic,
) -> float:
    share, best = weighed[0]
    held = [stems_at(piece.url, piece.title, piece.where, piece.text) for piece in brief.evidence]
    weights, exact = rarity(terms(question), held), exact_words(question)
    shown = joined(stems_at(each.piece.url, each.piece.title, each.piece.where, each.text) for each in quoted)
    features = {
        "share": share,
        "fit_alone": quoted[0].fit / 5,
        "margin": best.margin,
        "meaning": 5 * best.likeness.whole,
        "worst_met": 3 * best.likeness.worst,
        "covered": coverage(weights, shown),
        "title": coverage(weights, stems(best.piece.title)),  # the other scores may rest on the topic alone
        "name_nowhere": bool(exact) and not joined(held).issuperset(terms(" ".join(exact))),
        "one_document": len(page_order) == 1,
        "fact": wants_a_fact(question),
        "fact_margin": wants_a_fact(question) * max(offer.margin for _, offer in weighed),
        "length": log(1 + len(weights)),
    }
    if is_manual([link.page for link in page_order]):
        features["section"] = 1
    else:
        features["second_page"] = [*sorted((link.probability for link in page_order), reverse=True), 0.0][1]
    text = " ".join(each.text for each in quoted)
    chance = model(features, keys=[each.piece.key for each in quoted], text=text, where=best.piece.where)
    tied = {link.page.key for link in page_order if are_tied(link, best.link)}
    strangers = set(best.piece.lacks).intersection(*(each.piece.lacks for each in quoted if each.piece.key in tied))
    return min(chance, ABOUT_SOMETHING_ELSE) if strangers else chance
