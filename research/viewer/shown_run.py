"""All that the journal knows of one run, gathered for its pages."""

from dataclasses import dataclass

from orchestrator.model.events import Divided
from orchestrator.model.state import State
from research.audit.account import Account, account_of
from research.audit.continuing import command_for
from research.audit.withholding import withheld
from research.viewer.citations import Citations
from research.viewer.paths import without_paths
from stores.journal.batch_listing import RowOf, row_of
from stores.journal.family import sections_of
from stores.journal.listing import RunSummary, summary
from stores.journal.ownership import is_owned
from stores.journal.records import Records
from stores.journal.reviews import Review, reviews_of


@dataclass(frozen=True, slots=True)
class ShownRun:
    run_id: str
    stamp: str
    account: Account
    sections: list[State]
    under_way: list[tuple[str, RunSummary | None]]
    """Until a report has ended: each section's heading, with its run once that has begun."""
    citations: Citations
    reviews: list[Review]
    row: RowOf | None
    command: str
    """That continues it."""

    @property
    def review(self) -> Review | None:
        """The one that stands."""
        return self.reviews[-1] if self.reviews and self.reviews[-1].verdict != "withdrawn" else None


def shown_run(records: Records, run_id: str, *, flagged: bool = False, alone: bool = False) -> ShownRun:
    """One that is to stand `alone` has none of this machine's paths."""

    def account(name: str) -> Account:
        owned = is_owned(records.path, name)
        entries = records.entries(name) if flagged else withheld(records.entries(name))
        return account_of(name, without_paths(entries, records.path) if alone and entries else entries, owned=owned)

    stamp, own, row = stamp_of(records, run_id), account(run_id), row_of(records, run_id)
    begun = sections_of(records, run_id)
    sections = [account(name).state for name in begun] if own.state.result else []
    plan: Divided | None = None if own.state.phase == "finished" else own.state.divided
    under_way = [
        (topic.heading, summary(records, name) if name in begun else None)
        for topic, name in (zip(plan.topics, plan.run_ids, strict=True) if plan else ())
    ]
    sent_away = "the batch's own command" if row else f"research resume {run_id}"
    command = sent_away if alone else command_for(records, run_id)
    citations, reviews = Citations(own.state, sections), reviews_of(records, run_id)
    return ShownRun(run_id, stamp, own, sections, under_way, citations, reviews, row, command)


def stamp_of(records: Records, run_id: str) -> str:
    """It changes when the run's page would, and is cheap enough to ask for every few seconds."""
    events = [row["events"] for row in records.rows("select events from runs where run_id = ?", (run_id,))]
    attempts = len(row.attempts) if (row := row_of(records, run_id)) else 0
    return "-".join(map(str, (*events, len(reviews_of(records, run_id)), attempts, is_owned(records.path, run_id))))
