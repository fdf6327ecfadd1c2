"""Delete runs from the journal so that nothing of them stays in its files."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from orchestrator.errors import StorageError
from orchestrator.text.urls import canonical
from stores.database import plain_errors, transaction
from stores.journal import Journal
from stores.journal.records import TOOL

CHUNK = 500
"""Runs deleted in one transaction, so that a run under way gets its turn to write."""

# Every address under which a page may have been cached: as requested, as found in a search, and after redirects.
_ADDRESSES = """
    select url from requests where run_id {within} purged
    union select json_extract(data, iif(type = 'page_read', '$.url', '$.target')) from events
        where run_id {within} purged and (type = 'page_read' or type = 'action_started' and instr(action, '.read.'))
        and json_valid(data)"""
_COLLECTIONS = """
    select distinct given.atom from events, json_tree(data, '$.settings.sources') as given
    where run_id {within} purged and seq = 1 and json_valid(data) and given.type = 'text'"""


def older_than(journal: Journal, cutoff: str) -> list[str]:
    """The runs, and the work outside runs, that began before then. Oldest first."""
    sql = """select run_id, started_at from runs where started_at < ?1
             union all select run_id, at from events where run_id > ?2 and run_id < ?3 and seq = 1 and at < ?1
             order by 2"""
    return [row["run_id"] for row in journal.rows(sql, (cutoff, TOOL, f"{TOOL}\U0010ffff"))]


def used_only_by(journal: Journal, run_ids: Sequence[str]) -> tuple[set[str], set[str]]:
    """The addresses that these runs used and no other did; likewise their sources' options, which name indexes."""

    def theirs_alone(sql: str, same: Callable[[str], str]) -> set[str]:
        theirs = {same(value) for (value,) in journal.db.execute(sql.format(within="in")) if value}
        for (value,) in journal.db.execute(sql.format(within="not in")) if theirs else ():
            theirs.discard(same(value or ""))
        return theirs

    with plain_errors(journal.path), _listed(journal, run_ids):
        return theirs_alone(_ADDRESSES, canonical), theirs_alone(_COLLECTIONS, str)


def count_cached(cache: Path, addresses: set[str]) -> int:
    """How many pages `PageCache.forget` would remove."""
    if not addresses or not cache.exists():
        return 0
    with plain_errors(cache), closing(sqlite3.connect(f"{cache.as_uri()}?mode=ro", uri=True)) as pages:
        return sum(not addresses.isdisjoint(row) for row in pages.execute("select url, found_key from pages"))


def delete_runs(journal: Journal, run_ids: Sequence[str]) -> None:
    """From every table that has a `run_id`, so that a table of a later format cannot be forgotten here."""
    sql = """select t.name from sqlite_master as t, pragma_table_info(t.name) as c
             where t.type = 'table' and c.name = 'run_id' order by t.name != 'runs'"""
    tables = [row["name"] for row in journal.rows(sql)]  # `runs` first: a trigger guards the events of a listed run
    if run_ids:
        with plain_errors(journal.path), _note(journal.path).open("a") as note:
            note.writelines(f"{run_id}\n" for run_id in run_ids)
    for start in range(0, len(run_ids), CHUNK):
        chunk = run_ids[start : start + CHUNK]
        with plain_errors(journal.path), transaction(journal.db):
            for table in tables:
                journal.db.execute(f"delete from {table} where run_id in ({', '.join('?' * len(chunk))})", chunk)


def scrub(journal: Journal, *, deleted: bool) -> None:
    """Write the file anew and empty its log. With nothing `deleted`, finish what an earlier purge could not.

    `secure_delete` zeroes what is deleted, but not the copies that were left behind when rows moved between pages.
    """
    with plain_errors(journal.path):
        if deleted or unfinished(journal.path) or journal.db.execute("pragma freelist_count").fetchone()[0]:
            journal.db.execute("vacuum")
        if journal.db.execute("pragma wal_checkpoint(truncate)").fetchone()[0]:
            raise StorageError(f"Another program is reading {journal.path}.")
        _note(journal.path).unlink(missing_ok=True)


def unfinished(journal: Path) -> list[str]:
    """The runs of a purge that was cut short. They may be off the list, and still in the file."""
    with plain_errors(journal):
        return _note(journal).read_text().split() if _note(journal).exists() else []


def _note(journal: Path) -> Path:
    return journal.with_name(f"{journal.name}.purging")


@contextmanager
def _listed(journal: Journal, run_ids: Sequence[str]) -> Iterator[None]:
    """Offer the ids as the table `purged`, which is never written to the journal."""
    journal.db.execute("create temp table purged (run_id text primary key)")
    try:
        journal.db.conn.executemany("insert into purged values (?)", ((run_id,) for run_id in run_ids))
        yield
    finally:
        journal.db.execute("drop table purged")
