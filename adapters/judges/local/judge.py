"""The three questions of a round, put to small models on this machine. docs/judges.md tells the method."""

import asyncio
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from adapters.http.threads import detached
from adapters.judges.lexical import LexicalJudge
from adapters.judges.local import verdicts
from adapters.judges.local.answers import short_answer
from adapters.judges.local.calibration import Calibration, log_odds
from adapters.judges.local.confidence import ENOUGH, confidence, sufficiency
from adapters.judges.local.multilingual import MultilingualJudge
from adapters.judges.local.offers import examine, weigh
from adapters.judges.local.page_order import Link, arrange, as_pages, by_page
from adapters.judges.local.passage_score import is_sectioned, most_promising, passage_score
from adapters.judges.local.questions import gist
from adapters.judges.local.quoting import excerpt, likely, support
from adapters.judges.local.yes_or_no import settle
from adapters.models import store
from adapters.models.entailer import Entailer
from adapters.services import Services
from orchestrator.errors import ServiceError
from orchestrator.model.document import Document, Passage
from orchestrator.model.settings import Settings
from orchestrator.model.values import Evidence, Listed, Query, Ranking, Score, Scored, Verdict
from orchestrator.policy.excerpts import MAX_QUOTES, best_passages
from orchestrator.policy.subjects import unmentioned
from orchestrator.ports.call import Call
from orchestrator.ports.judge import Brief, JudgePlugin
from orchestrator.ports.progress import Progress, silent
from orchestrator.text.languages import language_of
from orchestrator.text.terms import is_english

T = TypeVar("T")
R = TypeVar("R")

_SCORED = 30
_FOLLOW_UPS_SCORED = 16
_FOLLOW_UPS_IN_A_MANUAL = 6
"""There, following up a name seldom finds what the question did not."""
_SCORED_IN_A_PAGE = 6
_TAKEN = 8
_EXAMINED = 7
_BEHIND = 4.5
"""A passage counts if its score is within this many log-odds of the best."""
_MAX_THREADS = 4


