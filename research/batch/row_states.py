"""How a batch stands, and which rows are left."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from orchestrator.model.events import RunStarted
from research.batch.answers import STATUSES, pause_of
from research.batch.rows import Row, Rows
from research.runs import without_credentials
from stores.journal.batch_listing import ENDED
from stores.journal.batches import BatchStore, RowRun


@dataclass
class RowStates:
    rows: int
    statuses: Counter[str] = field(default_factory=Counter)
    """A row that is to be run again counts as pending."""
    usd: float = 0.0
    paused: str | None = None
    """Why the batch stopped beginning rows."""
    problems: list[str] = field(default_factory=list)
    """Of the first few rows that are invalid or paused."""

    @property
    def ended(self) -> int:
        return sum(self.statuses[status] for status in ENDED)

    @property
    def unended(self) -> int:
        """Not the invalid rows, which no further start can end."""
        return self.statuses["paused"] + self.statuses["pending"]

    def __str__(self) -> str:
        counts = [f"{self.statuses[name]:,} {name.replace('_', ' ')}" for name in STATUSES if self.statuses[name]]
        return ", ".join(counts) + (f" · ${self.usd:,.{2 if self.usd >= 1 else 4}f}" if self.usd >= 1e-9 else "")


class Roster:
    """The rows, beside what the journal knows of them."""

    def __init__(self, rows: Rows, store: BatchStore) -> None:
        self.rows, self.store = rows, store
        self.states = RowStates(rows.count)

    def recount(self) -> None:
        statuses: Counter[str] = Counter()
        problems: list[str] = []
        for row in self.rows:
            run = self.store.run_of(row.key)
            statuses[status := "invalid" if row.problem else _status(run)] += 1
            if len(problems) < 3 and row.problem:
                problems.append(row.problem)
            elif len(problems) < 3 and status == "paused" and run and (result := self.store.journal.result(run.run_id)):
                problems.append(f"{row.place}: {pause_of(result)}")
        self.states.statuses, self.states.problems, self.states.usd = statuses, problems, self.store.usd

    def status(self, key: str) -> str:
        return _status(self.store.run_of(key))

    def moved(self, key: str, before: str) -> None:
        """Count a row's change of status."""
        rows = self.rows.sharing(key)
        self.states.statuses[before] -= rows
        self.states.statuses[self.status(key)] += rows
        self.states.usd = self.store.usd

    async def set_aside(self, keys: list[str]) -> None:
        before = {key: self.status(key) for key in keys}
        if before := {key: status for key, status in before.items() if status in ENDED}:
            await self.store.set_aside(list(before))
            for key, status in before.items():
                if self.states.statuses[status] > 0:
                    self.moved(key, status)

    def left(self) -> Iterator[tuple[Row, str | None]]:
        """Each row that has not ended, once, with the run to go on with if there is one.

        Rows that met trouble before come last, so that a few which always fail cannot keep the others from their turn.
        """
        troubled = bytearray()
        for row in self.rows.distinct():
            run = self.store.run_of(row.key)
            troubled.append(run is not None and (run.again or run.status == "paused"))
            if not troubled[-1] and not (run and run.finished):
                yield row, self._to_resume(row, run)
        for row, is_troubled in zip(self.rows.distinct(), troubled, strict=True) if any(troubled) else ():
            if is_troubled:
                yield row, self._to_resume(row, self.store.run_of(row.key))

    def _to_resume(self, row: Row, run: RowRun | None) -> str | None:
        """A run keeps the settings that it began with, and the user may have mended a timeout or a rate since."""
        if run is None or run.finished:
            return None
        first = self.store.journal.entries(run.run_id)[0].event
        settings, _ = without_credentials(self.rows.settings(row))
        same = isinstance(first, RunStarted) and first.settings.model_dump_json() == settings.model_dump_json()
        return run.run_id if same else None


def _status(run: RowRun | None) -> str:
    return "pending" if run is None or run.status == "running" or (run.again and run.finished) else run.status
