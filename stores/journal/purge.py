"""Delete runs from the journal so that nothing of them stays in its files."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from stores.database import plain_errors, transaction
from stores.journal import Journal, uses
from stores.journal.ownership import retire
from stores.journal.records import TOOL
from stores.scrubbing import scrub

CHUNK = 500
"""Runs deleted in one transaction, so that a run under way gets its turn to write."""


def older_than(journal: Journal, cutoff: str) -> list[str]:
    """The runs, and the work outside runs, that began before then. Oldest first."""
    sql = """select run_id, started_at from runs where started_at < ?1
             union all select run_id, at from events where run_id > ?2 and run_id < ?3 and seq = 1 and at < ?1
             order by 2"""
    return [row["run_id"] for row in journal.rows(sql, (cutoff, TOOL, f"{TOOL}\U0010ffff"))]


def used_only_by(journal: Journal, run_ids: Sequence[str]) -> tuple[set[str], set[str]]:
    """The addresses that these runs used and no other did; likewise their sources' options, which name indexes."""
    sql = """select kind, name from uses where run_id in purged
             except select kind, name from uses
             where name in (select name from uses where run_id in purged) and run_id not in purged"""
    with plain_errors(journal.path), _listed(journal, run_ids):
        if not journal.rows("select 1 from pragma_table_info('uses')"):  # an older format, opened for reading
            journal.db.execute(f"create temp table uses {uses.COLUMNS}")
            uses.fill_from_format_2(journal.db)
        own = journal.db.execute(sql).fetchall()
    return {name for kind, name in own if kind == "page"}, {name for kind, name in own if kind == "source"}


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
    # `runs` first: a trigger guards the events of a listed run. A table that a user added may have any name.
    tables = [row["name"].replace('"', '""') for row in journal.rows(sql)]
    if run_ids:
        with plain_errors(journal.path), _note(journal.path).open("a") as note:
            note.writelines(f"{run_id}\n" for run_id in run_ids)
    for start in range(0, len(run_ids), CHUNK):
        chunk = run_ids[start : start + CHUNK]
        chosen = f"where run_id in ({', '.join('?' * len(chunk))})"
        with plain_errors(journal.path), transaction(journal.db):
            batches = journal.db.execute(f"select distinct batch_id from batch_attempts {chosen}", chunk).fetchall()
            for table in tables:
                journal.db.execute(f'delete from "{table}" {chosen}', chunk)
            for batch in batches:
                _forget_if_empty(journal, *batch)


def _forget_if_empty(journal: Journal, batch_id: str) -> None:
    """With a batch's last run go its command and the questions that never ran. What guards its output and cap stays."""
    if not journal.rows("select 1 from batch_attempts where batch_id = ? limit 1", (batch_id,)):
        journal.db.execute("delete from batch_places where batch_id = ?", (batch_id,))
        sql = "update batches set command = '', folder = '', job = '', paused = '', size = 0 where batch_id = ?"
        journal.db.execute(sql, (batch_id,))


def finish(journal: Journal) -> None:
    """Clear the files of what this purge deleted, and any before it that was cut short."""
    for run_id in unfinished(journal.path):
        if not journal.rows("select 1 from runs where run_id = ?", (run_id,)):
            retire(journal.path, run_id)
    scrub(journal.db, journal.path)
    with plain_errors(journal.path):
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
