"""An earlier output, for `--previous`: each row's old answer, and whether the new one differs."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from orchestrator.errors import BadInput
from research.batch.answers import Answer, claims_text
from research.batch.forms import JSONL, read_table
from research.batch.forms.cells import fitted, name_key, text_of
from research.batch.loading import id_of
from research.batch.rows import scratch
from stores.journal.batch_listing import ENDED

PREVIOUS_COLUMNS = ("previous_short_answer", "previous_answer", "changed")


@dataclass(frozen=True, slots=True)
class PreviousAnswer:
    short_answer: str | None = None
    answer: str | None = None
    changed: bool | None = None
    """None unless the row has ended both times."""


class Previous:
    """A row is found by what it asks, so that rows may be renumbered; else by its id, so that it may be reworded."""

    def __init__(self, path: Path, asking: Sequence[str]) -> None:
        """`asking` names the columns that questions are made from."""
        self._asking = [key for key in map(name_key, asking) if key not in ("id", "question")]
        self._path = path
        self._changed: Counter[bool | None] = Counter()
        self._db = scratch("old", dict.fromkeys(("id", "asks", "short", "answer"), str), ["id"], ["asks", "id"])
        is_jsonl = path.suffix.lower() in JSONL
        try:
            for record in read_table(path, ("run_id",)).records:
                cells = _reviewed(record.cells) if is_jsonl else _ours(record.cells)
                if cells.get("status") in ENDED:
                    answer = text_of(cells.get("answer"))
                    asks = self._asks(text_of(cells.get("question")), record.cells)
                    old = (_unguarded(id_of(record.cells)), asks, text_of(cells.get("short_answer")), answer)
                    self._db.execute("insert into old values (?, ?, ?, ?)", old)
        except BadInput as error:
            raise BadInput(f"--previous takes the output of an earlier batch. {error}") from None

    def _asks(self, question: str, cells: Mapping[str, object]) -> str:
        """One question may be put to each row's own site, so the question alone does not tell rows apart."""
        texts = {name_key(name): _unguarded(cell) for name, cell in cells.items()} if self._asking else {}
        values = (texts.get(f"input_{key}", texts.get(key, "")) for key in self._asking)
        return "\n".join(map(_same, (question, *values)))

    def compare(self, new: Answer) -> PreviousAnswer:
        comparison = self._comparison(new)
        self._changed[comparison.changed] += 1
        return comparison

    def _comparison(self, new: Answer) -> PreviousAnswer:
        asks, row_id = self._asks(new.question or "", new.row.cells), new.row.id or None
        ways = (("asks = ? and id = ?", (asks, row_id)), ("asks = ?", (asks,)), ("id = ?", (row_id,)))
        found = (self._db.execute(f"select short, answer from old where {way}", by).fetchone() for way, by in ways)
        if not (old := next(filter(None, found), None)):
            return PreviousAnswer()
        short, answer = old
        # A model words its claims anew each time, so the short answers decide where there are two.
        before, now = (short, new.short_answer) if short and new.short_answer else (answer, new.text)
        return PreviousAnswer(
            short or None, answer or None, _same(before) != _same(now) if new.status in ENDED else None
        )

    def summary(self) -> str:
        """Of the comparisons so far."""
        changed, same, neither = (self._changed[outcome] for outcome in (True, False, None))
        return f"Against {self._path.name}: {changed:,} changed, {same:,} the same, {neither:,} new or not ended."

    def close(self) -> None:
        self._db.close()


def _ours(cells: Mapping[str, object]) -> dict[str, object]:
    """Ours stand to the right of the user's, so of two columns with one name the later wins."""
    return {re.sub("^(research_)+", "", name_key(name)): _unguarded(cell) for name, cell in cells.items()}


def _reviewed(result: Mapping[str, object]) -> dict[str, object]:
    """A result's line as a sheet has it: an edit replaces the answer, and a rejection leaves none."""
    review = result.get("research_review", result.get("review"))
    if isinstance(review, dict) and review.get("verdict") in ("edited", "rejected"):
        return {**result, "short_answer": review.get("short_answer"), "answer": review.get("answer")}
    return {**result, "answer": _claims(result.get("claims"))}


def _unguarded(cell: object) -> str:
    return re.sub(r"^'(?=\s*[=+\-@])", "", text_of(cell))


def _claims(claims: object) -> str:
    listed = [claim for claim in claims if isinstance(claim, dict)] if isinstance(claims, list) else []
    return claims_text((text_of(claim.get("text")), text_of(claim.get("kind"))) for claim in listed)


def _same(text: str) -> str:
    """Case, spacing and a final full stop are no change."""
    return " ".join(unicodedata.normalize("NFKC", fitted(text)).casefold().split()).rstrip(".")
