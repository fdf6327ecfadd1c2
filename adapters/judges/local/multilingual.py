"""Judges what is not English by the multilingual ranker alone. It has no reader, so it gives no short answer."""

import asyncio
from collections.abc import Iterable
from math import exp

from adapters.judges.local.passage_score import as_shown
from adapters.models.encoders import Ranker
from orchestrator.model.document import Document
from orchestrator.model.values import Listed, Query, Ranking, Score, Scored, Span, Verdict
from orchestrator.policy.excerpts import best_passages
from orchestrator.ports.call import Call
from orchestrator.ports.judge import Brief, JudgePlugin
from orchestrator.text.terms import sentences

_PASSAGES_RANKED = 20
_PASSAGES_TAKEN = 3
_SENTENCES = 12
_ENOUGH = 2.0
"""The ranker's score at which a passage counts as one half. On XQuAD's German, three right ones in four reach it."""
_WORTH_QUOTING = 0.1


class MultilingualJudge(JudgePlugin):
    remote = False

    def __init__(self, ranker: Ranker) -> None:
        self._ranker = ranker

    async def rank(self, brief: Brief, listed: tuple[Listed, ...], call: Call) -> Ranking:
        offers = sorted(
            ((item, passage) for item in listed for passage in item.result.matches),
            key=lambda offer: (
                min((rank for _, rank in offer[0].found_by), default=0) if offer[1].rank is None else offer[1].rank
            ),
        )[:_PASSAGES_RANKED]
        scores = await self._scores(brief, (as_shown(item.result.title, p.where, p.text) for item, p in offers))
        best: dict[str, Score] = {}
        for score, key in sorted(zip(scores, (item.result.key for item, _ in offers), strict=True), reverse=True):
            best.setdefault(key, Score(relevance=score))
        unjudged = tuple(item.result.key for item in listed if item.result.key not in best)
        return Ranking(order=tuple(best), scores=best, unjudged=unjudged)

    async def take(self, brief: Brief, listed: Listed, document: Document) -> tuple[Scored, ...]:
        """What the source matched may share no word with the question."""
        texts = {each.text for each in listed.result.matches[:_PASSAGES_TAKEN]}
        texts |= {each.text for each in best_passages(brief, listed, document)}
        passages = list({each.text: each for each in document.passages if each.text in texts}.values())
        scores = await self._scores(brief, (as_shown(listed.result.title, p.where, p.text) for p in passages))
        return tuple(sorted(map(Scored.of, passages, scores), key=lambda each: -each.score)[:_PASSAGES_TAKEN])

    async def assess(self, brief: Brief, candidates: tuple[Query, ...], call: Call) -> Verdict:
        order = sorted(brief.evidence, key=lambda piece: -piece.score)
        sufficiency, spans = 0.0, []
        for best in order[:1]:
            (sufficiency,) = await self._scores(brief, [as_shown(best.title, best.where, best.text)])
            parts = sentences(best.text)[:_SENTENCES]
            fits = await self._scores(brief, (as_shown(best.title, best.where, best.text[a:b]) for a, b in parts))
            if parts and sufficiency >= _WORTH_QUOTING:
                start, end = parts[fits.index(max(fits))]
                spans.append(Span(evidence=best.id, start=start, end=end, confidence=0.0))
        return Verdict(
            sufficiency=sufficiency,
            next_query=0 if candidates else None,
            order=tuple(piece.id for piece in order),
            spans=tuple(spans),
        )

    async def _scores(self, brief: Brief, texts: Iterable[str]) -> list[float]:
        """From 0 to 1."""
        fits = await asyncio.gather(*(asyncio.to_thread(self._ranker.score, brief.question, text) for text in texts))
        return [1 / (1 + exp((_ENOUGH - fit) / 2)) for fit in fits]
