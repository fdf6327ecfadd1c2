"""Batches and their rows at a glance, from what each batch recorded at its last start."""

from collections import Counter
from dataclasses import dataclass
from pathlib import PurePath

from stores.journal import Journal
from stores.journal.format2_views import add_views
from stores.journal.ownership import is_owned
from stores.journal.reviews import STANDING_VERDICT

ENDED = ("answered", "thin", "no_evidence")
ROW_STATUSES = (*ENDED, "paused", "running", "interrupted", "pending", "invalid")
ROW_REVIEWS = ("unreviewed", "accepted", "edited", "rejected")

ROWS = f"""
    select position, label, document, place.question, problem, place.key, runs.run_id, confidence,
        case when problem != '' then 'invalid'
             when runs.run_id is null or again and status not in ('running', 'paused') then 'pending'
             when status = 'running' then ?2
             else status end as status,
        {STANDING_VERDICT} as review
    from batch_places as place
        left join runs on runs.run_id = place.run_id
        left join batch_rows on batch_rows.batch_id = place.batch_id and batch_rows.key = place.key
    where place.batch_id = ?1"""
"""Takes `BatchSummary.scope`."""
_REVIEW = f"iif(status in {ENDED}, coalesce(review, 'unreviewed'), '')"


@dataclass(frozen=True, slots=True)
class BatchSummary:
    batch_id: str
    out: str
    usd: float
    command: str
    folder: str
    paused: str
    size: int
    on_temporal: bool
    is_grid: bool
    running: bool

    @property
    def name(self) -> str:
        return PurePath(self.out).name

    def status(self, rows: "RowCounts") -> str:
        if self.running or self.on_temporal:
            return "running"
        return "ended" if not rows.unended else "paused" if self.paused or rows.count("paused") else "interrupted"

    @property
    def scope(self) -> tuple[str, str]:
        """Its id, and what to call a row that has begun and not ended."""
        return self.batch_id, "running" if self.running else "interrupted"


@dataclass(frozen=True, slots=True)
class ListedRow:
    position: int
    label: str
    document: str
    question: str
    problem: str
    key: str
    run_id: str | None
    confidence: float | None
    status: str
    """One of `ROW_STATUSES`."""
    review: str | None


@dataclass(frozen=True, slots=True)
class RowCounts:
    rows: Counter[tuple[str, str]]
    """By status and review. A row that has not ended has no review, not even `unreviewed`."""

    def count(self, status: str = "", review: str = "") -> int:
        return sum(n for (has, got), n in self.rows.items() if status in ("", has) and review in ("", got))

    @property
    def ended(self) -> int:
        return sum(map(self.count, ENDED))

    @property
    def unended(self) -> int:
        """Not the invalid rows, which no further start can end."""
        return self.count() - self.ended - self.count("invalid")

    @property
    def reviewed(self) -> int:
        return self.ended - self.count(review="unreviewed")


@dataclass(frozen=True, slots=True)
class RowOf:
    """The row that a run was an attempt at."""

    batch: BatchSummary
    label: str | None
    """None once the row has been edited or has left the input."""
    attempts: list[str]
    """Newest first."""


def list_batches(journal: Journal, *, limit: int, offset: int = 0) -> list[BatchSummary]:
    """Newest first."""
    return _batches(journal, "order by rowid desc limit ? offset ?", limit, offset)


def find_batch(journal: Journal, batch_id: str) -> BatchSummary | None:
    return next(iter(_batches(journal, "where batch_id = ?", batch_id)), None)


def tally(journal: Journal, batch: BatchSummary) -> RowCounts:
    sql = f"select status, {_REVIEW} as review, count(*) as n from ({ROWS}) group by 1, 2"
    return RowCounts(Counter({(row["status"], row["review"]): row["n"] for row in journal.rows(sql, batch.scope)}))


def list_rows(
    journal: Journal, batch: BatchSummary, *, limit: int, offset: int = 0, status: str = "", review: str = ""
) -> list[ListedRow]:
    sql = f"""select * from ({ROWS}) where ?3 in ('', status) and ?4 in ('', {_REVIEW})
              order by position limit ?5 offset ?6"""
    return [ListedRow(**row) for row in journal.rows(sql, (*batch.scope, status, review, limit, offset))]


def grid_columns(journal: Journal, batch: BatchSummary) -> list[tuple[str, str]]:
    """Each question's id and text."""
    sql = "select label, question from batch_places where batch_id = ? group by 1, 2 order by min(position)"
    return [(row["label"], row["question"]) for row in journal.rows(sql, (batch.batch_id,))]


def grid_cells(journal: Journal, batch: BatchSummary, *, limit: int, offset: int = 0) -> list[ListedRow]:
    """`limit` and `offset` count documents."""
    sql = f"""{ROWS} and document in (select document from batch_places where batch_id = ?1
                                      group by 1 order by min(position) limit ?3 offset ?4) order by position"""
    return [ListedRow(**row) for row in journal.rows(sql, (*batch.scope, limit, offset))]


def last_position(journal: Journal, batch: BatchSummary) -> int:
    sql = "select coalesce(max(position), 0) as last from batch_places where batch_id = ?"
    return int(journal.rows(sql, (batch.batch_id,))[0]["last"])


def attempts(journal: Journal, batch_id: str, key: str) -> list[str]:
    """Newest first."""
    sql = """select run_id from batch_attempts join runs using (run_id) where key = ? and +batch_id = ?
             order by runs.rowid desc"""
    return [row["run_id"] for row in journal.rows(sql, (key, batch_id))]


def row_of(journal: Journal, run_id: str) -> RowOf | None:
    """A section belongs to the row of its whole."""
    add_views(journal)
    sql = """select batch_id, key, (select iif(document = '', label, document || ', ' || label) from batch_places
                                    where key = own.key and +batch_id = own.batch_id) as label
             from batch_attempts as own
             where run_id = coalesce((select section_of from runs where run_id = ?1), ?1)"""
    for row in journal.rows(sql, (run_id,)):
        if batch := find_batch(journal, row["batch_id"]):
            return RowOf(batch, row["label"], attempts(journal, batch.batch_id, row["key"]))
    return None


def _batches(journal: Journal, which: str, *params: object) -> list[BatchSummary]:
    sql = f"""select batch_id, out, max(usd, 0) as usd, command, folder, paused, size,
                  submission is not null as on_temporal,
                  coalesce((select document != '' from batch_places where batch_id = batches.batch_id), 0) as is_grid
              from batches {which}"""
    return [
        BatchSummary(**row, running=is_owned(journal.path, f"batch-{row['batch_id']}"))
        for row in journal.rows(sql, params)
    ]
