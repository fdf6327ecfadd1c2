"""The journal, opened so that nothing can be written to it, and the questions that an audit asks of it."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from orchestrator.errors import BadInput
from stores.database import LOCK_WAIT_SECONDS, check_sqlite, checked_version, plain_errors
from stores.journal import Journal
from stores.journal.migrations import MIGRATIONS

Row = dict[str, Any]
TOOL = "tool-"
"""How the id of work outside a run starts."""
DERIVED = {"runs": "run_id", "rounds": "round", "reading_failures": "seq", "requests": "seq", "manifests": "seq"}
"""The tables that follow from the events alone, each with the column that tells a run's rows apart."""


@dataclass(frozen=True, slots=True)
class Request:
    """A row of `requests`."""

    run_id: str
    seq: int
    at: str
    service: str
    method: str
    host: str
    url: str
    body: str


class Records(Journal):
    """A file that is not there reads as an empty journal, and is not made."""

    def __init__(self, path: Path) -> None:
        check_sqlite()
        self.path = path
        with plain_errors(path):
            self.db = _read_only(path) or empty_journal()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """All that is read inside is of one moment, even while a run is being written."""
        self.db.conn.execute("begin")
        try:
            yield
        finally:
            self.db.conn.rollback()

    def find_any(self, prefix: str) -> str:
        """Like `find`, but also work outside a run, and a run that has lost its row in `runs`."""
        try:
            return self.find(prefix)
        except BadInput:
            start = prefix.strip().lower()
            sql = "select distinct run_id from events where run_id >= ? and run_id < ? limit 2"
            if start and len(found := self.rows(sql, (start, f"{start}\U0010ffff"))) == 1:
                return str(found[0]["run_id"])
            raise

    def ids(self) -> list[str]:
        """Every id that any table knows."""
        sql = " union ".join(f"select distinct run_id from {table}" for table in ("events", *DERIVED))
        return [str(row["run_id"]) for row in self.rows(sql)]

    def event_rows(self, run_id: str) -> list[Row]:
        sql = "select run_id, seq, at, seconds, type, action, data, digest from events where run_id = ? order by seq"
        return self.rows(sql, (run_id,))

    def derived_rows(self, run_id: str) -> dict[str, list[Row]]:
        with plain_errors(self.path):
            return derived_rows(self.db, run_id)

    def may_have_sent_flagged(self, run_id: str) -> bool:
        """Whether a result was banned, or the judge flagged a passage. It is far cheaper than reading the events.

        A passage that the local screen flags is sent nowhere.
        """
        sql = """select 1 from rounds where run_id = ?1 and flagged is not 0
                 union all
                 select 1 from events where run_id = ?1 and type = 'assessed' and instr(data, '"flagged":{"') limit 1"""
        return bool(self.rows(sql, (run_id,)))

    def requests(self, *, run_id: str = "", since: str = "", host: str = "") -> Iterator[Request]:
        """Oldest first, and one at a time. A host covers its subdomains."""
        tests = {
            "run_id = :run_id": run_id,
            "at >= :since": since,
            "(host = :host or substr(host, -length(:host) - 1) = '.' || :host)": host,
        }
        where = " and ".join(test for test, value in tests.items() if value) or "1"
        # Few rows are one host's, so reading the table straight through beats the index of times, which + rules out.
        order = "seq" if run_id else "+at, run_id, seq" if host and not since else "at, run_id, seq"
        sql = f"select {', '.join(Request.__slots__)} from requests where {where} order by {order}"
        with plain_errors(self.path):
            for row in self.db.execute(sql, {"run_id": run_id, "since": since, "host": host}):
                yield Request(*row)


def derived_rows(db: Database, run_id: str) -> dict[str, list[Row]]:
    return {table: list(db.query(f"select * from {table} where run_id = ?", (run_id,))) for table in DERIVED}


def empty_journal() -> Database:
    """In memory, in the newest format."""
    db = Database(sqlite3.connect(":memory:", isolation_level=None), execute_plugins=False)
    for migrate in MIGRATIONS:
        migrate(db)
    return db


def _read_only(path: Path) -> Database | None:
    if not path.exists():
        return None
    connection = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
    connection.text_factory = lambda data: data.decode(errors="replace")  # damage is to be named, not tripped over
    db = Database(connection, execute_plugins=False)
    with ExitStack() as unless_usable:
        unless_usable.callback(db.close)
        if not checked_version(db, path, MIGRATIONS, known_by="reading_failures"):
            return None  # its first writer is making it just now
        unless_usable.pop_all()
    return db
