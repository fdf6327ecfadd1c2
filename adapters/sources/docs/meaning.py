"""Finding a collection's passages by meaning: when they are embedded, and when words alone must do."""

import os
import shlex
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from adapters.services import Services
from adapters.sources.docs.options import DocsOptions
from orchestrator.errors import ServiceError
from orchestrator.model.settings import EmbedderSpec, Settings
from orchestrator.model.values import Query
from orchestrator.ports.call import Call
from orchestrator.ports.embedder import Embedder, Vectors
from orchestrator.ports.index import Index, IndexReport, Scope
from orchestrator.text.languages import language_of

FEW_PASSAGES = 500
"""A few seconds' worth. One question waits for no more to be embedded."""
_BATCH = 64
"""All that a kill can lose."""

T = TypeVar("T")
Ask = Callable[[Callable[[], Any], Call], Awaitable[tuple[Any, IndexReport]]]
"""Runs a blocking request to the index, and builds it again if it was lost."""


class Near(NamedTuple):
    passages: list[int]
    note: str = ""
    """Why meaning was not searched, though the settings ask for it."""


class Meaning:
    def __init__(self, index: Index, scope: Scope, ask: Ask, services: Services, options: DocsOptions) -> None:
        self._index, self._asker, self._services, self._options = index, ask, services, options
        self._scope = scope
        self._searches: dict[str, tuple[Embedder, Vectors]] = {}
        self._postponed: dict[str, str] = {}
        self._failed: dict[str, str] = {}

    async def prepare(self, call: Call) -> str:
        """Embed what is new, or say why not. Raises `ServiceError` where the embedder that fails was chosen by name."""
        settings = call.settings
        if not (key := _key(settings)) or key in self._failed:
            return self._failed.get(key, "")
        if key not in self._searches:
            embedder = _embedder(settings, self._services)
            self._searches[key] = embedder, self._index.vectors(embedder.name, self._scope)
        try:
            if await self._embed(*self._searches[key], call):
                self._postponed.pop(key, None)
            else:
                self._postponed[key] = self._advice(settings)
        except ServiceError as error:
            if settings.embedder != "auto":
                raise
            self._failed[key] = _by_words(error)  # for good, or a batch would try a download for every row
        return self._why_not(key)

    async def near(self, query: Query, call: Call) -> Near:
        # A query made from the evidence looks up a name, which its words find better.
        if (key := _key(call.settings)) not in self._searches or query.origin == "evidence":
            return Near([])
        if note := self._why_not(key):
            return Near([], note)
        embedder, vectors = self._searches[key]
        try:
            (vector,) = await embedder.embed([query.text], call)
            return Near(await self._ask(partial(vectors.nearest, vector), call))
        except ServiceError as error:
            return Near([], _by_words(error))

    async def _embed(self, embedder: Embedder, vectors: Vectors, call: Call) -> bool:
        """False when it is too much to wait for."""
        texts = await self._ask(partial(vectors.missing, FEW_PASSAGES + 1), call)
        if len(texts) > FEW_PASSAGES and not self._services.patient:
            return False
        await embedder.embed([], call)  # a download is no part of the run's working time
        if not texts:
            return True
        progress = partial(self._services.progress, "Embedding", unit="passages")
        total, embedded = await self._ask(vectors.left, call), 0
        while texts := await self._ask(partial(vectors.missing, _BATCH), call):
            # Copies of a text are embedded once, so the count of texts falls behind that of passages.
            progress(min(max(embedded, total - await self._ask(vectors.left, call)), total - 1), total)
            await self._ask(partial(vectors.keep, texts, await embedder.embed(texts, call)), call)
            embedded += len(texts)
        progress(total, total)
        return True

    async def _ask(self, request: Callable[[], T], call: Call) -> T:
        answer: T = (await self._asker(request, call))[0]
        return answer

    def _why_not(self, key: str) -> str:
        return self._failed.get(key) or self._postponed.get(key, "")

    def _advice(self, settings: Settings) -> str:
        flag = {"auto": "", "multilingual": " --embedder multilingual"}.get(str(settings.embedder), " --config FILE")
        db = ["--db", os.fspath(self._services.db)] if self._services.db else []
        command = f"research index {shlex.join([*self._options.arguments, *db])}{flag}"
        return f"Searched by words alone. To find answers that are worded differently too, run this once: {command}"


def _key(settings: Settings) -> str:
    """Runs with the same one share an embedder. Empty where words alone are wanted."""
    # The default model knows English only, and makes a search in another language worse.
    useless = settings.judge == "lexical" or language_of(settings.question) not in ("en", None)
    if settings.embedder == "none" or (settings.embedder == "auto" and useless):
        return ""
    return repr((settings.embedder, settings.private))


def _embedder(settings: Settings, services: Services) -> Embedder:
    if isinstance(settings.embedder, EmbedderSpec):
        from adapters.embedders.server import ServerEmbedder

        return ServerEmbedder(settings.embedder, services.http)
    from adapters.embedders.local import LocalEmbedder

    return LocalEmbedder(services.progress, multilingual=settings.embedder == "multilingual")


def _by_words(error: Exception) -> str:
    return f"Searched by words alone: {str(error).rstrip('.')}."
