"""Picks the passages of a page that share most with the question, with no model."""

from collections.abc import Sequence

from orchestrator.model.document import Document, Passage
from orchestrator.model.values import Evidence, Listed, Scored
from orchestrator.policy.subjects import proper_names
from orchestrator.ports.judge import Brief
from orchestrator.text.names import stems_at, unnumbered
from orchestrator.text.terms import Stems, coverage, rarity, stems, terms

PER_PAGE = 3
MAX_QUOTES = 3
_STEMMED = 40
_FOUND_BEST = 5
"""So many of a search's best passages are taken even if they share no word: the source found them by meaning."""
_SAME = 0.8


def best_passages(brief: Brief, listed: Listed, document: Document, *, count: int = PER_PAGE) -> tuple[Scored, ...]:
    """The best few, best first. A page that shares no word with the question gives its opening, if it is new."""
    asked = _asked(brief, listed)
    passages = [passage for passage in document.passages if not passage.hidden]
    passages = _sifted(passages, listed, [term for wanted in asked for term in wanted])
    held = [stems(f"{unnumbered(passage.where)} {passage.text}") for passage in passages]
    bonus = _matched(listed, passages)
    fits = dict(enumerate(map(max, zip(*(_fits(wanted, held) for wanted in asked), strict=True))))
    order = sorted(fits, key=lambda i: -fits[i] - bonus[i])
    best = [i for i in order[:count] if fits[i] + bonus[i] > 0 and fits[i] + bonus[i] >= fits[order[0]] / 2]
    ranks = {each.text: each.rank for each in listed.result.matches if each.rank is not None and brief.round == 1}
    found = {i: 0.8 - 0.1 * rank for i in order if (rank := ranks.get(passages[i].text, _FOUND_BEST)) < _FOUND_BEST}
    best += [i for i in found if i not in best]
    title = stems_at(listed.result.url, document.title)
    # Rarity within a page says nothing between pages, so the score that is handed on weighs all terms alike.
    plain = dict.fromkeys(asked[0], 1.0)
    return tuple(
        Scored.of(passages[i], max(coverage(plain, held[i] | title), found.get(i, 0.0)))
        for i in best or ([] if listed.opened else order[:1])
    )


def _fits(wanted: Sequence[str], held: Sequence[Stems]) -> list[float]:
    shared = [text.among(wanted) for text in held]
    weights = rarity(wanted, shared)
    return [coverage(weights, found) for found in shared]


def _sifted(passages: list[Passage], listed: Listed, wanted: Sequence[str]) -> list[Passage]:
    """Of a long page, those that the source matched and those with most of the terms' beginnings. Stemming is slow."""
    if len(passages) <= _STEMMED or not all(term.isascii() for term in wanted):
        return passages
    starts = list(dict.fromkeys(term.lower()[: max(4, len(term) - 1)] for term in wanted))
    texts = (f"{passage.where} {passage.text}".lower() for passage in passages)
    held = [frozenset(filter(text.__contains__, starts)) for text in texts]
    weights, bonus = rarity(starts, held), _matched(listed, passages)
    best = sorted(range(len(passages)), key=lambda i: -coverage(weights, held[i]) - bool(bonus[i]))[:_STEMMED]
    return [passages[i] for i in sorted(best)]


def _asked(brief: Brief, listed: Listed) -> list[tuple[str, ...]]:
    queries = [query.text for query, _ in sorted(listed.found_by, key=lambda found: found[1])[:2]]
    return [terms(text) for text in dict.fromkeys([brief.question, *queries])]


def _matched(listed: Listed, passages: Sequence[Passage]) -> list[float]:
    """A source that names the passages it matched knows how rare words are in its whole collection."""
    matched = [listed.result.snippet, *(passage.text for passage in listed.result.passages)]
    bonus = {text: 0.3 / (1 + rank) for rank, text in reversed(list(enumerate(matched)))}
    return [bonus.get(passage.text, 0.0) for passage in passages]


def adds_to(question: str, piece: Evidence, quoted: Sequence[Evidence]) -> bool:
    """It is about what the first quote is about, and does not say again what is quoted.

    Where a near copy gives another value, that is for `conflicts` to find.
    """
    first, held = (stems_at(each.url, each.title, each.where, each.text) for each in (quoted[0], piece))
    named = [terms(name) for name in proper_names(question)]
    another = _twins(piece, quoted[0]) and any(first.issuperset(n) and not held.issuperset(n) for n in named)
    if set(quoted[0].lacks) - set(piece.lacks):  # it is about another of the things that were asked about
        return True
    if another or set(piece.lacks) - set(quoted[0].lacks):
        return False
    own = dict.fromkeys(terms(piece.text), 1.0)
    return all(coverage(own, stems(other.text)) < _SAME for other in quoted)


def _twins(one: Evidence, other: Evidence) -> bool:
    """The same kind of statement, as two rows of a table or two entries of a price list are."""
    return coverage(dict.fromkeys(terms(one.text), 1.0), stems(other.text)) >= _SAME / 2
