"""One of our own models, fetched when it is first asked."""

import asyncio
import os
from collections.abc import Sequence

from adapters.models import store
from adapters.models.encoders import SentenceEncoder
from orchestrator.ports.call import Call
from orchestrator.ports.embedder import Vector
from orchestrator.ports.progress import Progress

_MAX_THREADS = 8


class LocalEmbedder:
    def __init__(self, progress: Progress, *, multilingual: bool) -> None:
        self._checkpoint = store.MULTILINGUAL_EMBEDDER if multilingual else store.EMBEDDER
        self._progress = progress
        self._encoder: SentenceEncoder | None = None
        self.name = f"{self._checkpoint.version}/{self._checkpoint.encoder.TEXT_TOKENS}"

    async def embed(self, texts: Sequence[str], call: Call) -> list[Vector]:
        download = not call.settings.private
        encoder = self._encoder = self._encoder or await self._checkpoint.aget(self._progress, download=download)
        waiting, vectors = list(enumerate(texts)), dict[int, Vector]()

        def work(share: list[tuple[int, str]]) -> None:
            vectors.update((n, encoder.embed(text)) for n, text in share)

        threads = min(os.cpu_count() or 1, _MAX_THREADS, len(texts))
        await asyncio.gather(*(asyncio.to_thread(work, waiting[n::threads]) for n in range(threads)))
        return [vectors[n] for n in range(len(texts))]
