"""Let the writes of many runs share one transaction, and so one wait for the disk."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from sqlite_utils import Database

from orchestrator.errors import StorageError
from stores import database

T = TypeVar("T")
_Job = tuple[Callable[[Database], Any], "asyncio.Future[Any]"]
POLL_SECONDS = 0.005


class GroupCommit:
    """Writes run on the event loop itself: a thread would queue for the interpreter after every statement.

    Only the wait for another process's lock could be long, so that is done by sleeping between tries.
    """

    def __init__(self, db: Database, path: Path) -> None:
        self._db, self._path = db, path
        self._jobs: list[_Job] = []
        self._task: asyncio.Task[None] | None = None

    def submit(self, write: Callable[[Database], T]) -> "asyncio.Future[T]":
        """Jobs commit in the order given, each whole or not at all."""
        done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._jobs.append((write, done))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._flush())
        return done

    async def drain(self) -> None:
        if self._task:
            await self._task

    async def _flush(self) -> None:
        give_up = time.monotonic() + database.LOCK_WAIT_SECONDS
        while True:
            try:
                with database.plain_errors(self._path):
                    outcomes = self._commit()
            except Exception as error:
                waited_for = not all(done.cancelled() for _, done in self._jobs)
                if database.is_busy(error.__cause__ or error) and waited_for and time.monotonic() < give_up:
                    await asyncio.sleep(POLL_SECONDS)
                    continue
                outcomes = [error] * len(self._jobs)
            break
        jobs, self._jobs = self._jobs, []
        for (_, done), outcome in zip(jobs, outcomes, strict=True):
            if not done.cancelled():
                done.set_exception(outcome) if isinstance(outcome, Exception) else done.set_result(outcome)

    def _commit(self) -> list[object]:
        self._db.execute("pragma busy_timeout = 0")
        try:
            with database.transaction(self._db):
                return [self._attempt(write) for write, _ in self._jobs]
        finally:
            self._db.execute(f"pragma busy_timeout = {int(database.LOCK_WAIT_SECONDS * 1000)}")

    def _attempt(self, write: Callable[[Database], object]) -> object:
        """A write that breaks a constraint fails alone; trouble with the file fails them all."""
        self._db.execute("savepoint job")
        try:
            outcome = write(self._db)
        except sqlite3.IntegrityError as error:
            self._db.execute("rollback to job")
            outcome = StorageError(f"{self._path} refused a write: {error}.")
        self._db.execute("release job")
        return outcome
