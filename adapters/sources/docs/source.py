"""The `docs` source: a folder, a file or a JSONL corpus, searched through an index of its passages."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote

from pydantic import Field

from adapters.formats.limits import NO_TEXT
from adapters.services import Services
from adapters.sources.docs.folder import Folder
from adapters.sources.docs.indexing import Indexing
from adapters.sources.docs.meaning import Meaning
from orchestrator.errors import StorageError, Unreadable
from orchestrator.model.settings import LocalPath
from orchestrator.model.values import Query, Result, Traits
from orchestrator.ports.call import Call
from orchestrator.ports.index import NO_DOCUMENTS, Hit, IndexLost, IndexReport
from orchestrator.ports.progress import Progress, silent
from orchestrator.ports.source import Found, Page, Reading, SourceOptions, SourcePlugin

RESULTS = 20
FOLLOW_UP_RESULTS = 8
"""For a query made from the evidence. Several of those run in one round."""

MAX_INDEX_AGE = 60.0

T = TypeVar("T")


class DocsSource(SourcePlugin):
    traits = Traits(free=True, confidential=True, sends_queries=False)

    class Options(SourceOptions):
        target: LocalPath = Field(description="a path")

    def __init__(self, options: Options, services: Services) -> None:
        self._folder = Folder(Path(options.target))
        self._index = services.document_index(str(self._folder.root))
        self._parsers, self._progress = services.parsers, services.progress
        self.meaning = Meaning(self._index, self._ask, services, str(self._folder.root))
        self._fresh_until = 0.0
        self._report: IndexReport | None = None
        self._refreshing = asyncio.Lock()
        self._begun = self._ended = 0
        """The numbers of the last pass over the folder that began, and of the last that ended well."""

    async def prepare(self, call: Call) -> None:
        """A long batch or a server notices edits, and spends a twentieth of its time at most on looking for them."""
        if (began := time.monotonic()) >= self._fresh_until:
            await self.refresh(self._progress)
            self._fresh_until = time.monotonic() + min(20 * (time.monotonic() - began), MAX_INDEX_AGE)
        await self.meaning.prepare(call)

    async def refresh(self, progress: Progress = silent) -> IndexReport:
        """Index what is new or changed, and forget what has gone. Raises `BadInput` if the folder is not there."""
        asked_at = self._begun
        async with self._refreshing:
            # Runs that start together share a pass, provided that it began after they asked.
            if self._report and self._ended > asked_at:
                return self._report
            return await _twice(lambda: self._pass(progress))

    async def _pass(self, progress: Progress) -> IndexReport:
        self._begun += 1
        try:
            self._report = await Indexing(self._folder, self._index, self._parsers, progress).run()
        except IndexLost:
            self._report = None
            raise
        self._ended = self._begun
        return self._report

    async def search(self, query: Query, call: Call) -> Found:
        limit = FOLLOW_UP_RESULTS if query.origin == "evidence" else max(RESULTS, call.settings.top_k)
        near = await self.meaning.near(query, call)
        hits, report = await self._ask(lambda: self._index.search(query.text, limit, near.passages))
        return Found(tuple(map(self._result, hits)), note=f"{self._note(report)} {near.note}".strip())

    async def read(self, reading: Reading, call: Call) -> Page:
        """The document as it was at the last refresh."""
        url = reading.result.url
        address, root = url.removeprefix(self._folder.url), self._folder.root
        # A lone file that has left its folder was deleted. A whole folder may be on a disk that is not mounted.
        if url.partition("#")[0] == root.as_uri() and root.parent.is_dir() and not root.exists():
            raise Unreadable("it is no longer there", gone=True)
        entry, report = await self._ask(lambda: self._index.entry(address))
        if entry:
            return Page(entry.document, url, entry.digest)
        path = unquote(address.partition("#")[0])
        reasons = (skipped.reason for skipped in report.skipped if skipped.path == path and not skipped.line)
        reason = next(reasons, "")
        raise Unreadable(reason or "it is no longer there", gone=not reason)

    async def _ask(self, question: Callable[[], T]) -> tuple[T, IndexReport]:
        async def attempt() -> tuple[T, IndexReport]:
            if not (report := self._report):
                async with self._refreshing:
                    report = self._report or await self._pass(silent)
            try:
                return await asyncio.to_thread(question), report
            except IndexLost:
                self._report = None
                raise

        return await _twice(attempt)

    def _result(self, hit: Hit) -> Result:
        url, best = self._folder.url + hit.address, hit.passages[0]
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

    def _note(self, report: IndexReport) -> str:
        root = self._folder.root
        if not report.files:
            return f"{root} {NO_DOCUMENTS}."
        # A manual's contents and index pages hide no answer, and would be named under every one.
        if not (skipped := [item for item in report.skipped if item.reason != NO_TEXT or not report.documents]):
            return ""
        more = f", and {len(skipped) - 2:,} more that `research index` lists" if len(skipped) > 2 else ""
        within = "" if skipped[0].path == root.name else f" in {root.name}"
        return f"Not searched{within}: {'; '.join(map(str, skipped[:2]))}{more}."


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
