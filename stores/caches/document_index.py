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
from orchestrator.version import __version__
from stores.caches import copies, passage_search, ranking, survey
from stores.caches.lone_files import LoneFiles
from stores.caches.vector_cache import VectorCache, vectors_file
from stores.database import discard, is_damage, open_database, plain_errors, transaction

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from orchestrator.ports.embedder import Vectors

# Any release may parse or cut differently, so none trusts another's passages.
FORMAT = f"{__version__}/14/{passage_search.VERSION}"

_TABLES: dict[str, dict[str, type]] = {
    "files": {"path": str, "stamp": str, "digest": str},
    "skipped": {"path": str, "line": int, "reason": str},
    "documents": {
        "id": int,
        "path": str,
        "version": str,  # the digest of the file in which it was last seen
        "address": str,
        "name": str,
        "digest": str,
        "title": str,
        "size": int,
        "date": str,
        "notes": str,
        "fingerprint": str,
        "stem": str,
    },
    # A passage whose words all stand in a better copy of its document.
    "repeats": {"passage": int, "document": int, "better": int},
    "memos": {"name": str, "value": str},
    "passages": {"id": int, "document": int, "text": str, "place": str, "hidden": int, "anchor": str, "kinds": str},
    "vector_blocks": {"block": int, "model": str, "passages": bytes, "vectors": bytes},
}
_KEYS = {
    "files": "path",
    "documents": "id",
    "repeats": ("passage", "better"),
    "memos": "name",
    "passages": "id",
    "vector_blocks": ("block", "model"),
}
BLOCK = 256
"""Passages whose vectors share a row. See `passage_vectors`."""
_INDEXES = {
    "skipped": ["path"],
    "documents": ["path", "stem"],
    "passages": ["document"],
    "repeats": ["document", "better"],
}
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
                    _forget_others(db, File(path, "", "gone"))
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
                    _put(db, file, entry)
                if update.last and not update.unchanged:
                    _forget_others(db, file)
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
                    if not _is_current(self._db):  # another release has taken the file over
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
            db = open_database(self.file, [_create], durable=False)
        except StorageError as error:
            if not is_damage(error):
                raise
            self._discard()
            db = open_database(self.file, [_create], durable=False)
        self._db = db
        if not _is_current(db):
            with transaction(db):
                if not _is_current(db):  # again: another process may have won
                    _create(db)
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


def _is_current(db: Database) -> bool:
    found = db.execute("select 1 from sqlite_master where name = 'format'").fetchone()
    return bool(found and db.execute("select 1 from format where name = ?", (FORMAT,)).fetchone())


def _create(db: Database) -> None:
    # Virtual tables first: dropping one drops the tables that hold its data.
    for (name,) in db.execute("select name from sqlite_master where type = 'table' order by rootpage").fetchall():
        db.execute(f'drop table if exists "{name}"')
    for name, columns in _TABLES.items():
        table = db.create_table(name, columns, pk=_KEYS.get(name))
        for column in _INDEXES.get(name, ()):
            table.create_index([column])
    db.table("documents").create_index(["address"], unique=True)
    db.execute(passage_search.SCHEMA)
    db.table("format").insert({"name": FORMAT})


def _put(db: Database, file: File, entry: IndexEntry) -> None:
    execute, document = db.conn.execute, entry.document
    if old := execute("select id, digest, notes from documents where address = ?", (entry.address,)).fetchone():
        if old[1:] == (entry.digest, "\n".join(document.notes)):
            execute("update documents set version = ? where id = ?", (file.digest, old[0]))
            return
        _forget(db, old[0])
    size = sum(not passage.hidden for passage in document.passages)
    row = (file.path, file.digest, entry.address, entry.id, entry.digest, document.title, size, document.date)
    # The lines of a corpus have the ids that their owner gave them, so none stands for another.
    whole = entry.digest == file.digest
    marks = (copies.fingerprint(document, file.path), copies.stem(file.path)) if whole else ("", None)
    values = (*row, "\n".join(document.notes), *marks)
    number = execute(f"insert into documents values (null{', ?' * len(values)})", values).lastrowid or 0
    passages = ((number, each.text, each.where, each.hidden, each.anchor, each.kinds) for each in document.passages)
    db.conn.executemany("insert into passages values (null, ?, ?, ?, ?, ?, ?)", passages)
    _drop_vectors(db, number)
    passage_search.add(db.conn, number)
    if whole:
        copies.note_repeats(db.conn, number, file.path)


def _forget_others(db: Database, file: File) -> None:
    """Drop what earlier versions of the file held and this one does not."""
    db.execute("delete from skipped where path = ?", (file.path,))
    sql = "select id from documents where path = ? and version != ?"
    for (number,) in db.execute(sql, (file.path, file.digest)).fetchall():
        _forget(db, number)


def _forget(db: Database, document: int) -> None:
    passage_search.remove(db.conn, document)
    copies.forget(db.conn, document)
    _drop_vectors(db, document)
    db.execute("delete from passages where document = ?", (document,))
    db.execute("delete from documents where id = ?", (document,))


def _drop_vectors(db: Database, document: int) -> None:
    """The blocks that hold its passages. A trigger would make FTS5 write out its terms after every document."""
    blocks = f"select id / {BLOCK} from passages where document = ?"
    db.conn.execute(f"delete from vector_blocks where block in ({blocks})", (document,))
