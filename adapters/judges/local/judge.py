import asyncio
from math import exp

from adapters.judges.lexical import LexicalJudge
from adapters.models.store import Models
from orchestrator.document import Document
from orchestrator.excerpts import best_passages
from orchestrator.ports.call import Call
from orchestrator.ports.judge import Brief
from orchestrator.terms import is_english
from orchestrator.values import Listed, Query, Ranking, Score, Scored, Span, Verdict


class LocalJudge:
    def __init__(self, models: Models) -> None:
        self._models = models
        self._lexical = LexicalJudge()

    async def rank(self, brief: Brief, listed: tuple[Listed, ...], call: Call) -> Ranking:
        if not is_english(brief.question):
            return await self._lexical.rank(brief, listed, call)
        fits = {item.result.key: await self._fit(brief, item.result.title, item.result.snippet) for item in listed}
        order = tuple(sorted(fits, key=lambda key: -fits[key]))
        return Ranking(order=order, scores={key: Score(relevance=fit) for key, fit in fits.items()})

    async def take(self, brief: Brief, listed: Listed, document: Document) -> tuple[Scored, ...]:
        best = best_passages(brief, listed, document)
        if not is_english(brief.question):
            return best
        scored = [p.model_copy(update={"score": await self._fit(brief, document.title, p.text)}) for p in best]
        return tuple(sorted(scored, key=lambda passage: -passage.score))

    async def assess(self, brief: Brief, candidates: tuple[Query, ...], call: Call) -> Verdict:
        if not brief.evidence or not is_english(brief.question):
            return await self._lexical.assess(brief, candidates, call)
        best = max(brief.evidence, key=lambda item: item.score)
        found = await asyncio.to_thread(self._models.reader.read, brief.question, best.text)
        span = Span(evidence=best.id, start=found.start, end=found.end, confidence=1 / (1 + exp(-found.margin / 3)))
        return Verdict(
            sufficiency=(best.score + span.confidence) / 2, next_query=0 if candidates else None, spans=(span,)
        )

    async def _fit(self, brief: Brief, title: str, text: str) -> float:
        return 1 / (
            1 + exp(-await asyncio.to_thread(self._models.ranker.score, brief.question, f"{title}. {text}") / 3)
        )
