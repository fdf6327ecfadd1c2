"""The output file: written whole from the database, put in place in one step, and never over another's file."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from orchestrator.errors import BadInput, ResearchError
from orchestrator.model.result import RunResult
from research.batch.answers import SHEET_COLUMNS, Answer, answer_to
from research.batch.forms import JSONL, delimited, jsonl, workbook
from research.batch.forms.cells import free_name, name_key, plain
from research.batch.previous import PREVIOUS_COLUMNS, Previous
from research.batch.row_states import RowStates
from research.batch.rows import Rows
from stores.journal.batches import BatchStore

FORMS = (".xlsx", ".csv", ".tsv", ".jsonl", ".ndjson")
_LATER_KEYS = ("confidence", "conflicts", "parent", "read_as", "sections", "is_report", "review")
"""Release 515d6c8 wrote a user's column under any of these names as it was, so it still keeps the name."""


def output_path(out: Path, inputs: Sequence[Path], forms: Sequence[str]) -> Path:
    """Refuse what can be refused before anything is read."""
    path = out.expanduser().resolve()
    if path.suffix.lower() not in forms or path.is_dir():
        raise BadInput(f"--out: {out} should be a file that ends in {' or '.join(forms)}.")
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise BadInput(f"--out: {out} is also an input of this batch. Name a new file.")
    return path


class Output:
    def __init__(self, path: Path, store: BatchStore, rows: Rows, previous: Previous | None) -> None:
        self._path, self._store, self._rows, self._previous = path, store, rows, previous
        self._draft = path.with_name(f".research-{store.batch_id}.tmp")
        self._is_jsonl = path.suffix.lower() in JSONL
        compared = PREVIOUS_COLUMNS if previous else ()
        theirs = set(map(name_key, rows.columns))
        self._moved: dict[str, str] = {}
        if self._is_jsonl:
            # The first keys of a result are a promise, so here the user's column gives way. In a sheet, ours does.
            ours = {*RunResult.model_fields, *compared} - {*_LATER_KEYS}
            self._moved = {key: free_name(key, "research_", theirs) for key in _LATER_KEYS if key in rows.columns}
            same = {"id"} if rows.makes_question else {"id", "question"}
            self._names = {
                name: free_name(name, "input_", ours | theirs) if name in ours else name
                for name in rows.columns
                if name_key(name) not in same
            }
        else:
            added = (*(["question"] if rows.makes_question else []), *SHEET_COLUMNS, *compared)
            self._names = {name: free_name(name, "research_", theirs) for name in added}

    def notes(self) -> Iterator[str]:
        whose = "yours is" if self._is_jsonl else "the answer's is"
        for names, moved in ((self._names, whose), (self._moved, "the answer's is")):
            for name, written in names.items():
                if name != written:
                    yield f"The input has a column '{name}' too, so {moved} written as '{written}'."

    def as_written(self, states: RowStates) -> RowStates:
        """The counts that whoever opens the output finds."""
        return states

    def check(self) -> None:
        """Before anything is spent."""
        try:
            self._own_digest()
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._draft.touch()
            self._draft.unlink()
        except OSError as error:
            raise BadInput(f"--out: cannot write {self._path}: {error.strerror}.") from None

    async def write(self) -> None:
        try:
            self.write_to(self._draft)
            with self._draft.open("rb+") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
                os.fsync(file.fileno())
            if old := self._own_digest():
                shutil.copymode(self._path, self._draft)
            await self._store.replacing_output(old, digest)
            self._draft.replace(self._path)
        except OSError as error:
            raise ResearchError(
                f"Cannot write {self._path}: {error.strerror}. If it is open in another program, close it. "
                "No answer is lost: the same command writes it again."
            ) from None
        finally:
            with suppress(OSError):
                self._draft.unlink()

    def _own_digest(self) -> str:
        """Of the output as it stands; empty if there is none."""
        if not self._path.exists():
            return ""
        with self._path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        if not self._store.made(digest):
            raise BadInput(
                f"{self._path} was not written by this batch, or has been changed since, so it is left as it is. "
                "Move it away and run the same command, which keeps the answers so far, or name a new --out."
            )
        return digest

    def write_to(self, path: Path) -> None:
        suffix = self._path.suffix.lower()
        if self._is_jsonl:
            jsonl.write(path, self._objects())
        elif suffix == ".xlsx":
            workbook.write(path, self._sheet())
        else:
            # Whoever saved semicolons has a spreadsheet that expects them.
            delimiter = "\t" if suffix == ".tsv" else ";" if self._rows.delimiter == ";" else ","
            delimited.write(path, self._sheet(), delimiter)

    def _objects(self) -> Iterator[dict[str, object]]:
        for number, row in enumerate(self._rows, 1):
            answer = answer_to(row, self._store)
            cells = {name_key(name): plain(cell) for name, cell in row.cells.items()}
            row_id = cells.get("id", row.id) if row.id else None if self._rows.has_ids else number
            ours = {"id": row_id, **answer.as_object(), "review": answer.review_object()}
            made = {self._moved.get(key, key): value for key, value in ours.items()}
            made["question"] = answer.question or cells.get("question")
            made |= {self._names[name]: plain(cell) for name, cell in row.cells.items() if name in self._names}
            if self._previous:
                old = self._previous.compare(answer)
                made |= zip(PREVIOUS_COLUMNS, (old.short_answer, old.answer, old.changed), strict=True)
            yield made

    def _sheet(self) -> Iterator[Sequence[object]]:
        yield [*self._rows.columns.values(), *self._names.values()]
        for row in self._rows:
            answer = answer_to(row, self._store)
            cells = [row.cells.get(name) for name in self._rows.columns]
            cells += [answer.question] if self._rows.makes_question else []
            cells += answer.as_cells(self._path.parent)
            yield [*cells, *self._compared(answer)]

    def _compared(self, answer: Answer) -> list[str | None]:
        """Under `PREVIOUS_COLUMNS`, if the sheet has them."""
        if not self._previous:
            return []
        old = self._previous.compare(answer)
        return [old.short_answer, old.answer, {True: "yes", False: "no", None: ""}[old.changed]]
