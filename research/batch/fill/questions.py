"""Find a workbook's questions, and the cells that their answers go in."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from openpyxl.utils.cell import get_column_letter

from adapters.formats.office.sheets.layout import Sheet
from adapters.formats.office.sheets.questionnaires import says_yes_or_no, tick_columns, usual_columns
from orchestrator.errors import BadInput
from orchestrator.text.wording import count
from research.batch.answers import SHEET_COLUMNS
from research.batch.fill.asking import follows_on, reads_as_question
from research.batch.fill.book import Book
from research.batch.fill.styles import Styles
from research.batch.fill.worksheet import Worksheet, reference
from research.batch.forms.cells import name_key
from research.batch.forms.table import HEADER_WITHIN

ANSWERS = ("short_answer", "answer")
WRITTEN = (*SHEET_COLUMNS, "evidence")
"""What `--column` can send to a column of the user's."""
_PROMPT = re.compile(r"(?i)\W*(?:please )?(?:select|choose)\b.*|-+")
"""An item of a drop-down list that is no answer."""


@dataclass(frozen=True, slots=True)
class Question:
    sheet: str
    cells: Worksheet
    row: int
    text: str
    above: str
    """The question that it follows on from, if it does."""
    values: dict[str, object]
    """The row, by its headings."""
    targets: dict[str, int]
    """The empty cells that are ours to write, by what goes in them."""
    choices: tuple[str, ...]
    yes_or_no: bool
    """Its heading says that the answer's cell takes nothing else."""
    ticks: dict[str, int]
    """The columns for `yes` and `no`, where a mark stands for the `short_answer`."""

    @property
    def cell(self) -> str:
        return reference(self.row, next(self.targets[role] for role in ANSWERS if role in self.targets))


