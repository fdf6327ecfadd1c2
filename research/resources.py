"""What runs share: the journal, connections, workers and caches. It is the `Services` that plug-ins are handed.

Nothing is imported or opened before it is needed: most of a short run's CPU time is imports.
"""

import os
from collections.abc import Awaitable, Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from orchestrator.ports.progress import Progress, silent
from research.config.places import database_path

if TYPE_CHECKING:
    from adapters.formats.pool import Parsers
    from adapters.http.client import Http
    from adapters.reading.reader import PageReader
    from stores.caches.document_index import DocumentIndex
    from stores.caches.page_cache import PageCache
    from stores.journal import Journal
    from stores.journal.manifests import StoredManifests


class Resources:
    """Belongs to one event loop."""

    def __init__(
        self, db: str | os.PathLike[str] | None = None, progress: Progress = silent, *, patient: bool = False
    ) -> None:
        self.db, self.progress, self.patient = db, progress, patient
        self._closers: list[Callable[[], Awaitable[None] | None]] = []
        self._indexes: dict[str, DocumentIndex] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for close in reversed(self._closers):
            if closing := close():
                await closing

    def on_close(self, close: Callable[[], Awaitable[None] | None]) -> None:
        self._closers.append(close)

    @cached_property
    def path(self) -> Path:
        return database_path(self.db)

    @cached_property
    def journal(self) -> "Journal":
        from stores.journal import Journal

        self.on_close((journal := Journal(self.path)).aclose)
        return journal

    @cached_property
    def http(self) -> "Http":
        from adapters.http.client import Http

        self.on_close((http := Http()).aclose)
        return http

    @cached_property
    def parsers(self) -> "Parsers":
        from adapters.formats.pool import Parsers

        self.on_close((parsers := Parsers()).aclose)
        return parsers

    @cached_property
    def pages(self) -> "PageCache":
        from stores.caches.page_cache import PageCache
        from stores.database import beside

        self.on_close((pages := PageCache(beside(self.path, "pages.db"))).close)
        return pages

    @cached_property
    def reader(self) -> "PageReader":
        from adapters.reading.reader import PageReader

        return PageReader(self.http, self.pages, self.parsers)

    @property
    def manifests(self) -> "StoredManifests":
        from stores.journal.manifests import StoredManifests

        return StoredManifests(self.journal)

    def document_index(self, name: str) -> "DocumentIndex":
        from stores.caches.document_index import DocumentIndex, index_name
        from stores.database import beside

        if name not in self._indexes:
            self._indexes[name] = DocumentIndex(beside(self.path, index_name(name)))
            self.on_close(self._indexes[name].close)
        return self._indexes[name]
