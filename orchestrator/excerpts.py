"""Picks the passages of a page that share most with the question, with no model."""

from collections.abc import Sequence

from orchestrator.document import Document, Passage
from orchestrator.ports.judge import Brief
from orchestrator.terms import coverage, rarity, stems, terms
from orchestrator.values import Listed, Scored

PER_PAGE = 3


def best_passages(brief: Brief, listed: Listed, document: Document, *, count: int = PER_PAGE) -> tuple[Scored, ...]:
    """The best few, best first. A page that shares no word with the question gives its opening, if it is new."""
    passages = [passage for passage in document.passages if not passage.hidden]
    held = [stems(f"{passage.where} {passage.text}") for passage in passages]
    asked = _asked(brief, listed)
    weights = [rarity(wanted, held) for wanted in asked]
    fits = [max(coverage(weight, text) for weight in weights) for text in held]
    bonus = _matched(listed, passages)
    order = sorted(range(len(passages)), key=lambda i: -fits[i] - bonus[i])
    best = [i for i in order[:count] if fits[i] + bonus[i] > 0 and fits[i] + bonus[i] >= fits[order[0]] / 2]
    title = stems(document.title)
    # Rarity within a page says nothing between pages, so the score that is handed on weighs all terms alike.
    plain = dict.fromkeys(asked[0], 1.0)
    return tuple(
        Scored(text=passages[i].text, where=passages[i].where, score=coverage(plain, held[i] | title))
        for i in best or ([] if listed.opened else order[:1])
    )


def _asked(brief: Brief, listed: Listed) -> list[tuple[str, ...]]:
    queries = [query.text for query, _ in sorted(listed.found_by, key=lambda found: found[1])[:2]]
    return [terms(text) for text in dict.fromkeys([brief.question, *queries])]


def _matched(listed: Listed, passages: Sequence[Passage]) -> list[float]:
    """A source that names the passages it matched knows how rare words are in its whole collection."""
    matched = [listed.result.snippet, *(passage.text for passage in listed.result.passages)]
    bonus = {text: 0.3 / (1 + rank) for rank, text in reversed(list(enumerate(matched)))}
    return [bonus.get(passage.text, 0.0) for passage in passages]
