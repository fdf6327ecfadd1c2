"""SQLite's particulars, each with its reason. Every store opens its file and writes to it through here."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from sqlite_utils import Database
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_random

from orchestrator.errors import StorageError

Migration = Callable[[Database], None]
"""Runs inside a transaction, so it may not use `executescript`, which would commit."""

LOCK_WAIT_SECONDS = 15.0
JOURNAL_PAGE_BYTES = 16384
"""Events of a few kilobytes leave a quarter of each page empty at SQLite's default size."""
OLDEST_SQLITE = (3, 35, 0)


@cache
def sqlite_problem() -> str | None:
    """What this Python's SQLite lacks, with the remedy."""
    remedy = "Install research-loop with a newer Python, such as uv's: uv tool install --managed-python …"
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        oldest = ".".join(map(str, OLDEST_SQLITE[:2]))
        return f"This Python has SQLite {sqlite3.sqlite_version}, and {oldest} or later is needed. {remedy}"
    trials = {"full-text search (FTS5)": "create virtual table t using fts5(a)", "JSON functions": "select json('1')"}
    with closing(sqlite3.connect(":memory:")) as scratch:
        for feature, statement in trials.items():
            try:
                scratch.execute(statement)
            except sqlite3.OperationalError:
                return f"This Python's SQLite ({sqlite3.sqlite_version}) was built without {feature}. {remedy}"
    return None


def check_sqlite() -> None:
    if problem := sqlite_problem():
        raise StorageError(problem)


def open_database(path: Path, migrations: Sequence[Migration], *, durable: bool, known_by: str = "") -> Database:
    """Open or create the file and bring it to the newest format, which is the number of migrations.

    A journal is `durable`: a commit survives a power cut. A cache need only survive the death of the process.
    `known_by` names a table that every format has, since other programs number their formats too.
    The connection may be used from any thread, by one at a time.
    """
    check_sqlite()
    with plain_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            # Made here so that it is never readable by others; SQLite gives its -wal and -shm files the same mode.
            # Only when it is missing: closing any descriptor of a file drops this process's POSIX locks on it.
            os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
        connection = sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
        db = Database(connection, execute_plugins=False)
        try:
            # First, so that a file that is refused stays untouched.
            _prepare(db, path, migrations, checked_version(db, path, migrations, known_by), durable)
        except BaseException:
            db.close()
            raise
        return db


def _prepare(db: Database, path: Path, migrations: Sequence[Migration], version: int, durable: bool) -> None:
    if durable:
        db.execute(f"pragma page_size = {JOURNAL_PAGE_BYTES}")  # only a new file takes it
    # Changing the journal mode does not wait for a lock as other statements do, and new processes race for it.
    for attempt in Retrying(
        retry=retry_if_exception(is_busy),
        stop=stop_after_delay(LOCK_WAIT_SECONDS),
        wait=wait_random(0.005, 0.05),
        reraise=True,
    ):
        with attempt:
            db.execute("pragma journal_mode = wal")
    db.execute(f"pragma synchronous = {'full' if durable else 'normal'}")
    db.execute(f"pragma fullfsync = {int(durable)}")  # on macOS, a plain fsync leaves a commit in the drive's cache
    db.execute("pragma foreign_keys = on")
    db.execute("pragma secure_delete = on")  # what is purged must not linger in free pages
    if version < len(migrations):
        with transaction(db):
            for migrate in migrations[checked_version(db, path, migrations) :]:  # again: another process may have won
                migrate(db)
            db.execute(f"pragma user_version = {len(migrations)}")
    if durable:  # or savepoints copy pages to a temporary file, which is more than half of all that is written
        db.execute("pragma temp_store = memory")


def checked_version(db: Database, path: Path, migrations: Sequence[Migration], known_by: str = "") -> int:
    version, tables = db.execute("select *, (select count(*) from sqlite_master) from pragma_user_version").fetchone()
    if version > len(migrations):
        raise StorageError(
            f"{path} has format {version}, and this release reads formats up to {len(migrations)}. "
            "It was left untouched; upgrade research-loop to open it."
        )
    if tables and (not version or (known_by and known_by not in db.table_names())):
        raise StorageError(f"{path} is another program's database. It was left untouched; name another with --db.")
    return int(version)


@contextmanager
def transaction(db: Database) -> Iterator[None]:
    """The only way to write.

    IMMEDIATE takes the write lock at once. A transaction that reads first and asks for the lock later fails
    without waiting whenever another process wrote in between.
    """
    db.conn.execute("begin immediate")
    try:
        yield
        db.conn.execute("commit")
    finally:
        if db.conn.in_transaction:  # a full disk has rolled back by itself
            db.conn.execute("rollback")


@contextmanager
def plain_errors(path: Path) -> Iterator[None]:
    """Turn what SQLite or the file system raises into a `StorageError` that says what to do."""
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except (sqlite3.Error, OSError) as error:
        raise StorageError(_advice(error, path)) from error


def is_busy(error: BaseException) -> bool:
    """Another connection holds the lock."""
    return _name(error).startswith("SQLITE_BUSY")


def is_damage(error: StorageError) -> bool:
    """As against a full disk or a lock. With no cause, the file was refused for its format."""
    name = _name(error.__cause__ or error)
    undecodable = isinstance(error.__cause__, sqlite3.OperationalError) and not name
    return error.__cause__ is None or undecodable or name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def discard(path: Path) -> None:
    """Delete a cache that no connection of this process has open."""
    with plain_errors(path):
        for suffix in ("-wal", "-shm", ""):
            Path(f"{path}{suffix}").unlink(missing_ok=True)


def _name(error: BaseException) -> str:
    return getattr(error, "sqlite_errorname", "")


def _advice(error: sqlite3.Error | OSError, path: Path) -> str:
    name = _name(error)
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        return f"Cannot write {path}: the disk is full or failing ({error}). No committed step is lost."
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return f"{path} is locked by another program. Close that and try again; no committed step is lost."
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return f"{path} is corrupt or is not a database ({error}). It was left as it is; restore it or move it away."
    return f"Cannot use {path}: {getattr(error, 'strerror', None) or error}."


def beside(journal: Path, name: str) -> Path:
    """The place of a cache or other file that belongs with a journal. Deleting the whole folder loses no run."""
    return journal.with_name(f"{journal.name}.cache") / name
