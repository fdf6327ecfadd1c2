"""What a batch's page says of one row."""

from dataclasses import dataclass

from orchestrator.errors import StorageError
from research.audit.continuing import cause_of
from stores.journal.batch_listing import ENDED, BatchSummary, ListedRow, attempts
from stores.journal.listing import RunSummary, summary
from stores.journal.records import Records
from stores.journal.reviews import standing_review

_DAMAGED = "Its record is damaged."


@dataclass(frozen=True, slots=True)
class ShownRow:
    row: ListedRow
    status: str
    text: str
    """Its answer, or why it has none yet."""
    quotes_gone: int = 0
    earlier: tuple[RunSummary, ...] = ()


def shown_row(records: Records, batch: BatchSummary, row: ListedRow) -> ShownRow:
    if not row.run_id:
        return ShownRow(row, row.status, row.problem or _not_begun(batch))
    run = summary(records, row.run_id)
    status = run.status if row.status in ("running", "interrupted") else row.status
    earlier = (summary(records, name) for name in attempts(records, batch.batch_id, row.key) if name != row.run_id)
    try:
        text = _DAMAGED if run.damaged else _said(records, run, status)
    except StorageError:
        text = _DAMAGED
    return ShownRow(row, status, text, run.quotes_gone, tuple(earlier))


def _not_begun(batch: BatchSummary) -> str:
    if batch.on_temporal:
        return "It is out on Temporal, and has not been collected."
    return "It waits for its turn." if batch.running else "The batch stopped before it began."


def _said(records: Records, run: RunSummary, status: str) -> str:
    if status == "running":
        return next((f"{s.step} for {s.age_seconds:.0f} s: {s.target}" for s in run.steps), "Under way.")
    if status == "pending":
        return "It is to be asked again: after --retry, or because a service was failing."
    if not (result := records.result(run.run_id)):
        return "The batch stopped while it was under way. Its finished steps are kept."
    if status not in ENDED:
        return cause_of(result)
    if run.review == "edited" and (review := standing_review(records, run.run_id)):
        return review.short_answer or review.answer
    return result.short_answer or next((claim.text for claim in result.claims), "")
