"""Carry out one action through the ports, and say how it ended. A failure of the outside is an outcome too."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from orchestrator.calls import ActionCall
from orchestrator.errors import (
    BadReply,
    BudgetSpent,
    KeyRejected,
    ResearchError,
    ServiceError,
    StoodAside,
    StorageError,
    Unreadable,
    explained,
)
from orchestrator.masking import holds_credential, mask_credentials
from orchestrator.model import events as ev
from orchestrator.model.actions import Assess, Outline, Propose, Rank, Read, Search, Work, Write
from orchestrator.model.document import Document
from orchestrator.model.family import Topic
from orchestrator.model.values import Draft, Evidence, Query, Ranking, Result, Scored, Verdict
from orchestrator.policy.conflicts import age, reconcile
from orchestrator.policy.reports import spots, survey
from orchestrator.policy.screening import kept_on_trust, screen_page, screen_results
from orchestrator.policy.second_opinion import beside
from orchestrator.policy.subjects import unmentioned
from orchestrator.ports.judge import JudgePlugin
from orchestrator.ports.plugin import returned
from orchestrator.ports.source import Found, Page, Reading, SourcePlugin
from orchestrator.ports.writer import WriterPlugin
from orchestrator.quoting import citations
from orchestrator.quoting.model_text import links
from orchestrator.quoting.support import Weigh
from orchestrator.text.urls import canonical

MAX_MESSAGE = 600
BY_WORDS_ALONE = (
    "The claims were checked by their words alone, as the entailment model is not on this machine. "
    "One run with a model and `judge: local` fetches it, unless that is private."
)
CAUSES: dict[type[Exception], ev.Cause] = {
    KeyRejected: "key",
    BadReply: "bad_reply",
    BudgetSpent: "budget",
    StoodAside: "stood_aside",
}


@dataclass(frozen=True, slots=True)
class Ports:
    """All of the outside that one run may use."""

    sources: Sequence[SourcePlugin]
    """In the order of `Settings.sources`."""
    judges: Mapping[str, JudgePlugin]
    """The run's own, its stand-in, and the lexical."""
    writers: Mapping[str, WriterPlugin]
    """The run's own, and the extractive."""
    judge: str
    writer: str
    notes: tuple[str, ...] = ()
    """Why the judge is not the best one."""
    stand_in: str = "lexical"
    entailer: Callable[[], Awaitable[Weigh]] | None = None
    """Gives the entailment model if it is on this machine, or raises `ServiceError`. None where none is to be used."""

    async def perform(self, work: Work, call: ActionCall) -> ev.Outcome:
        """Only a failure to store gets out: with no journal, nothing more may happen."""
        # What runs on this machine is not cut short, so that a spent budget still gets an answer.
        seconds = None if self._is_local(work) else call.seconds_left
        if (only_helps := self._only_helps(work)) and seconds is not None:
            seconds /= 2
        deadline = call.deadline = asyncio.timeout(seconds)
        try:
            async with deadline:
                outcome = await self._perform(work, call)
        except StorageError:
            raise
        except Exception as error:
            if only_helps and deadline.expired():
                outcome = failure(work, StoodAside("it took half of what was left of budget.seconds"))
            else:
                outcome = failure(work, error, out_of_time=deadline.expired())
        return outcome.model_copy(update={"usage": call.usage, "requested": call.requested})

    def _only_helps(self, work: Work) -> bool:
        """The keyless path can do this too, so a model may not use up on it the time that the run needs to go on."""
        if isinstance(work, Rank | Assess):
            return self.judges[work.by].stand_in == "local"
        return isinstance(work, Propose | Outline)

    def _is_local(self, work: Work) -> bool:
        match work:
            case Search():
                return work.traits.free or bool(work.recalled)
            case Read():
                return self.sources[work.listed.result.source].traits.free
            case Rank() | Assess():
                return not self.judges[work.by].remote
        return not self.writers[work.by].remote

    async def _perform(self, work: Work, call: ActionCall) -> ev.Outcome:
        match work:
            case Search():
                source = self.sources[work.source]
                found = (
                    Found(work.recalled) if work.recalled else returned(await source.search(work.query, call), Found)
                )
                hits = [returned(result, Result) for result in found.results]
                results = screen_results(hits, work.source, work.traits, call.settings)
                return ev.Searched(action=work.id, results=results, note=found.note, manifest=found.manifest)
            case Rank():
                ranking = returned(await self.judges[work.by].rank(work.brief, work.listed, call), Ranking)
                return ev.Ranked(action=work.id, by=work.by, ranking=ranking)
            case Read():
                return await self._read(work, call)
            case Assess():
                return await self._assess(work, call)
            case Outline():
                return await self._outline(work, call)
            case Propose():
                return await self._propose(work, call)
            case Write():
                return await self._write(work, call)

    async def _read(self, work: Read, call: ActionCall) -> ev.PageRead:
        result = work.listed.result
        reading = Reading(result, frozenset(work.banned), work.listed.opened or work.stored)
        with explained(f"the source '{call.settings.sources[result.source].kind}' failed"):
            page = returned(await self.sources[result.source].read(reading, call), Page)
        document, flags = await screen_page(page, result)
        if not call.settings.period.holds(result.date or document.date):
            document = replace(document, passages=())
        have = {piece.text for piece in work.brief.evidence if piece.key == result.key}
        fresh = Document(document.title, tuple(passage for passage in document.passages if passage.text not in have))
        with explained(f"the judge '{work.judge}' failed"):
            taken = spots.take(work.spots, result.key, fresh)
            if fresh.passages and not taken:
                taken = await self.judges[work.judge].take(work.brief, work.listed, fresh)
            taken = tuple(returned(passage, Scored) for passage in taken)
        quotable = " ".join(passage.text for passage in taken)
        lacks = unmentioned(work.brief.question, result.url, result.title, document, quotable) if taken else ()
        return ev.PageRead(
            action=work.id,
            key=result.key,
            url=page.url,
            address=canonical(page.url),
            title=document.title,
            digest=page.digest,
            passages=tuple(passage.model_copy(update={"lacks": lacks}) for passage in taken),
            flagged=flags,
            kept_on_trust=kept_on_trust(taken, result),
            date=document.date,
            abstract_only=page.abstract_only[:MAX_MESSAGE],
            notes=document.notes,
            edition=age.edition(result.id, document),
            headings=survey.surveyed(work.brief.question, work.listed, document, taken),
        )

    async def _assess(self, work: Assess, call: ActionCall) -> ev.Assessed:
        verdict = returned(await self.judges[work.by].assess(work.brief, work.candidates, call), Verdict)
        known = verdict.flagged.keys() <= {piece.id for piece in work.brief.evidence}
        offered = verdict.next_query is None or 0 <= verdict.next_query < len(work.candidates)
        if not known or not offered or (verdict.sufficiency is None and not verdict.flagged):
            raise BadReply("the verdict does not fit the question")
        return ev.Assessed(action=work.id, by=work.by, verdict=verdict)

    async def _outline(self, work: Outline, call: ActionCall) -> ev.Outlined:
        topics = [returned(topic, Topic) for topic in await self.writers[work.by].outline(work.brief, call)]
        marks = {"confidential": any(piece.confidential for piece in work.brief.evidence), "spots": ()}
        usable = (t for t in topics if t.question.strip() and not holds_credential(f"{t.heading} {t.question}"))
        kept = tuple(topic.model_copy(update=marks) for topic in usable)
        return ev.Outlined(action=work.id, by=work.by, topics=kept[: call.settings.max_sections])

    async def _propose(self, work: Propose, call: ActionCall) -> ev.Proposed:
        queries = tuple(returned(q, Query) for q in await self.writers[work.by].propose(work.brief, work.retired, call))
        # A model may have put anything that it was shown into any query.
        shown: tuple[Evidence | Query, ...] = (*work.brief.evidence, *work.brief.tried, *work.retired)
        if work.by != "extractive" and any(item.confidential for item in shown):
            queries = tuple(query.model_copy(update={"confidential": True}) for query in queries)
        return ev.Proposed(
            action=work.id, by=work.by, queries=tuple(q for q in queries if not holds_credential(q.text))
        )

    async def _write(self, work: Write, call: ActionCall) -> ev.Written:
        draft, keyless, spans = await self._drafted(work.by, work, call), None, work.assignment.spans
        cited = {quote.evidence for claim in draft.claims for quote in claim.quotes}
        if work.by != "extractive" and any(spans or links(p.text) for p in work.brief.evidence if p.id in cited):
            keyless = await self._checked(await self._drafted("extractive", work, call), work, call, trusted=True)
        draft = await self._checked(draft, work, call, trusted=work.by == "extractive", keyless=keyless)
        if keyless and spans and draft.claims:
            draft = beside(draft, keyless, work.brief.question, call.settings.choices, enough=work.assignment.enough)
        draft = reconcile(draft, work.brief.evidence, work.brief.question)
        retracted = bool(draft.claims) and all(quote.evidence in work.retracted for quote in draft.claims[0].quotes)
        return ev.Written(action=work.id, by=work.by, draft=draft.model_copy(update={"retracted": retracted}))

    async def _drafted(self, writer: str, work: Write, call: ActionCall) -> Draft:
        return returned(await self.writers[writer].write(work.brief, work.assignment, call), Draft)

    async def _checked(
        self, draft: Draft, work: Write, call: ActionCall, *, trusted: bool, keyless: Draft | None = None
    ) -> Draft:
        """The entailment model is loaded only for a claim that its words alone do not settle."""
        check = partial(
            citations.check,
            draft,
            work.brief.evidence,
            question=work.brief.question,
            choices=call.settings.choices,
            trusted=trusted,
            keyless=keyless,
        )
        unsettled: list[str] = []
        by_words = check(weigh=lambda _, claim: unsettled.append(claim))
        if not unsettled or not self.entailer:
            return by_words
        try:
            return await asyncio.to_thread(check, weigh=await self.entailer())
        except ServiceError:
            return by_words.model_copy(update={"gaps": (*by_words.gaps, BY_WORDS_ALONE)})


def failure(work: Work, error: BaseException, *, out_of_time: bool = False) -> ev.Failed | ev.ReadFailed:
    """The outcome that records an error."""
    text = str(error) if isinstance(error, ResearchError) else f"unexpected {type(error).__name__}: {error}"
    message = "budget.seconds is spent" if out_of_time else mask_credentials(text[: 4 * MAX_MESSAGE])[:MAX_MESSAGE]
    if isinstance(work, Read):
        result, unreadable = work.listed.result, error if isinstance(error, Unreadable) else Unreadable(message)
        citable = result.url.lower().startswith(("http://", "https://")) or result.confidential
        return ev.ReadFailed(
            action=work.id,
            key=result.key,
            url=result.url,
            attempt=work.attempt,
            reason=message,
            may_pass=unreadable.may_pass,
            keep_snippet=unreadable.keep_snippet and citable,
        )
    known = (cause for kind, cause in CAUSES.items() if isinstance(error, kind))
    return ev.Failed(
        action=work.id, by=work.by, cause="time" if out_of_time else next(known, "service"), message=message
    )
