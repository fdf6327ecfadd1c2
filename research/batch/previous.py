"""An earlier output, for `--previous`: each row's old answer, and whether the new one differs."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from orchestrator.errors import BadInput
from research.batch.answers import ENDED, Answer, claims_text
from research.batch.forms import JSONL, read_table
from research.batch.forms.cells import fitted, name_key, text_of
from research.batch.loading import id_of
from research.batch.rows import scratch

PREVIOUS_COLUMNS = ("previous_short_answer", "previous_answer", "changed")


@dataclass(frozen=True, slots=True)
class Comparison:
    short_answer: str | None = None
    answer: str | None = None
    changed: bool | None = None
    """None unless the row has ended both times."""


class Previous:
    """A row is found by its id, or by its question where it has none."""

    def __init__(self, path: Path) -> None:
        self._db = scratch(
            "create table old (id text, question text, short text, answer text);"
            "create index by_id on old (id); create index by_question on old (question)"
        )
        is_jsonl = path.suffix.lower() in JSONL
        try:
            for record in read_table(path, ("run_id",)).records:
                cells = record.cells if is_jsonl else _ours(record.cells)
                if cells.get("status") in ENDED:
                    answer = _claims(cells.get("claims")) if is_jsonl else text_of(cells.get("answer"))
                    old = (_same(text_of(cells.get("question"))), text_of(cells.get("short_answer")), answer)
                    self._db.execute("insert into old values (?, ?, ?, ?)", (id_of(record.cells), *old))
        except BadInput as error:
            raise BadInput(f"--previous takes the output of an earlier batch. {error}") from None

    def compare(self, new: Answer) -> Comparison:
        column, value = ("id", new.row.id) if new.row.id else ("question", _same(new.question or ""))
        old = self._db.execute(f"select short, answer from old where {column} = ?", (value,)).fetchone()
        if not value or not old:
            return Comparison()
        short, answer = old
        # A model words its claims anew each time, so the short answers decide where there are two.
        before, now = (short, new.short_answer) if short and new.short_answer else (answer, new.text)
        return Comparison(short or None, answer or None, _same(before) != _same(now) if new.status in ENDED else None)

    def close(self) -> None:
        self._db.close()


def _ours(cells: Mapping[str, object]) -> dict[str, object]:
    """Ours stand to the right of the user's, so of two columns with one name the later wins."""
    return {re.sub("^(research_)+", "", name_key(name)): _unguarded(cell) for name, cell in cells.items()}


def _unguarded(cell: object) -> str:
    return re.sub(r"^'(?=\s*[=+\-@])", "", text_of(cell))


def _claims(claims: object) -> str:
    listed = [claim for claim in claims if isinstance(claim, dict)] if isinstance(claims, list) else []
    return claims_text((text_of(claim.get("text")), text_of(claim.get("kind"))) for claim in listed)


def _same(text: str) -> str:
    """Case, spacing and a final full stop are no change."""
    return " ".join(unicodedata.normalize("NFKC", fitted(text)).casefold().split()).rstrip(".")
