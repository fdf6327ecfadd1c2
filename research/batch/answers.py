"""What a row says of its answer: as the columns of a sheet, or as a JSON object."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from orchestrator.masking import mask_credentials
from orchestrator.model.result import RunResult
from research.batch.citations import SheetCitation, cited_in, without_folders
from research.batch.forms.cells import StyledText
from research.batch.rows import Row
from research.render.text import inert, one_line
from stores.journal.batch_listing import ENDED
from stores.journal.batches import BatchStore
from stores.journal.reviews import Review, standing_review

SHEET_COLUMNS = (
    *("status", "short_answer", "answer", "quote", "url", "other_quotes", "gaps", "run_id"),
    *("document", "where", "document_date", "confidence", "review"),
)
STATUSES = (*ENDED, "paused", "pending", "invalid")
NOT_YET = "This row has not ended. The same command finishes it."


@dataclass(frozen=True, slots=True)
class Answer:
    row: Row
    result: RunResult | None
    run_id: str | None
    review: Review | None = None
    """What a person said of it, which decides `short_answer`, `text` and `standing`."""

    @property
    def edited(self) -> Review | None:
        return self.review if self.review and self.review.verdict == "edited" else None

    @property
    def rejected(self) -> bool:
        return self.review is not None and self.review.verdict == "rejected"

    @property
    def standing(self) -> str:
        """The status to act on. To accept that nothing was found gives no answer."""
        if self.rejected:
            return "thin"
        return "answered" if self.review and (self.text or self.short_answer) else self.status

    @property
    def status(self) -> str:
        return self.result.status if self.result else "invalid" if self.row.problem else "pending"

    @property
    def question(self) -> str | None:
        if self.result:
            return self.result.question
        return None if self.row.problem else mask_credentials(self.row.own["question"])

    @property
    def short_answer(self) -> str:
        said = self.edited or self.result
        return inert(said.short_answer or "") if said and not self.rejected else ""

    @property
    def text(self) -> str:
        if self.edited:
            return self.edited.answer
        claims = self.result.claims if self.result and not self.rejected else []
        return claims_text((claim.text, claim.kind) for claim in claims)

    @property
    def gaps(self) -> list[str]:
        if self.result and self.status == "paused":
            return [pause_of(self.result), *self.result.gaps[1:], NOT_YET]
        return self.result.gaps if self.result else [self.row.problem or NOT_YET]

    def as_object(self) -> dict[str, object]:
        """A row with no result has the same keys."""
        if self.result:
            return self.result.model_dump(mode="json") | {"gaps": self.gaps}
        known = {"run_id": self.run_id, "question": self.question, "status": self.status, "gaps": self.gaps}
        return dict.fromkeys(RunResult.model_fields) | known | {"claims": [], "sources": []}

    def review_object(self) -> dict[str, str] | None:
        """It stands beside the result, which stays the run's own."""
        keys = ("verdict", "reviewer", "at", "short_answer", "answer", "note")
        return {key: getattr(self.review, key) for key in keys} if self.review else None

    def cited(self, folder: Path) -> list[SheetCitation]:
        return cited_in(self.result, folder) if self.result else []

    def as_cells(self, folder: Path) -> list[object]:
        """Under `SHEET_COLUMNS`, for a sheet in `folder`. The first citation has cells of its own."""
        first, *others = self.cited(folder) or [SheetCitation()]
        confidence = self.result.confidence if self.result and not self.edited else None
        review = ": ".join(filter(None, (str(self.review), self.review.note))) if self.review else ""
        cells = (
            StyledText(self.status, status=self.standing),
            self.short_answer,
            self.text,
            first.quote,
            StyledText(inert(first.url), first.link),
            "\n".join(f"{other} {other.url}" for other in others),
            "\n".join(map(without_folders, self.gaps)),
            self.run_id or "",
            StyledText(first.document, first.link),
            first.where,
            first.date,
            None if confidence is None else round(confidence, 2),
            review,
        )
        return [inert(cell) if isinstance(cell, str) else cell for cell in cells]


def answer_to(row: Row, store: BatchStore) -> Answer:
    if not (run := store.run_of(row.key)):
        return Answer(row, None, None)
    return Answer(row, store.journal.result(run.run_id), run.run_id, standing_review(store.journal, run.run_id))


def pause_of(result: RunResult) -> str:
    """Less the advice to use `research resume`, which knows nothing of the batch's output or its cost cap."""
    return result.gaps[0].partition(" Continue with:")[0]


def claims_text(claims: Iterable[tuple[str, str]]) -> str:
    """From each claim's text and kind."""
    return "\n".join(f"{one_line(text)}{' (inferred)' if kind == 'inferred' else ''}" for text, kind in claims)
