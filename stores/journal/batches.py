"""What the journal knows of a batch: which run answers each row, what it has cost, and which output it wrote.

The user's own columns are not here. They are read from the input each time, so that they never need purging.
"""

import hashlib
import os
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from orchestrator.model.events import Entry
from stores.journal import Journal
from stores.journal.reviews import STANDING_VERDICT
from stores.journal.tables import write_entries


@dataclass(frozen=True, slots=True)
class RowRun:
    """A row's latest run."""

    run_id: str
    status: str
    again: bool

    @property
    def finished(self) -> bool:
        return self.status not in ("running", "paused")


@dataclass(frozen=True, slots=True)
class Place:
    """A row, or a grid's cell, as the viewer lists it."""

    key: str
    label: str
    """Its id, or else its place in the input."""
    question: str
    document: str = ""
    problem: str = ""


class BatchStore:
    """One batch. The caller must own it."""

    def __init__(self, journal: Journal, out: Path) -> None:
        self.journal, self._out = journal, out
        self.batch_id = hashlib.sha256(os.fsencode(os.path.normcase(out))).hexdigest()[:12]

    async def open(self) -> None:
        shown = str(self._out).encode(errors="replace").decode()
        row = {"batch_id": self.batch_id, "out": shown}
        await self.journal.write(lambda db: db.table("batches").insert(row, ignore=True))

    def forget(self) -> Awaitable[object]:
        """Its runs stay, as runs of no batch."""
        return self._write("delete from batches where batch_id = ?")

    def record(self, places: Iterable[Place], *, command: str, folder: str, job: str) -> Awaitable[None]:
        """Note what this start is to do: the rows in their order, and how to go on or to write the output again."""
        sql = """insert into batch_places values (?1, ?2, ?3, ?4, ?5, ?6, ?7,
                 (select run_id from batch_rows where batch_id = ?1 and key = ?3))"""

        def record(db: Database) -> None:
            db.execute("delete from batch_places where batch_id = ?", (self.batch_id,))
            rows = (
                (self.batch_id, position, place.key, *_utf8(place.label, place.document, place.question, place.problem))
                for position, place in enumerate(places, 1)
            )
            size = db.conn.executemany(sql, rows).rowcount
            db.execute(
                "update batches set command = ?, folder = ?, job = ?, size = ?, paused = '' where batch_id = ?",
                (*_utf8(command, folder, job), size, self.batch_id),
            )

        return self.journal.write(record)

    def note_pause(self, reason: str) -> Awaitable[object]:
        return self._write("update batches set paused = ? where batch_id = ?", *_utf8(reason))

    @property
    def job(self) -> str:
        """Empty for a batch that this release has not started."""
        return str(self._get("job"))

    @property
    def usd(self) -> float:
        return max(0.0, float(self._get("usd")))

    def charge(self, usd: float) -> Awaitable[object]:
        return self._write("update batches set usd = usd + ? where batch_id = ?", usd)

    def run_of(self, key: str) -> RowRun | None:
        """None for a row that has not begun, and for one whose run was purged."""
        sql = "select run_id, status, again from batch_rows join runs using (run_id) where key = ? and batch_id = ?"
        rows = self.journal.rows(sql, (key, self.batch_id))
        return RowRun(rows[0]["run_id"], rows[0]["status"], bool(rows[0]["again"])) if rows else None

    def assign(self, key: str, row_id: str, run_id: str) -> Awaitable[object]:
        return self.journal.write(lambda db: self._assign(db, key, row_id, run_id))

    def set_aside(self, keys: Sequence[str]) -> Awaitable[object]:
        """These rows keep their answers for now, and get new runs next time."""
        sql = "update batch_rows set again = 1 where key = ? and batch_id = ?"
        return self.journal.write(lambda db: db.conn.executemany(sql, [(key, self.batch_id) for key in keys]))

    @property
    def retrying(self) -> str:
        return str(self._get("retrying"))

    async def begin_retry(self, statuses: Sequence[str]) -> None:
        """A retry that was cut short goes on where it was, and does not begin again.

        An answer that a person has accepted or written is left alone.
        """
        named = ",".join(sorted(statuses))

        def begin(db: Database) -> None:
            db.execute("update batches set retrying = ? where batch_id = ?", (named, self.batch_id))
            db.execute(
                "update batch_rows set again = 1 where batch_id = ? and"
                f" (select status from runs where run_id = batch_rows.run_id) in ({', '.join('?' * len(statuses))})"
                f" and (select coalesce({STANDING_VERDICT}, '') from runs where run_id = batch_rows.run_id)"
                " not in ('accepted', 'edited')",
                (self.batch_id, *statuses),
            )

        if named and named != self.retrying:
            await self.journal.write(begin)

    def end_retry(self) -> Awaitable[object]:
        return self._write("update batches set retrying = '' where batch_id = ?")

    def made(self, digest: str) -> bool:
        return digest in (self._get("out_digest"), self._get("next_digest"))

    def replacing_output(self, old: str, new: str) -> Awaitable[object]:
        """Both count as the batch's own, since it may die on either side of the replacement."""
        return self._write("update batches set out_digest = ?, next_digest = ? where batch_id = ?", old, new)

    @property
    def submission(self) -> str | None:
        found: str | None = self._get("submission")
        return found

    def note_submission(self, submission: str | None) -> Awaitable[object]:
        return self._write("update batches set submission = ? where batch_id = ?", submission)

    def land(self, key: str, row_id: str, entries: Sequence[Entry], usd: float, submission: str) -> Awaitable[None]:
        """Take in what a worker did, with its cost and how far collecting has come: all of it or none."""
        runs: dict[str, list[Entry]] = {}  # the row's own, and its sections
        for entry in entries:
            runs.setdefault(entry.run_id, []).append(entry)

        def goes_on(db: Database, first: Entry) -> bool:
            """Not if it was resumed or purged here in the meantime."""
            (have,) = db.execute("select max(seq) from events where run_id = ?", (first.run_id,)).fetchone()
            return bool((have or 0) + 1 == first.seq)

        def land(db: Database) -> None:
            if runs and all(goes_on(db, own[0]) for own in runs.values()):
                for own in runs.values():
                    write_entries(db, own, self.journal.packers)
                self._assign(db, key, row_id, entries[0].run_id)
            sql = "update batches set usd = usd + ?, submission = ? where batch_id = ?"
            db.execute(sql, (usd, submission, self.batch_id))

        return self.journal.write(land)

    def _assign(self, db: Database, key: str, row_id: str, run_id: str) -> None:
        db.execute("insert or replace into batch_rows values (?, ?, ?, ?, 0)", (self.batch_id, key, row_id, run_id))

    def _get(self, column: str) -> Any:
        return self.journal.rows(f"select {column} from batches where batch_id = ?", (self.batch_id,))[0][column]

    def _write(self, sql: str, *values: object) -> Awaitable[object]:
        return self.journal.write(lambda db: db.execute(sql, (*values, self.batch_id)))


def _utf8(*texts: str) -> list[str]:
    """A file's name may hold surrogates, which SQLite refuses."""
    return [text.encode(errors="replace").decode() for text in texts]
