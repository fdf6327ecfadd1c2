"""Build the adapters and stores that a run's settings name. All that runs can share lives in one `Toolbox`.

Nothing is imported or opened before it is needed: most of a short run's CPU time is imports.
"""

import asyncio
import os
import secrets
import time
from collections.abc import Awaitable, Callable
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from orchestrator.errors import BadInput, ServiceError
from orchestrator.model.settings import ModelSpec, Settings, SourceSpec
from orchestrator.model.values import JudgeName
from orchestrator.ports.progress import Progress, silent
from research.config.places import database_path

if TYPE_CHECKING:
    from adapters.formats.pool import Parsers
    from adapters.http.client import Http
    from adapters.reading.reader import PageReader
    from adapters.sources.docs.source import DocsSource
    from adapters.writers.model import ModelWriter
    from orchestrator.model.events import WriterName
    from orchestrator.perform import Ports
    from orchestrator.ports.call import Call
    from orchestrator.ports.index import IndexReport
    from orchestrator.ports.judge import Judge
    from orchestrator.ports.source import SourcePlugin
    from orchestrator.ports.writer import Writer
    from stores.caches.page_cache import PageCache
    from stores.journal import Journal

# A source that finds web pages takes (spec, http, reader), and is wired by one line here.
PAGE_SOURCES = {
    "searxng": "web.searxng.SearxngSource",
    "urls": "web.urls.UrlsSource",
    "mediawiki": "web.mediawiki.MediawikiSource",
    "wikipedia": "web.mediawiki.MediawikiSource",
    "brave": "web.brave.BraveSource",
    "tavily": "web.tavily.TavilySource",
    "web": "web.keyless.WebSource",
}
MAX_INDEX_AGE = 60.0
T = TypeVar("T")


