"""The order in which answers are reviewed: least confident first."""

from dataclasses import dataclass

from stores.journal import Journal
from stores.journal.batch_listing import ENDED, ROWS, BatchSummary
from stores.journal.reviews import STANDING_VERDICT

_RUNS = f"""
    select run_id, rowid as position, status, confidence, {STANDING_VERDICT} as review from runs
    where section_of is null and run_id not in (select run_id from batch_attempts except select run_id from batch_rows)
"""
"""Less the attempts that a later one has replaced."""
_CERTAINTY = "coalesce(confidence, case status when 'no_evidence' then -1 when 'thin' then 0 else 0.5 end)"
"""Only the local judge's confidence was measured. For the others, the status is all that is known."""


@dataclass(frozen=True, slots=True)
class Turn:
    """Where an answer stands in the queue."""

    before: str | None
    """The one before it, reviewed or not."""
    after: str | None
    """The next that is not reviewed. After the last come those that were skipped."""
    reviewed: int
    answers: int


def turn_of(journal: Journal, run_id: str | None, batch: BatchSummary | None = None, status: str = "") -> Turn:
    """The queue is of one batch or of all runs, and of one status or all. With no run, `after` is its head."""
    sql = f"""select run_id, review from ({ROWS if batch else _RUNS})
              where status in {ENDED} and ?3 in ('', status) group by run_id order by {_CERTAINTY}, min(position)"""
    rows = journal.rows(sql, (*(batch.scope if batch else ("", "")), status))
    queue = {row["run_id"]: bool(row["review"]) for row in rows}
    ids = list(queue)
    at = ids.index(run_id) if run_id in queue else -1
    after = next((name for name in (*ids[at + 1 :], *ids[: max(at, 0)]) if not queue[name]), None)
    return Turn(ids[at - 1] if at > 0 else None, after, sum(queue.values()), len(ids))
