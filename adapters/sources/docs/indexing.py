"""Bringing an index up to date with its folder. Workers parse while a thread commits what they parsed before."""

import asyncio
import hashlib
import os
import time
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import quote

from adapters.formats import ocr
from adapters.formats.pool import Parsers
from adapters.sources.docs.folder import Folder, is_corpus
from orchestrator.errors import Unreadable
from orchestrator.ports.index import File, Index, IndexEntry, IndexReport, Skipped, Update
from orchestrator.ports.progress import Progress

# A batch is committed when it has this many passages or is this old, which is all that a kill can lose.
_BATCH_PASSAGES = 1000
_BATCH_SECONDS = 1.0
_READ_AHEAD_BYTES = 1_000_000
_WORTH_A_BAR = 5_000_000
"""Bytes of a corpus."""


class Indexing:
    """One pass over a folder."""

    def __init__(self, folder: Folder, index: Index, parsers: Parsers, progress: Progress) -> None:
        self._folder = folder
        self._index = index
        self._parsers = parsers
        self._progress = progress
        self._task = f"Indexing {folder.root.name}"
        self._total = self._done = self._parsed = 0
        self._batch: list[Update] = []
        self._batch_size = 0
        self._batch_began = time.monotonic()
        self._committing = asyncio.Lock()

    async def run(self) -> IndexReport:
        index = self._index
        if ocr.is_installed():
            await asyncio.to_thread(index.read_again, ocr.MISSING)
        if total := await asyncio.to_thread(index.compare, self._folder.files()):
            # Two processes that parsed the same files would each take twice as long as one that waits for the other.
            while not index.claim():
                self._progress(self._task, 0, None)
                await asyncio.sleep(0.1)
                total = 0
            try:
                self._total = total or await asyncio.to_thread(index.compare, self._folder.files())
                await self._read_changed()
            finally:
                index.release()
        removed = await asyncio.to_thread(index.remove_missing)
        return await asyncio.to_thread(index.report, parsed=self._parsed, removed=removed)

    async def _read_changed(self) -> None:
        self._progress(self._task, 0, self._total)
        # One more reader than workers, so that a worker need not wait while a batch is committed.
        readers = self._parsers.size + 1
        queue: asyncio.Queue[tuple[File, bytes] | None] = asyncio.Queue(1)
        tasks = [asyncio.create_task(self._feed(queue, readers))]
        tasks += [asyncio.create_task(self._read(queue)) for _ in range(readers)]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        await self._commit()
        self._progress(self._task, self._total, self._total)

    async def _feed(self, queue: "asyncio.Queue[tuple[File, bytes] | None]", readers: int) -> None:
        after = ""
        while loaded := await asyncio.to_thread(self._load, after):
            for file, content in loaded:
                after = file.path
                if isinstance(content, Update):
                    await self._add(content)
                else:
                    await queue.put((file, content))
        for _ in range(readers):
            await queue.put(None)

    def _load(self, after: str) -> list[tuple[File, bytes | Update]]:
        """The next few files, each with its bytes (none for a corpus) or, if it needs no parsing, its update."""
        loaded: list[tuple[File, bytes | Update]] = []
        size = 0
        for old in self._index.changed(after, 200):
            try:
                with self._folder.open(old.path) as stream:
                    data = b"" if is_corpus(old.path) else stream.read()
                    digest = hashlib.sha256(data) if data else hashlib.file_digest(stream, "sha256")
            except Unreadable as error:
                loaded.append((old, _failed(old, error)))
                continue
            file = replace(old, digest=digest.hexdigest())
            loaded.append((file, Update(file, unchanged=True) if file.digest == old.digest else data))
            if (size := size + len(data)) > _READ_AHEAD_BYTES:
                break
        return loaded

    async def _read(self, queue: "asyncio.Queue[tuple[File, bytes] | None]") -> None:
        while item := await queue.get():
            file, data = item
            self._parsed += 1
            try:
                await (self._add_corpus(file) if is_corpus(file.path) else self._add_document(file, data))
            except Unreadable as error:
                await self._add(_failed(file, error, file.digest))

    async def _add_document(self, file: File, data: bytes) -> None:
        document = await self._parsers.parse(data, name=file.path)
        document = replace(document, title=document.title or PurePosixPath(file.path).stem)
        await self._add(Update(file, (IndexEntry(file.path, quote(file.path), file.digest, document),)))

    async def _add_corpus(self, file: File) -> None:
        from adapters.sources.docs.corpus import read_corpus

        with self._folder.open(file.path) as stream:
            updates, size = read_corpus(file, stream), os.fstat(stream.fileno()).st_size
            while update := await asyncio.to_thread(next, updates, None):
                if size > _WORTH_A_BAR:
                    self._progress(f"Reading {file.path}", size if update.last else stream.tell(), size, "bytes")
                await self._add(update)

    async def _add(self, update: Update) -> None:
        self._batch.append(update)
        self._batch_size += 1 + sum(len(entry.document.passages) for entry in update.entries)
        self._done += update.last
        if self._done < self._total:
            self._progress(self._task, self._done, self._total)
        if self._batch_size >= _BATCH_PASSAGES or time.monotonic() - self._batch_began > _BATCH_SECONDS:
            await self._commit()

    async def _commit(self) -> None:
        batch, self._batch, self._batch_size, self._batch_began = self._batch, [], 0, time.monotonic()
        if batch:
            async with self._committing:  # in order: the parts of a JSONL file must precede its end
                await asyncio.to_thread(self._index.store, batch)


def _failed(file: File, error: Unreadable, digest: str = "") -> Update:
    """A failure that may pass is tried again next time; any other only once the file has changed."""
    state = File(file.path, "") if error.may_pass else File(file.path, file.stamp, digest)
    return Update(state, skipped=(Skipped(file.path, str(error)),))
