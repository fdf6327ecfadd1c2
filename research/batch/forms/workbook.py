"""XLSX, streamed both ways."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from orchestrator.errors import BadInput
from research.batch.forms.archive import check_archive
from research.batch.forms.cells import Formatted, fitted, text_of
from research.batch.forms.table import MAX_COLUMNS, MAX_LINE, MAX_ROWS, InputRow, InputTable, Line, trimmed

LARGEST_EXACT = 10**15
WIDE = {"question": 50, "short_answer": 25, "answer": 70, "quote": 70, "url": 40, "gaps": 40, "previous_answer": 50}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read(table: InputTable, sheet: str | None) -> Iterator[InputRow]:
    from openpyxl import load_workbook

    # It warns of every feature that it would not save again, and nothing is saved.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        check_archive(table.path)
        with table.path.open("rb") as file:
            yield from _records(table, load_workbook(file, read_only=True, data_only=True, keep_links=False), sheet)
    except BadInput:
        raise
    except PermissionError as error:
        raise BadInput(f"Cannot read {table.path}: {error.strerror}.") from None
    except Exception as error:  # what a damaged workbook makes openpyxl raise has no common base
        raise BadInput(
            f"{table.path} cannot be read as XLSX: it is damaged, has a password or is in another format "
            f"({type(error).__name__}). Save it again as .xlsx or .csv."
        ) from error


def _records(table: InputTable, book: Any, name: str | None) -> Iterator[InputRow]:
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    sheets = [sheet for sheet in book.worksheets if sheet.title.casefold() == name.casefold()] if name else visible
    if name and not sheets:
        raise BadInput(f"{table.path} has no sheet '{name}' (it has: {', '.join(book.sheetnames)}).")
    passed: list[list[str]] = []
    for sheet in sheets:
        lines = _lines(table, sheet)
        if headings := table.find_header(lines, passed):
            break
    else:
        raise table.missing_column(passed)
    if len(sheets) > 1:
        table.notes.append(f"Reading the sheet '{sheet.title}' of {table.path.name}; --sheet names another.")
    table.set_header(headings)
    yield from filter(None, (table.record(f"row {number}", cells) for number, cells in lines))


def _lines(table: InputTable, sheet: Any) -> Iterator[Line]:
    from openpyxl.cell.read_only import EMPTY_CELL

    sheet.reset_dimensions()  # some programs declare a size that cuts rows off
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > MAX_ROWS + 1:
            raise BadInput(f"{table.path} has rows past {MAX_ROWS + 1:,}, where a sheet ends.")
        # One coloured cell in a sheet's last column makes its row 16,384 cells long, nearly all one shared filler.
        if any(cell.value is not None for cell in row[MAX_COLUMNS:] if cell is not EMPTY_CELL):
            raise BadInput(f"{table.path} has more than {MAX_COLUMNS:,} columns.")
        cells = trimmed([None if cell is EMPTY_CELL else _value(cell) for cell in row[:MAX_COLUMNS]])
        if any(isinstance(cell, str) and len(cell) > MAX_LINE for cell in cells):
            raise BadInput(f"{table.path}, row {number}: a cell is longer than {MAX_LINE:,} characters.")
        if cells:
            yield number, cells


def _value(cell: Any) -> object:
    value = cell.value
    if isinstance(value, str):
        # An error such as #N/A is no value to ask about, and Excel spells a carriage return so.
        return None if cell.data_type == "e" else value.replace("_x000D_", "")
    return value if value is None or cell.number_format == "General" else Formatted(value, cell.number_format)


def write(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """The first row is the header."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Answers")
    sheet.freeze_panes = "A2"

    def made(value: object) -> Any:
        if isinstance(value, Formatted):
            cell = WriteOnlyCell(sheet, value.value)
            cell.number_format = value.number_format
        elif isinstance(value, int | float) and abs(value) < LARGEST_EXACT:
            cell = WriteOnlyCell(sheet, value)
        else:
            cell = WriteOnlyCell(sheet, fitted(_NOT_XML.sub("", text_of(value))) or None)
            cell.data_type = "s" if cell.value else "n"  # or openpyxl takes =… for a formula, and #N/A for an error
        return cell

    for number, row in enumerate(rows):
        cells = [made(value) for value in row]
        for column, cell in enumerate(() if number else cells, 1):
            cell.font = Font(bold=True)
            heading = (cell.value or "").lower().removeprefix("research_")
            sheet.column_dimensions[get_column_letter(column)].width = WIDE.get(heading, 16)
        sheet.append(cells)
    book.save(path)
