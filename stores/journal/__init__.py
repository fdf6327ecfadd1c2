"""The journal: one SQLite file that holds every run's events, and the plain tables made from them."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from sqlite_utils import Database

from orchestrator.errors import BadInput, StorageError
from orchestrator.model.events import EVENT_TYPES, Entry, Event
from orchestrator.model.result import RunResult
from stores.database import open_database, plain_errors
from stores.journal.group_commit import GroupCommit
from stores.journal.migrations import MIGRATIONS
from stores.journal.packing import Packers
from stores.journal.tables import write_entries

T = TypeVar("T")


class Journal:
    """For one thread. Reading never waits for a writer, so it is not async."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.db = open_database(path, MIGRATIONS, durable=True, known_by="reading_failures")
        self._commits = GroupCommit(self.db, path)
        self.packers = Packers(self.db)

    def append(self, entries: Sequence[Entry]) -> "asyncio.Future[None]":
        return self.write(lambda db: write_entries(db, entries, self.packers))

    def write(self, change: Callable[[Database], T]) -> "asyncio.Future[T]":
        """Run `change` inside a transaction; the future ends once that is on the disk."""
        return self._commits.submit(change)

    def rows(self, sql: str, params: Sequence[object] = ()) -> list[dict[str, Any]]:
        with plain_errors(self.path):
            # An argument that was not UTF-8 holds surrogates, which SQLite refuses.
            values = [value.encode(errors="replace").decode() if isinstance(value, str) else value for value in params]
            cursor = self.db.execute(sql, values)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor]

    async def query(self, sql: str, params: Sequence[object] = ()) -> list[dict[str, Any]]:
        return self.rows(sql, params)

    def find(self, prefix: str) -> str:
        """The id of the one run that starts so."""
        start = prefix.strip().lower()
        sql = "select run_id from runs where run_id >= ? and run_id < ? order by run_id limit 5"
        found: list[str] = [row["run_id"] for row in self.rows(sql, (start, f"{start}\U0010ffff"))] if start else []
        if not found:
            raise BadInput(f"No run in {self.path} has an id that starts with '{prefix}'. `research runs` lists them.")
        if len(found) > 1:
            raise BadInput(f"'{prefix}' names more than one run ({', '.join(found)}). Give more of the id.")
        return found[0]

    def entries(self, run_id: str, *, after: int = 0) -> list[Entry]:
        rows = self.rows("select * from events where run_id = ? and seq > ? order by seq", (run_id, after))
        return [Entry(run_id, row["seq"], row["at"], row["seconds"], self._event(row)) for row in rows]

    def result(self, run_id: str) -> RunResult | None:
        """The answer as it was given, or the pause that stands. None while the run is under way or interrupted."""
        sql = """select * from events where run_id = ? and type in ('finished', 'paused', 'resumed')
                 order by seq desc limit 1"""
        rows = self.rows(sql, (run_id,))
        return getattr(self._event(rows[0]), "result", None) if rows else None

    def _event(self, row: dict[str, Any]) -> Event:
        try:
            return EVENT_TYPES[row["type"]].model_validate_json(row["data"])
        except (KeyError, ValidationError) as error:
            raise StorageError(
                f"Event {row['seq']} of run {row['run_id']} in {self.path} cannot be read: "
                "it is damaged, or a later release wrote it."
            ) from error

    def close(self) -> None:
        self.db.close()

    async def aclose(self) -> None:
        await self._commits.drain()
        self.close()
