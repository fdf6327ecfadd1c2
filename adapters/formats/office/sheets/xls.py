"""XLS, of Excel 95 to 2003, through xlrd."""

import io
from typing import Any

import xlrd

from adapters.formats.office.package import damaged, encrypted
from adapters.formats.office.sheets.layout import Workbook
from adapters.formats.office.sheets.number_formats import LOCAL_FORMATS, shown
from orchestrator.errors import Unreadable
from orchestrator.text.passages import Block


def read_xls(data: bytes) -> tuple[list[Block], list[str]]:
    book = Workbook()
    try:
        with xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
        ) as source:
            for index in range(source.nsheets):
                _add(book, source, source.sheet_by_index(index))
                source.unload_sheet(index)
    except (Unreadable, MemoryError):
        raise
    except Exception as error:  # what a damaged workbook makes xlrd raise has no common base
        raise (encrypted if "encrypted" in str(error) else damaged)("XLS") from error
    return book.read()


def _add(book: Workbook, source: Any, grid: Any) -> None:
    sheet = book.add(grid.name, hidden=bool(grid.visibility))
    for row in range(grid.nrows):
        for column, (kind, value) in enumerate(zip(grid.row_types(row), grid.row_values(row), strict=True)):
            if value == "":
                continue
            style = source.xf_list[grid.cell_xf_index(row, column)]
            if kind == xlrd.XL_CELL_BOOLEAN:
                text = "TRUE" if value else "FALSE"
            elif kind == xlrd.XL_CELL_ERROR:
                text = xlrd.error_text_from_code.get(value, "#N/A")
            elif kind == xlrd.XL_CELL_TEXT:
                text = value
            else:
                own = source.format_map.get(style.format_key)
                code = (own and own.format_str) or ""
                code = code if "$" in code and style.format_key > 8 else LOCAL_FORMATS.get(style.format_key, code)
                text = shown(value, code, from_1904=bool(source.datemode))
            font = source.font_list[style.font_index]
            book.put(row + 1, column + 1, f"~~{text}~~" if font.struck_out else text, bold=font.weight >= 700)
    for top, bottom, left, right in grid.merged_cells:
        sheet.merge(top + 1, left + 1, bottom, right)
    for (row, column), note in grid.cell_note_map.items():
        sheet.comment(row + 1, column + 1, note.text)
    sheet.hidden_columns = _hidden(grid.colinfo_map)
    if not any(name.name == "_FilterDatabase" and name.scope == grid.number for name in source.name_obj_list):
        sheet.hidden_rows = _hidden(grid.rowinfo_map)


def _hidden(lines: dict[int, Any]) -> set[int]:
    return {index + 1 for index, line in lines.items() if line.hidden and not line.outline_level}