class Questionnaire:
    def __init__(self, book: Book, names: Mapping[str, str], only: str | None) -> None:
        """`names` gives the user's heading, or a column's letter, for each of ours."""
        self.book, self.styles, self._names = book, Styles(book.styles), names
        self.notes: list[str] = []
        self.questions: list[Question] = []
        self.kept = 0
        """Rows that a person has answered."""
        self._named: set[str] = set()
        self._passed: list[str] = []
        sheets = [
            each for each in book.sheets if (each[0].name.lower() == only.lower() if only else not each[0].hidden)
        ]
        if not sheets:
            listed = ", ".join(sheet.name for sheet, _ in book.sheets)
            raise BadInput(f"{book.path} has no sheet '{only}' (it has: {listed}).")
        headed = [self._read(sheet, part) for sheet, part in sheets]
        unknown = [names[role] for role in names if role not in self._named]
        if unknown or not any(headed):
            rows = (row for sheet, _ in sheets for row in list(sheet.rows.values())[:HEADER_WITHIN])
            widest = ", ".join(cell.text[:40] for cell in list(max(rows, key=len, default={}).values())[:20])
            lack = f"column '{unknown[0]}' beside its questions" if any(headed) else "question and answer columns"
            how = "Name them by heading or letter: --column question=Frage --column answer=D."
            raise BadInput(f"{book.path} has no {lack} (it has: {widest or 'no rows'}). {how}")
        if self._passed:
            some = ", ".join(self._passed[:8]) + ", …" * (len(self._passed) > 8)
            self.notes.append(f"Passed over {count(len(self._passed), 'heading or hidden row')}: {some}.")

    def _read(self, sheet: Sheet, part: str) -> bool:
        """Whether it has the columns."""
        for number in sorted(sheet.rows)[:HEADER_WITHIN]:
            headings = {column: cell.text for column, cell in sheet.rows[number].items()}
            if "run_id" in headings.values():
                return False  # the evidence of an earlier filling
            below = {column: cell.text for column, cell in sheet.rows.get(number + 1, {}).items()}
            is_second_header = not any(map(reads_as_question, below.values()))
            ticks = tick_columns(headings) or (tick_columns(below) if is_second_header else {})
            if columns := self._columns(sheet, headings, ticks):
                self.questions += self._under(
                    number, headings, columns, ticks, sheet, Worksheet(self.book, sheet, part)
                )
                return True
        if any("?" in cell.text for row in sheet.rows.values() for cell in row.values()):
            self.notes.append(f"The sheet '{sheet.name}' is left as it is: no question and answer columns were found.")
        return False

    def _columns(self, sheet: Sheet, headings: dict[int, str], ticks: dict[int, str]) -> dict[str, int]:
        """Empty unless this is the header."""
        named = {role: called for role, name in self._names.items() if (called := _called(name, headings))}
        taken = {column for columns in named.values() for column in columns} | ticks.keys()
        found = usual_columns({column: text for column, text in headings.items() if column not in taken}) | named
        if ticks:
            found = {role: columns for role, columns in found.items() if ticks.keys().isdisjoint(columns)}
            found["short_answer"] = [min(ticks)]
        if "question" not in found or found["question"][0] not in headings or found.keys().isdisjoint(ANSWERS):
            return {}
        for role, columns in found.items():
            if len(columns) > 1:
                both = " or ".join(f"{get_column_letter(column)} ('{headings[column]}')" for column in columns)
                how = f"Say which: --column {role}={get_column_letter(columns[0])}."
                raise BadInput(f"{self.book.path}, sheet '{sheet.name}': the {role} column may be {both}. {how}")
        if len({columns[0] for columns in found.values()}) < len(found):
            raise BadInput("--column names one column twice.")
        self._named.update(named)
        return {role: columns[0] for role, columns in found.items()}

    def _under(
        self,
        header: int,
        headings: dict[int, str],
        columns: dict[str, int],
        ticks: dict[int, str],
        sheet: Sheet,
        cells: Worksheet,
    ) -> Iterator[Question]:
        asked = columns["question"]
        texts = {number: row[asked].text for number, row in sorted(sheet.rows.items()) if asked in row}
        if "?" in headings[asked] and not ticks and len(headings[asked].split()) > 2:  # named by letter, with no header
            header -= 1
        texts = {number: text for number, text in texts.items() if number > header and text != texts.get(header)}
        sections = _section_headings(texts, asked, sheet, cells)
        lead = ""
        for number, text in texts.items():
            above, lead = (lead, lead) if follows_on(text) else ("", text)
            own = {role: at for role, at in columns.items() if role in WRITTEN and not cells.is_covered(number, at)}
            answers = [own[role] for role in ANSWERS if role in own]
            if number in sections or number in sheet.hidden_rows or not answers:
                self._passed.append(f"{sheet.name}!{reference(number, asked)}")
                continue
            if any(cells.is_filled(number, column) for column in (*answers, *ticks)):
                self.kept += 1
                continue
            targets = {role: column for role, column in own.items() if not cells.is_filled(number, column)}
            marks = {word: at for at, word in ticks.items() if word != "other" and "short_answer" in targets}
            ours = (*targets.values(), *marks.values())
            if cells.protected and any(self.styles.is_locked(cells.style(number, at)) for at in ours):
                locked = f"the sheet '{sheet.name}' is protected, and the answer's cell in row {number} is locked"
                raise BadInput(f"{self.book.path}: {locked}. Turn off Review > Protect Sheet.")
            listed = next(
                filter(None, (cells.choices(number, column) for column in answers if column not in ticks)), ()
            )
            choices = tuple(choice for choice in listed if not _PROMPT.fullmatch(choice))
            values: dict[str, object] = {headings.get(at, ""): cell.text for at, cell in sheet.rows[number].items()}
            values |= {role: sheet.rows[number][at].text for role, at in columns.items() if at in sheet.rows[number]}
            yes_or_no = bool(marks) or says_yes_or_no(headings.get(answers[0], ""))
            yield Question(sheet.name, cells, number, text, above, values, targets, choices, yes_or_no, marks)


def _called(name: str, headings: Mapping[int, str]) -> list[int]:
    found = [column for column, heading in headings.items() if name_key(heading) == name_key(name)]
    lettered = [column for column in range(1, 53) if get_column_letter(column) == name.upper()]
    return found or (lettered if len(headings) > 1 or "?" in "".join(headings.values()) else [])


def _section_headings(texts: Mapping[int, str], column: int, sheet: Sheet, cells: Worksheet) -> set[int]:
    """A label such as "Company name" is a question if it is numbered and formatted as the evident questions are."""

    def look(number: int) -> tuple[str, str]:
        before = next((cell.text for at, cell in sheet.rows[number].items() if at < column), "")
        return cells.style(number, column), re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", before))

    looks = {number: look(number) for number in texts}
    commonest = [look for look, _ in Counter(looks.values()).most_common(1)]
    evident = {
        number
        for number, text in texts.items()
        if reads_as_question(text)
        and ("?" in text or looks[number] in commonest or not sheet.rows[number][column].bold)
    }
    numbered = {looks[number] for number in evident if "9" in looks[number][1]} if evident else set(commonest)
    if 2 * sum("9" in looks[number][1] for number in evident) > len(evident):
        evident = {number for number in evident if looks[number][1] or re.search(r"[?？]|[.):]$", texts[number])}
    return {number for number in texts if number not in evident and looks[number] not in numbered}
