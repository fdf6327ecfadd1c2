"""Bringing an index up to date with its folder. Workers parse while a thread commits what they parsed before."""

import asyncio
import hashlib
import os
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from adapters.formats import ocr
from adapters.formats.pool import Parsers
from adapters.services import Services
from adapters.sources.docs.folder import Folder, is_corpus
from adapters.sources.docs.patterns import LEFT_OUT, Patterns
from adapters.sources.docs.storing import Batch, claimed
from orchestrator.errors import Unreadable
from orchestrator.ports.call import Call
from orchestrator.ports.index import File, Index, IndexEntry, IndexReport, Skipped, Update
from orchestrator.ports.progress import Progress

_READ_AHEAD_BYTES = 1_000_000
_WORTH_A_BAR = 5_000_000
"""Bytes of a corpus."""


class IndexedFolder:
    def __init__(self, path: str, patterns: Patterns, services: Services) -> None:
        self._folder, self._services = Folder(Path(path), patterns), services
        self.name, self.scope = self._folder.root.name, patterns.scope
        self.index = services.document_index(str(self._folder.root))

    async def update(self, call: Call, *, now: bool) -> IndexReport:
        return await Indexing(self._folder, self.index, self._services.parsers, self._services.progress).run()

    def url_of(self, address: str) -> str:
        return self._folder.url + address

    def address_of(self, url: str) -> str:
        root = self._folder.root
        # A lone file that has left its folder was deleted. A whole folder may be on a disk that is not mounted.
        if url.partition("#")[0] == root.as_uri() and root.parent.is_dir() and not root.exists():
            raise Unreadable("it is no longer there", gone=True)
        return url.removeprefix(self._folder.url)


class Indexing:
    """One pass over a folder."""

    def __init__(self, folder: Folder, index: Index, parsers: Parsers, progress: Progress) -> None:
        self._folder = folder
        self._index = index
        self._parsers = parsers
        self._progress = progress
        self._task = f"Indexing {folder.root.name}"
        self._total = self._done = self._parsed = 0
        self._batch = Batch(index)

    async def run(self) -> IndexReport:
        index, scope = self._index, self._folder.patterns.scope
        if ocr.is_installed():
            await asyncio.to_thread(index.read_again, ocr.MISSING)
        if total := await asyncio.to_thread(index.compare, self._folder.files()):
            async with claimed(index, lambda: self._progress(self._task, 0, None)) as waited:
                self._total = await asyncio.to_thread(index.compare, self._folder.files()) if waited else total
                await self._read_changed()
        removed = await asyncio.to_thread(index.remove_missing, scope)
        report = await asyncio.to_thread(index.report, parsed=self._parsed, removed=removed, scope=scope)
        passed_over = dict(self._folder.passed_over.most_common())
        why = "that include and exclude let through" if LEFT_OUT in passed_over else "of a format that is read"
        notes = () if report.files else (f"{self._folder.root} holds no file {why}.",)
        return replace(report, passed_over=passed_over, notes=notes)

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
        await self._batch.commit()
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
        self._done += update.last
        if self._done < self._total:
            self._progress(self._task, self._done, self._total)
        await self._batch.add(update)


def _failed(file: File, error: Unreadable, digest: str = "") -> Update:
    """A failure that may pass is tried again next time; any other only once the file has changed."""
    state = File(file.path, "") if error.may_pass else File(file.path, file.stamp, digest)
    return Update(state, skipped=(Skipped(file.path, str(error)),))
