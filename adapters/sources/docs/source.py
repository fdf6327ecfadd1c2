"""The `docs` source: a folder, a file, a JSONL corpus or a site, searched through an index of its passages."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import unquote
from weakref import WeakKeyDictionary

from adapters.services import Services
from adapters.sources.docs.gaps import gaps
from adapters.sources.docs.indexing import IndexedFolder
from adapters.sources.docs.meaning import Meaning
from adapters.sources.docs.options import DocsOptions, is_site
from adapters.sources.docs.patterns import Patterns
from orchestrator.errors import StorageError, Unreadable
from orchestrator.model.period import Period
from orchestrator.model.values import Query, Result, Traits
from orchestrator.policy.reports.survey import headings_of
from orchestrator.ports.call import Call
from orchestrator.ports.index import Hit, Index, IndexLost, IndexReport
from orchestrator.ports.source import Found, Page, Reading, SourcePlugin

if TYPE_CHECKING:
    from adapters.sources.docs.crawl.mirror import Mirror

RESULTS = 20
FOLLOW_UP_RESULTS = 8
"""For a query made from the evidence. Several of those run in one round."""

MAX_INDEX_AGE = 60.0

T = TypeVar("T")


_PASSES: WeakKeyDictionary[Index, asyncio.Lock] = WeakKeyDictionary()
"""Sources over one folder share its index, which takes one pass at a time."""


class DocsSource(SourcePlugin):
    traits = Traits(free=True, confidential=True, sends_queries=False)
    Options = DocsOptions

    def __init__(self, options: DocsOptions, services: Services) -> None:
        self.traits = self.traits.model_copy(update={"trusted": options.trusted})
        patterns = Patterns(options.include, options.exclude)
        self._mirror: Mirror | None = None
        self._collection: IndexedFolder | Mirror
        if is_site(options.target):
            from adapters.sources.docs.crawl import mirror

            self._collection = self._mirror = mirror.Mirror(options, patterns, services)
            self.addresses = (options.target,)
        else:
            self._collection = IndexedFolder(options.target, patterns, services)
        self._index, self._scope = self._collection.index, self._collection.scope
        self.meaning = Meaning(self._index, self._scope, self._ask, services, options)
        self._fresh_until = 0.0
        self._report: IndexReport | None = None
        self._refreshing = _PASSES.setdefault(self._index, asyncio.Lock())
        self._begun = self._ended = 0
        """The numbers of the last pass that began, and of the last that ended well."""

    async def prepare(self, call: Call) -> None:
        """A long batch or a server notices edits, and spends a twentieth of its time at most on looking for them."""
        if (began := time.monotonic()) >= self._fresh_until:
            await self.refresh(call)
            self._fresh_until = time.monotonic() + min(20 * (time.monotonic() - began), MAX_INDEX_AGE)
        await self.meaning.prepare(call)

    async def refresh(self, call: Call, *, now: bool = False) -> IndexReport:
        """Index what is new or changed, and forget what has gone. Raises `BadInput` if the folder is not there.

        A site is asked once a day, or `now`.
        """
        asked_at = self._begun
        async with self._refreshing:
            # Runs that start together share a pass, provided that it began after they asked.
            if self._report and self._ended > asked_at:
                return self._report
            report = await _twice(lambda: self._pass(call, now))
        if now and self._mirror:
            self._mirror.check(report)
        return report

    async def _pass(self, call: Call, now: bool = False) -> IndexReport:
        self._begun += 1
        try:
            self._report = await self._collection.update(call, now=now)
        except IndexLost:
            self._report = None
            raise
        self._ended = self._begun
        return self._report

    async def search(self, query: Query, call: Call) -> Found:
        limit = FOLLOW_UP_RESULTS if query.origin == "evidence" else max(RESULTS, call.settings.top_k)
        near = await self.meaning.near(query, call)
        asked = (query.text, limit, near.passages, self._scope, call.settings.period)
        hits, report = await self._ask(lambda: self._index.search(*asked), call)
        if self._mirror:
            self._mirror.check(report)
        results = tuple(map(self._result, hits))
        if query.broad:
            results, _ = await self._ask(lambda: self._surveyed(query.text, hits, call.settings.period), call)
        return Found(results, note=f"{gaps(report, self._collection.name)} {near.note}".strip())

    def _surveyed(self, topic: str, hits: list[Hit], period: Period) -> tuple[Result, ...]:
        """The hits and the documents that are headed by the topic, each with what its headings have on it."""
        subject, headed = self._index.survey(topic, self._scope, period)
        results = []
        for hit in (*hits, *(each for each in headed if all(each.address != hit.address for hit in hits))):
            entry, matched = self._index.entry(hit.address), {p.text for p in hit.passages if p.rank is not None}
            headings = headings_of(entry.document, subject, matched) if entry else ()
            results.append(self._result(hit).model_copy(update={"headings": headings}))
        return tuple(results)

    async def read(self, reading: Reading, call: Call) -> Page:
        """The document as it was at the last refresh."""
        url = reading.result.url
        address = self._collection.address_of(url)
        entry, report = await self._ask(lambda: self._index.entry(address), call)
        if entry:
            return Page(entry.document, url, entry.digest)
        path = unquote(address.partition("#")[0])
        reasons = (skipped.reason for skipped in report.skipped if skipped.path == path and not skipped.line)
        reason = next(reasons, "")
        raise Unreadable(reason or "it is no longer there", gone=not reason)

    async def reread(self, reading: Reading, call: Call) -> Page:
        return await (self._mirror.open(reading.result.url, call) if self._mirror else super().reread(reading, call))

    async def _ask(self, question: Callable[[], T], call: Call) -> tuple[T, IndexReport]:
        async def attempt() -> tuple[T, IndexReport]:
            if not (report := self._report):
                async with self._refreshing:
                    report = self._report or await self._pass(call)
            try:
                return await asyncio.to_thread(question), report
            except IndexLost:
                self._report = None
                raise

        return await _twice(attempt)

    def _result(self, hit: Hit) -> Result:
        url, best = self._collection.url_of(hit.address), hit.passages[0]
        return Result(
            id=hit.id,
            url=url,
            key=url,
            title=hit.title,
            snippet=best.text,
            where=best.where,
            anchor=best.anchor,
            kinds=best.kinds,
            rank=best.rank,
            date=hit.date,
            passages=hit.passages[1:],
        )


async def _twice(work: Callable[[], Awaitable[T]]) -> T:
    """A lost index has emptied itself, so the second attempt builds it again."""
    try:
        return await work()
    except IndexLost:
        try:
            return await work()
        except IndexLost as error:
            raise StorageError(
                "The document index was damaged again as soon as it was built; check the disk."
            ) from error