class Toolbox:
    """Belongs to one event loop. Runs that use it share connections, rate limits, manifests, pages and indexes."""

    def __init__(self, db: str | os.PathLike[str] | None = None, progress: Progress = silent) -> None:
        self._db, self.progress = db, progress
        self._made: dict[tuple[str, str], Any] = {}
        self._closers: list[Callable[[], Awaitable[None] | None]] = []
        self._fresh_until: dict[Path, float] = {}
        self._preparing = asyncio.Lock()
        self._models_missing: ServiceError | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for close in reversed(self._closers):
            if closing := close():
                await closing

    @cached_property
    def path(self) -> Path:
        return database_path(self._db)

    @cached_property
    def journal(self) -> "Journal":
        from stores.journal import Journal

        self._closers.append((journal := Journal(self.path)).aclose)
        return journal

    @cached_property
    def http(self) -> "Http":
        from adapters.http.client import Http

        self._closers.append((http := Http()).aclose)
        return http

    @cached_property
    def parsers(self) -> "Parsers":
        from adapters.formats.pool import Parsers

        self._closers.append((parsers := Parsers()).aclose)
        return parsers

    @cached_property
    def pages(self) -> "PageCache":
        from stores.caches.page_cache import PageCache
        from stores.database import beside

        self._closers.append((pages := PageCache(beside(self.path, "pages.db"))).close)
        return pages

    @cached_property
    def reader(self) -> "PageReader":
        from adapters.reading.reader import PageReader

        return PageReader(self.http, self.pages, self.parsers)

    def source(self, spec: SourceSpec) -> "SourcePlugin":
        if spec.kind == "docs":
            return self._docs(Path(spec.target))
        if spec.kind == "agentize":
            from adapters.sources.agentize import AgentizeSource
            from stores.journal.manifests import StoredManifests

            return self._once(
                spec, lambda: AgentizeSource(spec, self.http, StoredManifests(self.journal), self.pages, self.parsers)
            )
        module, _, name = f"adapters.sources.{PAGE_SOURCES[spec.kind]}".rpartition(".")
        source: SourcePlugin = self._once(
            spec, lambda: getattr(import_module(module), name)(spec, self.http, self.reader)
        )
        return source

    def _docs(self, root: Path) -> "DocsSource":
        from adapters.sources.docs.source import DocsSource
        from stores.caches.document_index import DocumentIndex, index_name
        from stores.database import beside

        def make() -> DocsSource:
            self._closers.append((index := DocumentIndex(beside(self.path, index_name(root)))).close)
            return DocsSource(root, index, self.parsers)

        return self._once(root, make)

    async def index(self, root: Path, progress: Progress | None = None) -> "IndexReport":
        """Bring a folder's index up to date."""
        root, began = root.resolve(), time.monotonic()
        report = await self._docs(root).refresh(progress or self.progress)
        # A long batch or a server notices edits, and spends a twentieth of its time at most on looking for them.
        self._fresh_until[root] = time.monotonic() + min(20 * (time.monotonic() - began), MAX_INDEX_AGE)
        return report

    async def judge(self, name: JudgeName, *, download: bool = True) -> "Judge":
        if name == "jev":
            from adapters.judges.jev import JevJudge

            return self._once(name, lambda: JevJudge(self.http))
        if name == "lexical":
            from adapters.judges.lexical import LexicalJudge

            return self._once(name, LexicalJudge)
        from research.local_models import local_judge

        async with self._preparing:
            if self._models_missing:  # a batch does not try the download again for every row
                raise self._models_missing
            try:
                return await local_judge(self.progress, download=download)
            except ServiceError as error:
                self._models_missing = error if download else None
                raise

    def model(self, spec: ModelSpec) -> "ModelWriter":
        from adapters.writers.model import ModelWriter

        return self._once(spec, lambda: ModelWriter(spec, self.http))

    async def check(self, settings: Settings, judge: JudgeName | None = None) -> None:
        """Refuse what cannot work (a missing key, a service that `private` forbids) before anything is spent."""
        services: dict[str, object] = {f"the source '{spec.label}'": self.source(spec) for spec in settings.sources}
        if (judge or settings.judge) == "jev":
            services["the judge 'jev'"] = await self.judge("jev")
        if settings.model:
            services[f"the model '{settings.model.name}'"] = writer = self.model(settings.model)
            writer.check_budget(settings.budget)
        if settings.private:
            from adapters.http.addresses import check_private_mode

            for what, service in services.items():
                for address in getattr(service, "addresses", ()):
                    check_private_mode(address, settings, what)

    async def choose_judge(self, settings: Settings, *, outside: bool = True) -> tuple[JudgeName, tuple[str, ...]]:
        """Settle `auto`, and say why where it is not the best judge. Without `outside`, never Jev."""
        has_key = bool(os.environ.get("TYPESAFE_API_KEY", "").strip())
        if outside and (settings.judge == "jev" or (settings.judge == "auto" and has_key and not settings.private)):
            return "jev", ()
        if settings.judge in ("lexical", "jev"):
            return "lexical", ()
        try:
            await self.judge("local", download=not settings.private)
        except ServiceError as error:
            why = str(error).rstrip(".")
            if settings.judge == "local":
                raise (BadInput if settings.private else ServiceError)(f"{why}.") from error
            return "lexical", (f"The lexical judge stood in for the local one: {why}.",)
        return "local", ()

    async def ports(self, settings: Settings, judge: JudgeName) -> "Ports":
        """Check the settings, bring indexes up to date and load models. None of it counts as working time."""
        from adapters.writers.extractive import ExtractiveWriter
        from orchestrator.perform import Ports

        await self.check(settings, judge)
        async with self._preparing:
            for root in (Path(spec.target) for spec in settings.sources if spec.kind == "docs"):
                if time.monotonic() >= self._fresh_until.get(root, 0):
                    await self.index(root)
        judges = {name: await self.judge(name, download=not settings.private) for name in (judge, "lexical")}
        writers: dict[WriterName, Writer] = {"extractive": self._once("extractive", ExtractiveWriter)}
        if settings.model:
            writers["model"] = self.model(settings.model)
        return Ports([self.source(spec) for spec in settings.sources], judges, writers)

    def lone_call(self, settings: Settings) -> "Call":
        """For work outside a run. Its requests are journaled all the same, under an id that starts with `tool-`."""
        from itertools import count

        from orchestrator.calls import ActionCall
        from orchestrator.model.events import Entry, Event
        from orchestrator.runner import storable, timestamp

        name, seq = f"tool-{secrets.token_hex(6)}", count(1)

        async def commit(event: Event) -> None:
            await self.journal.append([Entry(name, next(seq), timestamp(time.time()), 0.0, storable(event))])

        return ActionCall("tool", settings, time.strftime("%Y-%m-%d"), commit)

    def _once(self, what: object, make: Callable[[], T]) -> T:
        key = (type(what).__name__, repr(what))
        if key not in self._made:
            self._made[key] = make()
        made: T = self._made[key]
        return made
