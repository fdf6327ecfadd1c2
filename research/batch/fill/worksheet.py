"""One sheet of the user's workbook: what its cells allow, and writing into them."""

import re
from collections.abc import Iterator

from openpyxl.utils.cell import column_index_from_string, get_column_letter, range_boundaries

from adapters.formats.office.sheets.layout import Sheet
from research.batch.fill.book import YES, Book, Xml, add
from research.batch.forms.cells import xml_text

Box = tuple[range, range]
"""Rows and columns."""
_REFERENCE = re.compile(r"(?:(?:'(.+)'|([^'!]+))!)?(\$?[A-Z]{1,3}\$?\d*(?::\$?[A-Z]{1,3}\$?\d*)?)")


class Worksheet:
    def __init__(self, book: Book, sheet: Sheet, part: str) -> None:
        self._book, self._sheet, self._root = book, sheet, book.edit(part)
        self.protected = any(lock.get("sheet") in YES for lock in self._root.iterfind("{*}sheetProtection"))
        self._rows: dict[int, Xml] = {}
        number = 0
        for row in self._root.iterfind("{*}sheetData/{*}row"):
            self._rows[number := int(row.get("r", number + 1))] = row
        self._merged: dict[int, list[Box]] = {}
        for box in (_box(merge.get("ref")) for merge in self._root.iterfind("{*}mergeCells/{*}mergeCell")):
            for number in box[0][: len(self._rows)]:
                self._merged.setdefault(number, []).append(box)
        # A list that stands on another sheet is saved in an extension, with its cells in a child.
        self._lists = [
            ([_box(cells) for cells in (rule.get("sqref") or rule.findtext("{*}sqref", "")).split()], self._list(rule))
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
        """Those of the cell's drop-down list, if it has one. None where a formula works them out."""
        lists = (
            listed for boxes, listed in self._lists if any(row in down and column in across for down, across in boxes)
        )
        return next(lists, ())

    def style(self, row: int, column: int) -> str:
        if (cell := self._cells(row).get(column)) is not None:
            return str(cell.get("s", "0"))
        if self._rows[row].get("customFormat") in YES:
            return str(self._rows[row].get("s", "0"))
        spans = self._root.iterfind("{*}cols/{*}col")
        return next(
            (col.get("style", "0") for col in spans if int(col.get("min")) <= column <= int(col.get("max"))), "0"
        )

    def put(self, row: int, column: int, text: str, style: str) -> None:
        cells, line = self._cells(row), self._rows[row]
        for number, cell in cells.items():
            cell.set("r", reference(row, number))
        if column in cells:
            line.remove(cells[column])
        line.attrib.pop("spans", None)
        line.insert(sum(number < column for number in cells), text_cell(line, reference(row, column), text, style))

    def _cells(self, row: int) -> dict[int, Xml]:
        cells, column = {}, 0
        for cell in self._rows[row].iterfind("{*}c"):
            column = column_index_from_string(cell.get("r").rstrip("0123456789")) if cell.get("r") else column + 1
            cells[column] = cell
        return cells

    def _list(self, rule: Xml) -> tuple[str, ...] | None:
        formula = "".join(text for each in rule.iterfind("{*}formula1") for text in each.itertext()).strip().lstrip("=")
        if formula.startswith('"'):
            items = [item.strip() for item in formula[1:-1].replace('""', '"').split(",")]
        else:
            items = list(self._referred(formula))
        return tuple(dict.fromkeys(filter(None, items))) or None

    def _referred(self, formula: str) -> Iterator[str]:
        sheets = [sheet for sheet, _ in self._book.sheets]
        here = str(next(number for number, sheet in enumerate(sheets) if sheet is self._sheet))
        names = self._book.index.iterfind("{*}definedNames/{*}definedName")
        meant = {name.get("localSheetId"): name.text for name in names if name.get("name").lower() == formula.lower()}
        if found := _REFERENCE.fullmatch(meant.get(here) or meant.get(None) or formula):
            name = (found[1] or found[2] or self._sheet.name).replace("''", "'")
            down, across = _box(found[3])
            for number, row in next((sheet.rows for sheet in sheets if sheet.name == name), {}).items():
                yield from (cell.text for column, cell in row.items() if number in down and column in across)


def reference(row: int, column: int) -> str:
    return f"{get_column_letter(column)}{row}"


def text_cell(row: Xml, place: str, text: str, style: str) -> Xml:
    """Text in the cell itself is never taken for a formula."""
    cell = add(row, "c", r=place, s=style, t="inlineStr")
    words = add(add(cell, "is"), "t")
    words.text = re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", xml_text(text))
    words.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    return cell


def _box(cells: str) -> Box:
    left, top, right, bottom = range_boundaries(cells)
    return range(top or 1, (bottom or 1 << 20) + 1), range(left or 1, (right or 1 << 14) + 1)
