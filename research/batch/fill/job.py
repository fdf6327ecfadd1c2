"""A batch whose rows are a workbook's questions, and whose output is a copy of that workbook."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from adapters.judges.local.verdicts.choices import yes_and_no
from orchestrator.errors import BadInput
from orchestrator.text.wording import count
from research.batch.answers import SHEET_COLUMNS, answer_to
from research.batch.fill.asking import Subquestion, parts_after, parts_in
from research.batch.fill.book import Book, refusing_damage
from research.batch.fill.evidence import add_evidence
from research.batch.fill.questions import WRITTEN, Question, Questionnaire
from research.batch.fill.replies import reply_to
from research.batch.forms import XLSX
from research.batch.forms.cells import StyledText, name_key
from research.batch.job import Job
from research.batch.loading import Tell, askable, check_names
from research.batch.output import Output
from research.batch.previous import PREVIOUS_COLUMNS, Previous
from research.batch.row_states import RowStates
from research.batch.rows import Row, Rows
from research.batch.template import Template
from research.wiring import Toolbox
from stores.journal.batches import BatchStore

_FILLED = {"thin": "needs review", "no_evidence": "nothing found"}
_EVIDENCE = (
    *("short_answer", "answer", "quote", "document", "where", "document_date", "confidence", "review"),
    *("gaps", "other_quotes", "url", "status", "run_id"),
)
"""A batch's columns, in the order that a reviewer reads them."""
_ONE_LINE = 30
"""Characters. A longer answer is wrapped."""


class QuestionnaireRows(Rows):
    """A row for each part of each question. It has no id, so that moving a question does not ask it again."""

    def __init__(self, form: Questionnaire, template: Template) -> None:
        super().__init__(str(form.book.path), template.base)
        self.form = form
        self.parts = [_parts(question) for question in form.questions]
        for question, parts in zip(form.questions, self.parts, strict=True):
            place = f"{question.sheet}!{question.cell}"
            for part in parts:
                try:
                    cells = {name: cell for name, cell in question.values.items() if name_key(name) != "question"}
                    own = template.own(cells | {"question": part.question})
                    choices = {"choices": question.choices} if question.choices else {}
                    self.add(askable(self, place, "", {}, own | choices))
                except BadInput as error:
                    self.add(Row(place, "", {}, problem=f"{form.book.path.name}, {place}: {error}"))


@dataclass(frozen=True)
class FillJob(Job):
    def forms(self) -> tuple[str, ...]:
        """Excel opens no workbook with macros under another ending."""
        if len(self.inputs) > 1 or (ending := self.inputs[0].suffix.lower()) not in XLSX:
            raise BadInput("--fill takes one .xlsx or .xlsm workbook. Save it as one, or leave --fill out.")
        return (ending,)

    async def rows(self, tools: Toolbox, tell: Tell) -> Rows:
        template, book = Template(self.layers()), Book(self.inputs[0])
        check_names(self.columns, ("question", "id", *WRITTEN, *template.columns))
        with refusing_damage(book.path):
            form = Questionnaire(book, self.columns, self.sheet)
        if not form.questions:
            why = f"its {count(form.kept, 'question')} have answers already" if form.kept else "it holds no questions"
            raise BadInput(f"There is nothing to fill in {book.path}: {why}.")
        return QuestionnaireRows(form, template)

    def output(self, path: Path, store: BatchStore, rows: Rows, previous: Previous | None) -> Output:
        assert isinstance(rows, QuestionnaireRows)
        return FilledCopy(path, store, rows, previous)


class FilledCopy(Output):
    def __init__(self, path: Path, store: BatchStore, rows: QuestionnaireRows, previous: Previous | None) -> None:
        super().__init__(path, store, rows, previous)
        self._form, self._parts = rows.form, rows.parts
        self._evidence = self._form.book.free_name("Evidence")
        self._statuses: Counter[str] = Counter()

    def notes(self) -> Iterator[str]:
        yield from self._form.notes
        if self._form.kept:
            yield f"Left as they are: {count(self._form.kept, 'row')} with an answer already."

    def as_written(self, states: RowStates) -> RowStates:
        return replace(states, rows=len(self._parts), statuses=self._statuses)

    def write_to(self, path: Path) -> None:
        book, compared = self._form.book, PREVIOUS_COLUMNS if self._previous else ()
        header = ("cell", "filled", "question", *_EVIDENCE, *compared)
        add_evidence(book, self._form.styles, self._evidence, header, self._filled_rows())
        book.recalculate_on_opening()
        book.save(path)

    def _filled_rows(self) -> Iterator[list[object]]:
        """Fills each question's cells, and gives the evidence for each of its parts."""
        rows, folder = iter(self._rows), self._path.parent
        for question, parts in zip(self._form.questions, self._parts, strict=True):
            answers = [(part, answer_to(next(rows), self._store)) for part in parts]
            reply = reply_to(question, answers, folder)
            self._statuses[reply.status] += 1
            self._put(question, reply.texts)
            sheet = question.sheet.replace("'", "''")
            cell = StyledText(f"{question.sheet}!{question.cell}", f"#'{sheet}'!{question.cell}")
            word = "rejected" if any(answer.rejected for _, answer in answers) else _FILLED.get(reply.status)
            filled = StyledText("yes" if reply.status == "answered" else word or "not finished", status=reply.status)
            for part, answer in answers:
                cells = dict(zip(SHEET_COLUMNS, answer.as_cells(folder), strict=True))
                cells["gaps"] = f"{reply.gap}\n{cells['gaps']}".strip()
                yield [
                    cell,
                    filled,
                    answer.question or part.question,
                    *map(cells.get, _EVIDENCE),
                    *self._compared(answer),
                ]

    def _put(self, question: Question, texts: Mapping[str, str]) -> None:
        sheet, row, styles = question.cells, question.row, self._form.styles
        written = {column: texts[role] for role, column in question.targets.items() if texts.get(role)}
        verdict = written.pop(question.targets["short_answer"], "") if question.ticks else ""
        if column := question.ticks.get(verdict.lower()):
            written[column] = (sheet.choices(row, column) or "X")[0]
        for column, text in written.items():
            style = sheet.style(row, column)
            sheet.put(row, column, text, styles.wrapped(style) if len(text) > _ONE_LINE else style)
        if written:
            sheet.make_room(row, written, styles)


def _parts(question: Question) -> list[Subquestion]:
    if question.above:
        return parts_after(question.above, question.text)
    if question.choices and len(yes_and_no(question.choices)) < 2:
        return [Subquestion(question.text)]
    alone = len(question.targets.keys() & {"answer", "short_answer"}) == 1
    mark = " (Y/N)" if question.yes_or_no and "?" not in question.text else ""
    return parts_in(question.text + mark, yes_or_no=bool(question.choices) or (question.yes_or_no and alone))
