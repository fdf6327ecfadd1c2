"""The three questions of a round, put to the ranker and the reader. docs/judges.md tells the method."""

import asyncio
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from adapters.judges.lexical import LexicalJudge
from adapters.judges.local.answers import AnswerSpan, ReaderInput, readings, weigh
from adapters.judges.local.calibration import Calibration
from adapters.judges.local.enough import features_of_enough
from adapters.judges.local.loading import shared_models
from adapters.judges.local.page_order import Candidate, Link, arrange
from adapters.judges.local.passage_score import as_shown, is_sectioned, passage_score, promise
from adapters.judges.local.questions import gist
from adapters.judges.local.quoting import Stretch, stretches, support, to_quote
from adapters.models.encoders import Extract
from adapters.models.store import Models
from adapters.services import Services
from orchestrator.model.document import Document, Passage
from orchestrator.model.settings import Settings
from orchestrator.model.values import Evidence, Listed, Query, Ranking, Score, Scored, Span, Verdict
from orchestrator.policy.excerpts import SURE, best_passages
from orchestrator.ports.call import Call
from orchestrator.ports.judge import Brief, JudgePlugin
from orchestrator.text.terms import is_english

T = TypeVar("T")
R = TypeVar("R")

_RESULTS_SCORED = 20
_FOLLOW_UPS_SCORED = 16
_RESULTS_DEEPENED = 6
_PASSAGES_SCORED = 5
_PASSAGES_TAKEN = 4
_MAX_THREADS = 4
_CERTAIN = 0.8
_ANSWERABLE = 0.35


