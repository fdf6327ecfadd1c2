"""A grid's output: a workbook with the evidence, the bare grid as CSV, or a result a line."""

from collections.abc import Iterator, Sequence
from itertools import count, groupby
from pathlib import Path

from orchestrator.masking import mask_credentials
from research.batch.answers import SHEET_COLUMNS, Answer, answer_to
from research.batch.forms import JSONL, delimited, jsonl, workbook
from research.batch.forms.cells import StyledText
from research.batch.output import Output
from research.batch.previous import PREVIOUS_COLUMNS
from research.grid.cells import glance
from research.render.text import inert

_EVIDENCE = (
    *("status", "short_answer", "answer", "quote", "where", "confidence"),
    *("review", "other_quotes", "gaps", "run_id"),
)


class GridOutput(Output):
    def notes(self) -> Iterator[str]:
        if self._path.suffix.lower() not in (*JSONL, ".xlsx"):
            yield f"{self._path.name} will hold the answers alone. An .xlsx or .jsonl has the evidence too."

    def write_to(self, path: Path) -> None:
        if (suffix := self._path.suffix.lower()) in JSONL:
            jsonl.write(path, self._objects())
        elif suffix == ".xlsx":
            workbook.write(path, self._grid(), {"Evidence": self._evidence()}, frozen="B2")
        else:
            delimited.write(path, self._grid(), "\t" if suffix == ".tsv" else self._rows.delimiter)

    def _answers(self) -> Iterator[Answer]:
        return (answer_to(row, self._store) for row in self._rows)

    def _objects(self) -> Iterator[dict[str, object]]:
        for answer in self._answers():
            made = {
                **answer.row.cells,
                **answer.as_object(),
                "question": _question(answer),
                "review": answer.review_object(),
            }
            if self._previous:
                old = self._previous.compare(answer)
                made |= zip(PREVIOUS_COLUMNS, (old.short_answer, old.answer, old.changed), strict=True)
            yield made

    def _grid(self) -> Iterator[Sequence[object]]:
        """Each cell links to its row of the evidence."""
        places = (f"#'Evidence'!A{number}" for number in count(2))
        for number, (document, group) in enumerate(groupby(self._answers(), _document)):
            answers = list(group)
            if not number:
                yield ["document", *(inert(_question(answer)) for answer in answers)]
            yield [document, *(glance(answer, next(places)) for answer in answers)]

    def _evidence(self) -> Iterator[Sequence[object]]:
        yield ["document", "id", "question", *_EVIDENCE, *(PREVIOUS_COLUMNS if self._previous else ())]
        for answer in self._answers():
            ours = dict(zip(SHEET_COLUMNS, answer.as_cells(self._path.parent), strict=True))
            link = cited.link if isinstance(cited := ours["document"], StyledText) else ""
            cells = [StyledText(_document(answer), link), answer.row.cells["id"], inert(_question(answer))]
            cells += (ours[name] for name in _EVIDENCE)
            yield [*cells, *self._compared(answer)]


def _document(answer: Answer) -> str:
    return inert(str(answer.row.cells["document"]))


def _question(answer: Answer) -> str:
    return mask_credentials(answer.row.own["question"])
