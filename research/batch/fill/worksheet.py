"""One sheet of the user's workbook: what its cells allow, and writing into them."""

import re
from collections.abc import Mapping

from openpyxl.utils.cell import column_index_from_string, get_column_letter

from adapters.formats.office.sheets.layout import Sheet
from research.batch.fill.book import YES, Book, Xml, add
from research.batch.fill.lists import Box, Lists, box_of
from research.batch.fill.styles import Styles
from research.batch.forms import cell_styles
from research.batch.forms.cells import xml_text

_USUAL_WIDTH = 9


class Worksheet:
    def __init__(self, book: Book, sheet: Sheet, part: str) -> None:
        self._sheet, self._root, self._offers = sheet, book.edit(part), Lists(book, sheet)
        self.protected = any(lock.get("sheet") in YES for lock in self._root.iterfind("{*}sheetProtection"))
        self._rows: dict[int, Xml] = {}
        number = 0
        for row in self._root.iterfind("{*}sheetData/{*}row"):
            self._rows[number := int(row.get("r", number + 1))] = row
        self._merged: dict[int, list[Box]] = {}
        for box in (box_of(merge.get("ref")) for merge in self._root.iterfind("{*}mergeCells/{*}mergeCell")):
            for number in box[0][: len(self._rows)]:
                self._merged.setdefault(number, []).append(box)
        # A list that stands on another sheet is saved in an extension, with its cells in a child.
        self._lists = [
            ([box_of(cells) for cells in (rule.get("sqref") or rule.findtext("{*}sqref", "")).split()], _formula(rule))
            for rule in self._root.iter("{*}dataValidation")
            if rule.get("type") == "list"
        ]

    def is_covered(self, row: int, column: int) -> bool:
        """By a merged cell that begins elsewhere."""
        return any(
            column in across and (down[0], across[0]) != (row, column) for down, across in self._merged.get(row, ())
        )

    def is_filled(self, row: int, column: int) -> bool:
        cell = self._cells(row).get(column)
        return column in self._sheet.rows.get(row, {}) or (cell is not None and cell.find("{*}f") is not None)

    def choices(self, row: int, column: int) -> tuple[str, ...] | None:
        """Those of the cell's drop-down list, if it has one. None where they cannot be worked out."""
        for boxes, formula in self._lists:
            if any(row in down and column in across for down, across in boxes):
                return self._offers.offered(formula, reference(boxes[0][0][0], boxes[0][1][0]), reference(row, column))
        return ()

    def style(self, row: int, column: int) -> str:
        if (cell := self._cells(row).get(column)) is not None:
            return str(cell.get("s", "0"))
        if self._rows[row].get("customFormat") in YES:
            return str(self._rows[row].get("s", "0"))
        return self._column(column).get("style", "0")

    def put(self, row: int, column: int, text: str, style: str) -> None:
        cells, line = self._cells(row), self._rows[row]
        for number, cell in cells.items():
            cell.set("r", reference(row, number))
        if column in cells:
            line.remove(cells[column])
        line.attrib.pop("spans", None)
        line.insert(sum(number < column for number in cells), text_cell(line, reference(row, column), text, style))

    def make_room(self, row: int, written: Mapping[int, str], styles: Styles) -> None:
        """A saved height is kept on opening, and would hide all but the start of an answer. No row shrinks."""
        if any(len(down) > 1 for down, _ in self._merged.get(row, ())):
            return
        texts = {column: cell.text for column, cell in self._sheet.rows[row].items()} | dict(written)
        wrapped = ((text, self._width(row, at)) for at, text in texts.items() if styles.wraps(self.style(row, at)))
        height = cell_styles.height_of(wrapped, most=cell_styles.TALLEST)
        if height > float(self._rows[row].get("ht", cell_styles.LINE)):
            self._rows[row].set("ht", str(height))

    def _width(self, row: int, column: int) -> float:
        spanned = next((across for _, across in self._merged.get(row, ()) if across[0] == column), [column])
        return sum(float(self._column(each).get("width", _USUAL_WIDTH)) for each in spanned[:50])

    def _column(self, column: int) -> Mapping[str, str]:
        spans = self._root.iterfind("{*}cols/{*}col")
        return next((col.attrib for col in spans if int(col.get("min")) <= column <= int(col.get("max"))), {})

    def _cells(self, row: int) -> dict[int, Xml]:
        cells, column = {}, 0
        for cell in self._rows[row].iterfind("{*}c"):
            column = column_index_from_string(cell.get("r").rstrip("0123456789")) if cell.get("r") else column + 1
            cells[column] = cell
        return cells


def reference(row: int, column: int) -> str:
    return f"{get_column_letter(column)}{row}"


def text_cell(row: Xml, place: str, text: str, style: str) -> Xml:
    """Text in the cell itself is never taken for a formula."""
    cell = add(row, "c", r=place, s=style, t="inlineStr")
    words = add(add(cell, "is"), "t")
    words.text = re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", xml_text(text))
    words.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    return cell


def _formula(rule: Xml) -> str:
    return "".join(text for each in rule.iterfind("{*}formula1") for text in each.itertext()).strip().lstrip("=")