class LocalJudge(JudgePlugin):
    """Both models know English only, and harm other languages: there the lexical judge does the work."""

    remote = False

    def __init__(self, models: Models, calibration: Calibration | None = None) -> None:
        self._models = models
        self._calibration = calibration or Calibration.fitted()
        self._lexical = LexicalJudge()
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS), "judge")

    @classmethod
    async def open(cls, settings: Settings, services: Services) -> Self:
        models = await shared_models(services.progress, download=not settings.private)
        services.on_close((judge := cls(models))._threads.shutdown)
        return judge

    async def rank(self, brief: Brief, listed: tuple[Listed, ...], call: Call) -> Ranking:
        if not _in_english(brief.question, (item.result.snippet for item in listed)):
            return await self._lexical.rank(brief, listed, call)
        count = max(call.settings.top_k, _how_many(brief))
        promising = sorted(listed, key=promise)
        items = {item.result.key: item for item in promising[:count]}
        scored = await self._passage_scores(brief, [(item, _snippet(item)) for item in items.values()])
        deepened = sorted(scored, key=lambda key: -scored[key][0].score)[: _RESULTS_DEEPENED * (brief.round == 1)]
        more = [(items[key], passage) for key in deepened for passage in items[key].result.passages[:2]]
        for key, passages in (await self._passage_scores(brief, more)).items():
            scored[key] += passages
        read = _by_page(brief.evidence)
        pages = [_page(key, pieces[0].title, pieces) for key, pieces in read.items()]
        pages += [_page(key, items[key].result.title, found) for key, found in scored.items() if key not in read]
        page_order = arrange(gist(brief.question), pages, self._calibration.page_order)
        chances = {link.page.key: link.probability for link in page_order if link.page.key in items}
        unjudged = tuple(item.result.key for item in promising[count:])
        return Ranking(
            order=tuple(chances),
            scores={key: Score(relevance=chance) for key, chance in chances.items()},
            unjudged=unjudged,
        )

    async def take(self, brief: Brief, listed: Listed, document: Document) -> tuple[Scored, ...]:
        if not _in_english(brief.question, (passage.text for passage in document.passages)):
            return await self._lexical.take(brief, listed, document)
        likely = best_passages(brief, listed, document, count=_PASSAGES_SCORED if brief.round == 1 else 2)
        scored = await self._passage_scores(
            brief, [(listed, Passage(found.text, found.where, False, found.anchor, found.kinds)) for found in likely]
        )
        return tuple(sorted(scored.get(listed.result.key, ()), key=lambda found: -found.score)[:_PASSAGES_TAKEN])

    async def assess(self, brief: Brief, candidates: tuple[Query, ...], call: Call) -> Verdict:
        question = gist(brief.question)
        if not brief.evidence or not _in_english(question, (piece.text for piece in brief.evidence)):
            return await self._lexical.assess(brief, candidates, call)
        pieces = _by_page(brief.evidence)
        page_order = arrange(
            question, [_page(key, of[0].title, of) for key, of in pieces.items()], self._calibration.page_order
        )
        asked = readings(question, page_order, pieces)
        extracts = await self._read(asked)
        answers = weigh(question, list(zip(asked, extracts, strict=True)), page_order, self._calibration.answer)
        best = [pieces[link.page.key][0] for link in page_order[:3]]
        fits = await self._each(lambda p: self._models.ranker.score(question, as_shown(p.title, p.where, p.text)), best)
        features = features_of_enough(brief, page_order, answers, max(fits))
        top = [link.page for link in page_order[:5]]
        text = " ".join(page.text for page in top[:3])
        sufficiency = self._calibration.enough(features, keys=[page.key for page in top], text=text)
        return Verdict(
            sufficiency=sufficiency,
            next_query=0 if candidates else None,
            order=tuple(piece.id for link in page_order for piece in pieces[link.page.key]),
            spans=await self._spans(question, page_order, pieces, answers, sufficiency),
        )

    async def _spans(
        self,
        question: str,
        page_order: Sequence[Link],
        pieces: dict[str, list[Evidence]],
        answers: Sequence[AnswerSpan],
        sufficiency: float,
    ) -> tuple[Span, ...]:
        """The short answer, if both the reader and the evidence bear it out, then what else is worth quoting."""
        confidence = answers[0].span.confidence if answers and sufficiency >= _ANSWERABLE else 0.0
        if confidence >= _CERTAIN:
            return tuple(support(question, answers[0], page_order, pieces))

        def fit(stretch: Stretch) -> float:
            shown = as_shown(stretch.evidence.title, stretch.evidence.where, stretch.text)
            return self._models.ranker.score(question, shown)

        found = stretches(question, page_order, pieces, answers)
        quoted = to_quote(question, found, await self._each(fit, found), answers, self._calibration.quote)
        return (answers[0].span, *quoted) if confidence >= SURE else tuple(quoted)

    async def _passage_scores(
        self, brief: Brief, passages: Sequence[tuple[Listed, Passage]]
    ) -> dict[str, list[Scored]]:
        """By the key of their result."""
        ranker, model = self._models.ranker, self._calibration.passage_score
        scores = await self._each(lambda pair: passage_score(gist(brief.question), *pair, ranker, model), passages)
        found: dict[str, list[Scored]] = {}
        for (item, passage), score in zip(passages, scores, strict=True):
            found.setdefault(item.result.key, []).append(Scored.of(passage, score))
        return found

    async def _read(self, asked: Iterable[ReaderInput]) -> list[Extract]:
        return await self._each(lambda reading: self._models.reader.read(reading.question, reading.text), asked)

    async def _each(self, work: Callable[[T], R], inputs: Iterable[T]) -> list[R]:
        loop = asyncio.get_running_loop()
        return await asyncio.gather(*(loop.run_in_executor(self._threads, work, each) for each in inputs))


def _how_many(brief: Brief) -> int:
    """Results that the ranker sees. In a manual, following up a name seldom finds what the question did not."""
    if brief.round == 1:
        return _RESULTS_SCORED
    best = brief.evidence[:1]
    return _FOLLOW_UPS_SCORED // (2 if best and is_sectioned(best[0].title, best[0].where) else 1)


def _in_english(question: str, texts: Iterable[str]) -> bool:
    """A question is too short to tell by itself."""
    return is_english(" ".join([question, *(text[:300] for _, text in zip(range(8), texts, strict=False))]))


def _snippet(item: Listed) -> Passage:
    return item.result.matches[0]


def _by_page(evidence: Iterable[Evidence]) -> dict[str, list[Evidence]]:
    pages: dict[str, list[Evidence]] = {}
    for piece in sorted(evidence, key=lambda piece: -piece.score):
        pages.setdefault(piece.key, []).append(piece)
    return pages


def _page(key: str, title: str, passages: Sequence[Scored | Evidence]) -> Candidate:
    best = sorted(passages, key=lambda passage: -passage.score)[:2]
    return Candidate(
        key,
        title,
        "\n".join(passage.text for passage in best),
        best[0].score,
        sectioned=is_sectioned(title, best[0].where),
    )
