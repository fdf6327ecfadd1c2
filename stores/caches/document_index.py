"""The passages of one folder, in a SQLite file of their own. It is a cache: damaged or outdated, it starts afresh."""

import hashlib
import json
import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from sqlite_utils import Database

from orchestrator.errors import StorageError
from orchestrator.model.document import Document, Passage
from orchestrator.model.period import ALWAYS, Period
from orchestrator.ports.index import WHOLE, File, Hit, IndexEntry, IndexLost, IndexReport, Scope, Skipped, Update
from orchestrator.text.headings import Subject
from stores.caches import copies, index_tables, ranking, survey
from stores.caches.lone_files import LoneFiles
from stores.caches.vector_cache import VectorCache, vectors_file
from stores.database import discard, is_damage, open_database, plain_errors, transaction

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from orchestrator.ports.embedder import Vectors

_NUL = b"\0"
_CHANGED = "from seen left join files using (path) where (files.stamp is not seen.stamp or seen.stamp = '')"


def index_name(collection: str) -> str:
    """A file name for the index of a folder or site. Each has its own, so that one's word counts do not rank another's.

    What follows a NUL tells apart several indexes of one site. Their names start alike, so that a purge finds them.
    """
    return f"docs-{'-'.join(hashlib.sha256(part).hexdigest()[:16] for part in os.fsencode(collection).split(_NUL))}.db"


