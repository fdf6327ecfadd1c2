"""XLSX, streamed both ways."""

import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from orchestrator.errors import BadInput
from research.batch.forms.cells import Formatted, fitted, text_of
from research.batch.forms.table import Line, Record, Table, trimmed

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_PART_BYTES = 100_000_000
"""For the parts that are read whole, as the shared strings are: all but the sheets."""
MAX_ROW_TAGS = 500_000
"""A sheet is streamed by rows, so each row, and all that follows the last, is held whole."""
MAX_RATIO = 100
MAX_PARTS = 10_000
LAST_ROW = 1_048_576
LARGEST_EXACT = 10**15
WIDE = {"question": 50, "short_answer": 25, "answer": 70, "quote": 70, "url": 40, "gaps": 40, "previous_answer": 50}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read(table: Table, sheet: str | None) -> Iterator[Record]:
    from openpyxl import load_workbook

    # It warns of every feature that it would not save again, and nothing is saved.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        _check_archive(table.path)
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


def _check_archive(path: Path) -> None:
    """The sizes that an archive declares can be trusted: `zipfile` unpacks no more."""
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        unpacked = sum(part.file_size for part in parts)
        limit = min(MAX_UNPACKED_BYTES, 10_000_000 + MAX_RATIO * path.stat().st_size)
        xml = [part for part in parts if part.filename.endswith((".xml", ".rels"))]
        sheets = [part for part in xml if re.search(r"sheets/[^/]+$", part.filename)]
        too_large = any(part.file_size > MAX_PART_BYTES and part not in sheets for part in xml)
        if len(parts) > MAX_PARTS or unpacked > limit or too_large:
            size = f"{unpacked // 1_000_000:,} MB in {len(parts):,} parts"
            raise BadInput(f"{path} is too large once unpacked ({size}). Save it as CSV.")
        for sheet in sheets:
            with archive.open(sheet) as file:
                tags = 0
                while block := file.read(1 << 16):
                    tags = 0 if b"row>" in block else tags + block.count(b"<")
                    if tags > MAX_ROW_TAGS:
                        raise BadInput(f"{path} has a row, or a list of formats, too large to read. Save it as CSV.")


def _records(table: Table, book: Any, name: str | None) -> Iterator[Record]:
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


def _lines(table: Table, sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # some programs declare a size that cuts rows off
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > LAST_ROW:
            raise BadInput(f"{table.path} has rows past {LAST_ROW:,}, where a sheet ends.")
        if cells := trimmed([_value(cell) for cell in row]):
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
