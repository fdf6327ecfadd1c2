"""What people said of answers. A review is appended beside its run, whose events and digest it never touches."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Literal

from orchestrator.errors import BadInput
from stores.database import plain_errors, transaction
from stores.journal import Journal
from stores.journal.format2_views import add_views

Verdict = Literal["accepted", "edited", "rejected", "withdrawn"]
STANDING_VERDICT = """(select nullif(verdict, 'withdrawn') from reviews where reviews.run_id = runs.run_id
                       order by seq desc limit 1)"""
"""For a query of `runs`."""


@dataclass(frozen=True, slots=True)
class Review:
    """A row of `reviews`."""

    run_id: str
    seq: int
    at: str
    reviewer: str
    verdict: Verdict
    short_answer: str
    """This and `answer` are the person's own. After an edit they replace both of the run's, even where empty."""
    answer: str
    note: str

    def __str__(self) -> str:
        return f"{self.verdict} by {self.reviewer} on {self.at[:10]}"


def reviews_of(journal: Journal, run_id: str) -> list[Review]:
    """Oldest first."""
    add_views(journal)
    return [Review(**row) for row in journal.rows("select * from reviews where run_id = ? order by seq", (run_id,))]


def all_reviews(journal: Journal) -> list[Review]:
    """Oldest first."""
    add_views(journal)
    return [Review(**row) for row in journal.rows("select * from reviews order by at, seq")]


def standing_review(journal: Journal, run_id: str) -> Review | None:
    """The one that counts: the last, unless that withdraws the ones before."""
    reviews = reviews_of(journal, run_id)
    return reviews[-1] if reviews and reviews[-1].verdict != "withdrawn" else None


def add_review(
    journal: Journal,
    run_id: str,
    reviewer: str,
    verdict: Verdict,
    *,
    short_answer: str = "",
    answer: str = "",
    note: str = "",
) -> Review:
    if verdict != "edited":
        short_answer = answer = ""
    elif not (short_answer or answer):
        raise BadInput("An edit needs an answer. To leave the question without one, reject it.")
    at = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    with plain_errors(journal.path), transaction(journal.db):
        if not journal.rows("select 1 from runs where run_id = ? and status not in ('running', 'paused')", (run_id,)):
            raise BadInput(f"Run {run_id} has not ended, or has been purged, so it has no answer to review.")
        review = Review(run_id, len(reviews_of(journal, run_id)) + 1, at, reviewer, verdict, short_answer, answer, note)
        row = asdict(review)
        journal.db.execute(f"insert into reviews values ({', '.join(f':{name}' for name in row)})", row)
    return review