class LocalJudge(JudgePlugin):
    """Its models know English only, and harm other languages: there `foreign` does the work."""

    remote = False

    def __init__(
        self,
        models: store.Models,
        calibration: Calibration | None = None,
        foreign: JudgePlugin | None = None,
        progress: Progress = silent,
    ) -> None:
        self._models, self._progress = models, progress
        self._calibration = calibration or Calibration.fitted()
        self._foreign = foreign or LexicalJudge()
        self._entailer: Entailer | None = None
        self._no_entailer = ""
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS), "judge")

    @classmethod
    async def open(cls, settings: Settings, services: Services) -> Self:
        progress, download = services.progress, not settings.private
        models, foreign = await detached(lambda: store.load(progress, download=download)), None
        if settings.embedder == "multilingual":
            foreign = MultilingualJudge(await store.MULTILINGUAL_RANKER.aget(progress, download=download))
        services.on_close((judge := cls(models, None, foreign, progress))._threads.shutdown)
        return judge

    async def load(self, settings: Settings) -> tuple[str, ...]:
        """The entailment model is fetched for the first verdict, or the first writer whose claims it is to check.

        A failure is not tried again. A run whose claims go without it says so itself.
        """
        own_words = bool(settings.model) if settings.writer == "auto" else settings.writer != "extractive"
        if not (own_words or _wants_a_verdict(settings)):
            return ()
        if not self._entailer and not self._no_entailer:
            try:
                self._entailer = await store.ENTAILER.aget(self._progress, download=not settings.private)
            except ServiceError as error:
                self._no_entailer = f"No verdict could be given: {str(error).rstrip('.')}."
        return (self._no_entailer,) if self._no_entailer and _wants_a_verdict(settings) else ()

    async def rank(self, brief: Brief, listed: tuple[Listed, ...], call: Call) -> Ranking:
        if not _in_english(brief.question, (item.result.snippet for item in listed)):
            return await self._foreign.rank(brief, listed, call)
        promising = most_promising(listed)[: max(call.settings.top_k, _how_many(brief))]
        scored, read = await self._passage_scores(brief, promising), by_page(brief.evidence)
        titles = {item.result.key: item.result.title for item in listed}
        pages = as_pages(scored | read, titles | {key: pieces[0].title for key, pieces in read.items()})
        page_order = arrange(gist(brief.question), pages, self._calibration.page_order)
        chances = {link.page.key: link.probability for link in page_order if link.page.key in scored}
        return Ranking(
            order=tuple(chances),
            scores={key: Score(relevance=chance) for key, chance in chances.items()},
            unjudged=tuple(key for key in titles if key not in scored),
        )

    async def take(self, brief: Brief, listed: Listed, document: Document) -> tuple[Scored, ...]:
        if not _in_english(brief.question, (passage.text for passage in document.passages)):
            return await self._foreign.take(brief, listed, document)
        # A source that ranks passages has looked through the whole page already.
        ranked = [each.text for each in listed.result.matches if each.rank is not None and each.rank < _SCORED]
        fresh = {each.text for each in document.passages}
        texts = set([text for text in ranked if text in fresh][: _SCORED if brief.round == 1 else 2])
        if not texts and not ranked:
            count = _SCORED_IN_A_PAGE if brief.round == 1 else 2
            texts = {each.text for each in best_passages(brief, listed, document, count=count)}
        passages = {each.text: each for each in reversed(document.passages) if each.text in texts}
        scored = await self._passage_scores(brief, [(listed, each) for each in passages.values()])
        return tuple(_near_the_best(scored.get(listed.result.key, []))[:_TAKEN])

    async def assess(self, brief: Brief, candidates: tuple[Query, ...], call: Call) -> Verdict:
        next_query = 0 if candidates else None
        if not brief.evidence:
            return Verdict(sufficiency=0.0, next_query=next_query)
        if not _in_english(brief.question, (piece.text for piece in brief.evidence)):
            verdict = await self._foreign.assess(brief, candidates, call)
            return verdict.model_copy(update={"stood_in": "lexical"} if isinstance(self._foreign, LexicalJudge) else {})
        brief = brief.model_copy(update={"evidence": tuple(_with_lacks(brief.question, p) for p in brief.evidence)})
        pieces = by_page(brief.evidence)
        pages = as_pages(pieces, {key: of[0].title for key, of in pieces.items()})
        page_order = arrange(gist(brief.question), pages, self._calibration.page_order)
        settled = await self._verdict(brief, call.settings)
        # Where that found none, a language model still may, if the evidence is on the point.
        left_open = bool(call.settings.model and (not settled.spans[0].says if settled else call.settings.choices))
        verdict = settled if settled and not left_open else await self._answer(brief, page_order, call.settings)
        cited = [piece.key for span in verdict.spans[:1] for piece in brief.evidence if piece.id == span.evidence]
        keys = dict.fromkeys([*cited, *(link.page.key for link in page_order)])
        order = tuple(piece.id for key in keys for piece in pieces[key])
        return verdict.model_copy(update={"next_query": next_query, "order": order, "left_open": left_open})

    async def _verdict(self, brief: Brief, settings: Settings) -> Verdict | None:
        if not (entailer := self._entailer) or not _wants_a_verdict(settings):
            return None
        best = _distinct(sorted(brief.evidence, key=lambda piece: -piece.score))[:_TAKEN]
        ranker, choices = self._models.ranker, settings.choices
        (verdict,) = await self._each(lambda of: settle(entailer, ranker, brief.question, choices, of), [best])
        return verdict

    async def _answer(self, brief: Brief, page_order: Sequence[Link], settings: Settings) -> Verdict:
        question, models, fitted = gist(brief.question), self._models, self._calibration
        links, pieces = {link.page.key: link for link in page_order}, by_page(brief.evidence)
        led_to = [pieces[link.page.key][0] for link in page_order[:3] if link.parent]
        best = _distinct([*led_to, *_near_the_best(brief.evidence)])[:_EXAMINED]
        offers = await self._each(lambda piece: examine(models, question, piece, links[piece.key]), best)
        weighed = weigh(question, offers, brief.evidence, fitted.offer)
        first, *others = await self._each(lambda o: excerpt(models.ranker, question, o), likely(question, weighed))
        quoted = [first, *support(question, weighed[0][1], page_order, pieces), *others][:MAX_QUOTES]
        chance = confidence(question, brief, page_order, weighed, quoted, fitted.confidence)
        said = short_answer(question, weighed, first, fitted.short_answer)
        if settings.choices and not settings.model:  # the answer must be one of them, and none was found
            return Verdict(sufficiency=0.0, spans=tuple(each.span() for each in quoted))
        if chance < ENOUGH:  # with no answer, more of the nearest passages are worth a look
            nearest = [o for o in likely(question, weighed, 0) if all(o.piece is not each.piece for each in quoted)]
            quoted += await self._each(
                lambda o: excerpt(models.ranker, question, o), nearest[: MAX_QUOTES - len(quoted)]
            )
            said = ""
        elif said:  # further passages could only add doubt where there is none
            quoted = [each for each in quoted if each not in others]
        spans = (first.span(said), *(each.span() for each in quoted[1:]))
        return Verdict(sufficiency=sufficiency(chance), confidence=round(chance, 2), spans=spans)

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

    async def _each(self, work: Callable[[T], R], inputs: Iterable[T]) -> list[R]:
        loop = asyncio.get_running_loop()
        return await asyncio.gather(*(loop.run_in_executor(self._threads, work, each) for each in inputs))


S = TypeVar("S", Scored, Evidence)


def _near_the_best(passages: Iterable[S]) -> list[S]:
    ranked = sorted(passages, key=lambda each: -each.score)
    return [each for each in ranked if log_odds(each.score) >= log_odds(ranked[0].score) - _BEHIND]


def _distinct(pieces: Iterable[Evidence]) -> list[Evidence]:
    """A manual has the same words on several pages. Under other names in the question they are not the same."""
    kept: dict[tuple[str, tuple[str, ...]], Evidence] = {}
    for piece in pieces:
        kept.setdefault((piece.text, piece.lacks), piece)
    return list(kept.values())


def _with_lacks(question: str, piece: Evidence) -> Evidence:
    """Of a page that did not open, the snippet is all that is known."""
    if piece.read:
        return piece
    lacks = unmentioned(question, piece.url, piece.title, Document("", (Passage(piece.text),)), piece.text)
    return piece.model_copy(update={"lacks": lacks})


def _wants_a_verdict(settings: Settings) -> bool:
    return bool(settings.choices) or verdicts.is_polar(settings.question)


def _how_many(brief: Brief) -> int:
    """Passages that the ranker sees."""
    if not brief.evidence:
        return _SCORED
    best = brief.evidence[0]
    return _FOLLOW_UPS_IN_A_MANUAL if is_sectioned(best.title, best.where) else _FOLLOW_UPS_SCORED


def _in_english(question: str, texts: Iterable[str]) -> bool:
    """A question is often too short to tell by itself."""
    sample = " ".join([question, *(text[:300] for _, text in zip(range(8), texts, strict=False))])
    return language_of(question) in (None, "en") and is_english(sample)
