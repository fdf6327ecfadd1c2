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
_RUNS_OF_ROWS = f"select run_id, min(position) as position, status, confidence, review from ({ROWS}) group by run_id"
"""Rows that ask the same share a run."""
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
    answers = f"select run_id, review, {_CERTAINTY} as certainty, position from ({_RUNS_OF_ROWS if batch else _RUNS})"
    sql = f"""
        with queue as materialized ({answers} where status in {ENDED} and ?3 in ('', status)),
             own as materialized (select certainty, position from queue where run_id = ?4),
             ahead as not materialized (select *, (certainty, position) > (select * from own) as later from queue
                                        where run_id is not ?4)
        select (select run_id from ahead where not later order by certainty desc, position desc limit 1) as before,
               (select run_id from ahead where review is null
                order by later desc, certainty, position limit 1) as after,
               count(review) as reviewed, count(*) as answers
        from queue"""
    return Turn(**journal.rows(sql, (*(batch.scope if batch else ("", "")), status, run_id))[0])
