"""XLSX, streamed both ways."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cache
from pathlib import Path
from typing import Any

from orchestrator.errors import BadInput
from research.batch.forms import cell_styles
from research.batch.forms.archive import check_archive
from research.batch.forms.cells import Formatted, StyledText, text_of, xml_text
from research.batch.forms.table import MAX_COLUMNS, MAX_LINE, MAX_ROWS, InputRow, InputTable, Line, trimmed

LARGEST_EXACT = 10**15
Cells = Iterable[Sequence[object]]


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


def write(path: Path, rows: Cells, more: Mapping[str, Cells] | None = None, *, frozen: str = "A2") -> None:
    """The first row of each sheet is its header. `more` holds further sheets by name, and is read after `rows`."""
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    for name, lines in {"Answers": rows, **(more or {})}.items():
        _write_sheet(book.create_sheet(name), lines, frozen)
    book.save(path)


def _write_sheet(sheet: Any, rows: Cells, frozen: str) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.hyperlink import Hyperlink

    @cache  # openpyxl takes far longer to look a style up than to write a cell
    def style(look: cell_styles.CellStyle) -> Any:
        cell = WriteOnlyCell(sheet)
        cell.alignment = Alignment(wrap_text=True, vertical="top")
        ink, line = (cell_styles.LINK_COLOUR, "single") if look.link else (None, None)
        cell.font = Font(name="Calibri", size=11, bold=look.bold, color=ink, underline=line)
        if look.colour:
            cell.fill = PatternFill("solid", fgColor=look.colour)
        return cell._style

    sheet.freeze_panes = frozen
    links = number = 0
    widths: list[int] = []
    for number, row in enumerate(rows, 1):
        cells = []
        for column, value in enumerate(row, 1):
            cell = WriteOnlyCell(sheet)
            cell.row, cell.column = number, column
            if number == 1:
                widths.append(cell_styles.width_of(text_of(value)))
                sheet.column_dimensions[get_column_letter(column)].width = widths[-1]
            link = cell_styles.link_of(value) if links < cell_styles.MAX_LINKS else ""
            cell._style = copy(style(cell_styles.style_of(value, header=number == 1, linked=bool(link))))
            if isinstance(value, Formatted):
                cell.value, cell.number_format = value.value, value.number_format
            elif isinstance(value, int | float) and abs(value) < LARGEST_EXACT:
                cell.value = value
            elif text := xml_text(value):
                cell.value = text
                cell.data_type = "s"  # or openpyxl takes =… for a formula, and #N/A for an error
            if link:
                links += 1
                cell.hyperlink = Hyperlink("", location=link[1:]) if link.startswith("#") else link
            cells.append(cell if cell.value is not None or isinstance(value, StyledText) else None)
        sheet.row_dimensions[number].height = cell_styles.height_of(zip(map(text_of, row), widths, strict=False))
        sheet.append(cells)
        del sheet.row_dimensions[number]
    if widths:
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(widths))}{number}"
