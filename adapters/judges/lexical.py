"""The judge that needs no model: a text is as good as the share of the question's terms that it holds."""

from orchestrator.model.values import Evidence, Listed, Query, Ranking, Score, Verdict
from orchestrator.ports.call import Call
from orchestrator.ports.judge import Brief, JudgePlugin
from orchestrator.text.names import exact_words, stems_at
from orchestrator.text.terms import coverage, is_english, joined, rarity, terms

_ENOUGH = 0.65
"""The coverage at which sufficiency reaches one half."""


class LexicalJudge(JudgePlugin):
    remote = False

    async def rank(self, brief: Brief, listed: tuple[Listed, ...], call: Call) -> Ranking:
        """Keeps every result: an engine may have matched words that its snippet does not show."""
        held = [stems_at(each.url, each.title, each.where, each.snippet) for each in (item.result for item in listed)]
        weights = rarity(terms(brief.question), held)
        fits = {item.result.key: coverage(weights, text) for item, text in zip(listed, held, strict=True)}
        worth = {item.result.key: (fits[item.result.key] + _source_rank(item)) / 2 for item in listed}
        return Ranking(
            order=tuple(sorted(worth, key=lambda key: -worth[key])),
            scores={key: Score(relevance=value) for key, value in worth.items()},
        )

    async def assess(self, brief: Brief, candidates: tuple[Query, ...], call: Call) -> Verdict:
        held = {item.id: stems_at(item.url, item.title, item.where, item.text) for item in brief.evidence}
        weights = dict.fromkeys(terms(brief.question), 1.0)

        def with_parent(item: Evidence) -> frozenset[str]:
            """A passage that was found by following a name answers together with the one that brought the name up."""
            if item.query and item.query.parent in held and held[item.id].issuperset(terms(item.query.name)):
                return held[item.id] | held[item.query.parent]
            return held[item.id]

        covered = max((coverage(weights, with_parent(item)) for item in brief.evidence), default=0.0)
        if not joined(held.values()).issuperset(_names(brief)):
            covered = min(covered, _ENOUGH / 2)
        best = sorted(brief.evidence, key=lambda item: -item.score - 2 * item.relevance)
        return Verdict(
            sufficiency=covered / (2 * _ENOUGH) if covered < _ENOUGH else 1 - (1 - covered) / (2 - 2 * _ENOUGH),
            next_query=0 if candidates else None,
            order=tuple(item.id for item in best),
        )


def _names(brief: Brief) -> tuple[str, ...]:
    """Evidence that lacks one of these is about something else. German and titles have capitals on mere nouns."""
    sample = " ".join([brief.question, *(item.text[:300] for item in brief.evidence[:3])])
    plain = is_english(sample) and not brief.question.istitle()
    return terms(" ".join(word for word in exact_words(brief.question) if not word[0].isdigit())) if plain else ()


def _source_rank(item: Listed) -> float:
    """How high the sources put it, from 0 to 1."""
    return max((3 / (3 + rank) for _, rank in item.found_by), default=0.0)