class DocumentIndex:
    """The `Index` port. The file is opened on first use."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._vector_cache = VectorCache(vectors_file(file.parent))
        self._db: Database | None = None
        self._lone_files = LoneFiles()
        self._lock = threading.Lock()
        self._claim: BaseFileLock | None = None

    def close(self) -> None:
        with self._lock:
            self._disconnect()
        self._vector_cache.close()

    def read_again(self, reason: str) -> None:
        unread = "select path from skipped where instr(reason, ?1) "
        unread += "union select path from documents where instr(notes, ?1)"
        with self._open() as db:
            if db.execute(unread, (reason,)).fetchone():
                with transaction(db):
                    db.execute(f"update files set stamp = '', digest = '' where path in ({unread})", (reason,))

    def compare(self, files: Iterable[File]) -> int:
        with self._open() as db, db.conn:
            db.execute("begin")  # only the temporary table is written, which takes no lock on the file
            db.execute("delete from seen")
            db.conn.executemany("insert or ignore into seen values (?, ?)", ((f.path, f.stamp) for f in files))
            return int(db.execute(f"select count(*) {_CHANGED}").fetchone()[0])

    def changed(self, after: str, limit: int) -> list[File]:
        with self._open() as db:
            sql = f"select path, seen.stamp, coalesce(digest, '') {_CHANGED} and path > ? order by path limit ?"
            return [File(*row) for row in db.execute(sql, (after, limit))]

    def remove_missing(self, scope: Scope = WHOLE) -> int:
        with self._open() as db:
            unseen = db.execute("select path from files where path not in (select path from seen)")
            gone = [path for (path,) in unseen if scope.holds(path)]
        self.remove(gone)
        return len(gone)

    def remove(self, paths: Sequence[str]) -> None:
        for start in range(0, len(paths), 200):  # in batches, so that other processes get their turn
            with self._open() as db, transaction(db):
                for path in paths[start : start + 200]:
                    index_tables.forget_others(db, File(path, "", "gone"))
                    db.execute("delete from files where path = ?", (path,))

    def claim(self) -> bool:
        from filelock import FileLock, Timeout

        self._claim = self._claim or FileLock(f"{self.file}.lock", blocking=False, thread_local=False)
        with plain_errors(self.file):
            try:
                self._claim.acquire()
            except Timeout:
                return False
        return True

    def release(self) -> None:
        if self._claim:
            self._claim.release()

    def store(self, updates: Sequence[Update], memos: Mapping[str, str] | None = None) -> None:
        with self._open() as db, transaction(db):
            for name, value in (memos or {}).items():
                db.execute("delete from memos where name = ?", (name,))
                db.execute("insert into memos select ?1, ?2 where ?2 != ''", (name, value))
            for update in updates:
                file = update.file
                for entry in update.entries:
                    index_tables.put(db, file, entry)
                if update.last and not update.unchanged:
                    index_tables.forget_others(db, file)
                    rows = ((file.path, skipped.line, skipped.reason) for skipped in update.skipped)
                    db.conn.executemany("insert into skipped values (?, ?, ?)", rows)
                state = (file.stamp, file.digest) if update.last else ("", "")
                db.execute("insert or replace into files values (?, ?, ?)", (file.path, *state))

    def memos(self) -> dict[str, str]:
        with self._open() as db:
            return dict(db.execute("select name, value from memos order by name"))

    def report(self, *, parsed: int, removed: int, scope: Scope = WHOLE) -> IndexReport:
        with self._open() as db:
            paths = held_paths(db, scope)
            held, given = (
                ("1", []) if paths is None else ("path in (select value from json_each(?1))", [json.dumps(paths)])
            )
            (files,) = db.execute(f"select count(*) from files where {held}", given).fetchone()
            sizes = db.execute(f"select count(*), coalesce(sum(size), 0) from documents where {held}", given)
            documents, passages = sizes.fetchone()
            rows = db.execute(f"select path, reason, line from skipped where {held} order by 1, 3", given)
            skipped = tuple(Skipped(*row) for row in rows)
            rows = db.execute(f"select path, notes from documents where notes != '' and {held} order by 1", given)
            partly = tuple(Skipped(path, note) for path, notes in rows for note in notes.splitlines())
            repeating = copies.count(db.conn, held, given)
        return IndexReport(files, documents, passages, parsed, removed, skipped, partly, repeating)

    def search(
        self, query: str, limit: int, near: Sequence[int] = (), scope: Scope = WHOLE, period: Period = ALWAYS
    ) -> list[Hit]:
        with self._open() as db:
            paths = held_paths(db, scope)
            searched = self._lone_files.index_of(db.conn, paths[0]) if paths and not paths[1:] else db.conn
            # Before the best are cut off, or older editions would crowd out the one that is wanted.
            return ranking.search(searched, query, limit, near, _paths_within(db, scope, period) if period else paths)

    def survey(self, topic: str, scope: Scope = WHOLE, period: Period = ALWAYS) -> tuple[Subject, list[Hit]]:
        with self._open() as db:
            return survey.survey(db.conn, topic, _paths_within(db, scope, period) if period else held_paths(db, scope))

    def vectors(self, model: str, scope: Scope = WHOLE) -> "Vectors":
        from stores.caches.passage_vectors import PassageVectors

        return PassageVectors(self._open, self._vector_cache, model, scope)

    def entry(self, address: str) -> IndexEntry | None:
        with self._open() as db:
            rows = db.execute(  # one statement, so that another process's update is seen whole or not at all
                "select name, digest, title, date, notes, text, place, hidden, anchor, kinds from documents d "
                "join passages p on p.document = d.id where address = ? order by p.id",
                (address,),
            ).fetchall()
        if not rows:
            return None
        name, digest, title, date, notes = rows[0][:5]
        passages = tuple(
            Passage(text, where, bool(hidden), *rest) for text, where, hidden, *rest in (r[5:] for r in rows)
        )
        return IndexEntry(name, address, digest, Document(title, passages, date, tuple(notes.splitlines())))

    @contextmanager
    def _open(self) -> Iterator[Database]:
        with self._lock:
            try:
                with plain_errors(self.file):
                    self._db = self._db or self._connect()
                    if not index_tables.is_current(self._db):  # another release has taken the file over
                        self._disconnect()
                        raise IndexLost
                    yield self._db
            except StorageError as error:
                if not is_damage(error):
                    raise
                self._discard()
                raise IndexLost from error

    def _connect(self) -> Database:
        try:
            db = open_database(self.file, [index_tables.create], durable=False)
        except StorageError as error:
            if not is_damage(error):
                raise
            self._discard()
            db = open_database(self.file, [index_tables.create], durable=False)
        self._db = db
        if not index_tables.is_current(db):
            with transaction(db):
                if not index_tables.is_current(db):  # again: another process may have won
                    index_tables.create(db)
        db.execute("create temp table seen (path text primary key, stamp text not null) without rowid")
        return db

    def _disconnect(self) -> None:
        self._lone_files.close()
        if self._db:
            self._db.close()
        self._db = None

    def _discard(self) -> None:
        self._disconnect()
        discard(self.file)


def held_paths(db: Database, scope: Scope) -> list[str] | None:
    """None where the scope leaves nothing out."""
    paths = [path for (path,) in db.execute("select path from files")] if scope.name else []
    return held if len(held := [*filter(scope.holds, paths)]) < len(paths) else None


def _paths_within(db: Database, scope: Scope, period: Period) -> list[str]:
    dated = db.execute("select distinct path, date from documents")
    return [path for path, date in dated if period.holds(date) and scope.holds(path)]
