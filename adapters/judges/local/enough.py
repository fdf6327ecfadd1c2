"""Whether the evidence holds all that the question needs."""

from collections.abc import Sequence

from adapters.judges.local.answers import AnswerSpan
from adapters.judges.local.page_order import Link, is_manual
from adapters.judges.local.passage_score import is_about
from adapters.judges.local.questions import gist, is_choice, is_closed, is_informal, nesting
from orchestrator.ports.judge import Brief
from orchestrator.text.names import exact_words, leads
from orchestrator.text.terms import coverage, rarity, terms


def features_of_enough(
    brief: Brief, page_order: Sequence[Link], answers: Sequence[AnswerSpan], fit: float
) -> dict[str, float]:
    question = gist(brief.question)
    pages = [link.page for link in page_order]
    weights = rarity(terms(question), [page.stems for page in pages])
    near = frozenset().union(*(page.stems for page in pages[:3]))
    alone = max(coverage(weights, page.stems) for page in pages[:3])
    special = terms(" ".join(exact_words(question)))
    margin = max(-10.0, min(15.0, max((answer.margin for answer in answers), default=-10.0))) / 5
    direct = max(-10.0, min(15.0, max((a.margin for a in answers if not a.reworded), default=-10.0))) / 5
    chances = [*sorted((link.probability for link in page_order), reverse=True), 0.0, 0.0]
    answer = answers[0].span.confidence if answers else 0.0
    spanless = is_choice(question) or is_closed(question)
    led_on = max((link.probability for link in page_order[:5] if link.parent), default=0.0)
    unread = [
        worth * link.probability
        for link in page_order[:3]
        for worth, name in leads(question, link.page.title, link.page.text)[:3]
        if not any(is_about(page.title, name) >= 0.5 for page in pages)
    ]
    features = {
        "fit": fit / 5,
        "best_page": chances[0],
        "margin": margin,
        "covered": coverage(weights, near),
        "name_missing": any(term not in near for term in special),
    }
    if is_manual(pages):  # The reader learnt from encyclopedia paragraphs, and is a poorer guide in a manual.
        return {"section": 1.0, "section_answer": answer} | {
            f"section_{name}": value for name, value in features.items()
        }
    return features | {
        "second_page": chances[1],
        "led_on": led_on,
        "answer": answer,
        "margin_alone": direct * alone,
        "plain_margin": direct * (not nesting(question) and not spanless),
        "covered_alone": alone,
        "length": min(len(weights), 16) / 8,
        "informal": is_informal(question),
        "spanless": spanless,
        "spanless_margin": spanless * direct,
        "nesting": min(nesting(question), 3),
        "open_lead": max([0.0, *unread]) / 4,
    }
