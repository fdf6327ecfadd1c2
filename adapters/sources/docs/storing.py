"""How a pass writes to an index: as the one process that does, and in batches, so that a kill loses little."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager

from orchestrator.ports.index import Index, Update

# A batch is committed when it has this many passages or is this old, which is all that a kill can lose.
_BATCH_PASSAGES = 1000
_BATCH_SECONDS = 1.0


@asynccontextmanager
async def claimed(index: Index, waiting: Callable[[], None]) -> AsyncIterator[bool]:
    """Says whether it had to wait. Two processes that did the same work would each take twice as long."""
    waited = False
    while not index.claim():
        waiting()
        await asyncio.sleep(0.1)
        waited = True
    try:
        yield waited
    finally:
        index.release()


class Batch:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._committing = asyncio.Lock()
        self._begin()

    async def add(self, update: Update | None = None, memos: Mapping[str, str] | None = None) -> None:
        if update:
            self._updates.append(update)
            self._size += 1 + sum(len(entry.document.passages) for entry in update.entries)
        self._memos.update(memos or {})
        if self._size >= _BATCH_PASSAGES or time.monotonic() - self._began > _BATCH_SECONDS:
            await self.commit()

    async def commit(self) -> None:
        updates, memos = self._updates, self._memos
        self._begin()
        if updates or memos:
            async with self._committing:  # in order: the parts of a JSONL file must precede its end
                await asyncio.to_thread(self._index.store, updates, memos)

    def _begin(self) -> None:
        self._updates: list[Update] = []
        self._memos: dict[str, str] = {}
        self._size, self._began = 0, time.monotonic()
