"""Parsed pages with their ETags, in a file of their own. Deleting it loses no run."""

import asyncio
import json
import threading
import time
from collections import OrderedDict
from collections.abc import Iterable
from pathlib import Path

from sqlite_utils import Database

from orchestrator import log
from orchestrator.errors import StorageError
from orchestrator.model.document import Document
from orchestrator.ports.pages import CachedPage
from orchestrator.ports.source import Page
from orchestrator.text.urls import canonical
from orchestrator.version import __version__
from stores.database import open_database, plain_errors, transaction
from stores.scrubbing import scrub

MEMORY_CHARACTERS = 4_000_000
FILE_BYTES = 2_000_000_000
_Key = tuple[str, str]
_COLUMNS = {
    "url": str,  # as asked for, in canonical form
    "credentials": str,  # their fingerprint; empty for none
    "found_key": str,  # found_at in canonical form
    "stored_at": float,
    "release": str,  # whose parser made the passages
    "found_at": str,
    "digest": str,
    "etag": str,
    "last_modified": str,
    "document": str,
}


def _create(db: Database) -> None:
    pages = db.create_table("pages", _COLUMNS, pk=("url", "credentials"), not_null=_COLUMNS)
    pages.create_index(["found_key"])
    pages.create_index(["stored_at"])


class PageCache:
    """The `PageStore` port. The file is opened on first use, and the most recent pages are also held in memory."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._db: Database | None = None
        self._lock = threading.Lock()
        self._recent: OrderedDict[_Key, tuple[CachedPage, int]] = OrderedDict()
        self._characters = 0
        self._warned = False

    async def get(self, url: str, credentials: str = "") -> CachedPage | None:
        key = (canonical(url), credentials)
        if key in self._recent:
            self._recent.move_to_end(key)
            return self._recent[key][0]
        try:
            cached = await asyncio.to_thread(self._load, key)
        except StorageError as error:
            self._warn(error)
            return None
        if cached and key not in self._recent:
            self._remember(key, cached)
        return cached

    async def put(self, url: str, credentials: str, cached: CachedPage) -> None:
        key = (canonical(url), credentials)
        self._remember(key, cached)
        try:
            await asyncio.to_thread(lambda: self._delete(key) if cached.no_store else self._store(key, cached))
        except StorageError as error:
            self._warn(error)

    def forget(self, urls: Iterable[str]) -> int:
        """Remove every page asked for or found at these addresses, leaving no trace in the files. Gives the count."""
        self._recent.clear()
        self._characters = 0
        if not self._file.exists():
            return 0
        with self._lock, plain_errors(self._file):
            db = self._open()
            with transaction(db):
                keys = [(canonical(url),) * 2 for url in urls]
                count = db.conn.executemany("delete from pages where url = ? or found_key = ?", keys).rowcount
            scrub(db, self._file)
            return max(0, int(count))

    def close(self) -> None:
        with self._lock:
            if self._db is not None:
                self._db.close()
                self._db = None

    def _open(self) -> Database:
        if self._db is None:
            self._db = open_database(self._file, [_create], durable=False)
        return self._db

    def _load(self, key: _Key) -> CachedPage | None:
        sql = """select found_at, digest, etag, last_modified, document from pages
                 where url = ? and credentials = ? and release = ?"""
        with self._lock, plain_errors(self._file):
            row = self._open().execute(sql, (*key, __version__)).fetchone()
        if row is None:
            return None
        found_at, digest, etag, last_modified, document = row
        try:
            page = Page(Document.unpacked(json.loads(document)), found_at, digest)
        except (ValueError, TypeError):
            return None
        return CachedPage(page, etag, last_modified)

    def _store(self, key: _Key, cached: CachedPage) -> None:
        page = cached.page
        document = json.dumps(page.document.packed(), ensure_ascii=False)
        row = (*key, canonical(page.url), time.time(), __version__, page.url, page.digest)
        with self._lock, plain_errors(self._file):
            db = self._open()
            with transaction(db):
                values = (*row, cached.etag, cached.last_modified, document)
                db.table("pages").insert(dict(zip(_COLUMNS, values, strict=True)), replace=True)
                used, free, size = (
                    db.execute(f"pragma {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
                )
                if (used - free) * size > FILE_BYTES:
                    db.execute("delete from pages where rowid in (select rowid from pages order by stored_at limit 10)")

    def _delete(self, key: _Key) -> None:
        with self._lock, plain_errors(self._file), transaction(db := self._open()):
            db.execute("delete from pages where url = ? and credentials = ?", key)

    def _remember(self, key: _Key, cached: CachedPage) -> None:
        # The constants stand for what Python spends on the objects, so that many tiny pages are bounded too.
        size = 1000 + sum(len(passage.text) + 150 for passage in cached.page.document.passages)
        self._characters += size - self._recent.pop(key, (cached, 0))[1]
        self._recent[key] = (cached, size)
        while self._characters > MEMORY_CHARACTERS:
            self._characters -= self._recent.popitem(last=False)[1][1]

    def _warn(self, error: StorageError) -> None:
        if not self._warned:
            self._warned = True
            log.warning("going on without the page cache; it is safe to delete", cause=str(error))
