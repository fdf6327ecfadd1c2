"""What a drop-down list offers, from its formula. Only the usual ways to point at cells are worked out."""

import re
from collections.abc import Iterator

from openpyxl.formula.translate import Translator
from openpyxl.utils.cell import range_boundaries

from adapters.formats.office.sheets.layout import Sheet
from research.batch.fill.book import Book

Box = tuple[range, range]
"""Rows and columns."""
_DEEPEST = 5
_REFERENCE = re.compile(
    r"(?:(?:'(.+)'|([^'!()]+))!)?(\$?[A-Z]{1,3}\$?\d+(?::\$?[A-Z]{1,3}\$?\d+)?|\$?[A-Z]{1,3}:\$?[A-Z]{1,3})"
)
_INDIRECT = re.compile(r"(?i)INDIRECT\((.+)\)")
_SUBSTITUTE = re.compile(r'(?i)SUBSTITUTE\((.+), *"([^"]+)", *"([^"]*)"\)')
_GROWING = re.compile(r"(?i)OFFSET\((.+?), *(\d{0,3}), *0?, *COUNTA\([^()]+\)(?: *- *\d+)?(?:, *1?)?\)")
_TABLE_COLUMN = re.compile(r"([^\[\]]+)\[([^\[\]]+)\]")


class Lists:
    def __init__(self, book: Book, sheet: Sheet) -> None:
        self._book, self._sheet = book, sheet
        here = str(next(number for number, (each, _) in enumerate(book.sheets) if each is sheet))
        defined = list(book.index.iterfind("{*}definedNames/{*}definedName"))
        self._names = {
            name.get("name").lower(): name.text or ""
            for scope in (None, here)
            for name in defined
            if name.get("localSheetId") == scope
        }
        self._known: dict[str, tuple[str, ...]] = {}

    def offered(self, formula: str, first: str, cell: str) -> tuple[str, ...] | None:
        """At `cell`, by a formula that was written for the cell `first`. None where it cannot be worked out."""
        if formula.startswith('"'):
            items = (item.strip() for item in formula[1:-1].replace('""', '"').split(","))
            return tuple(dict.fromkeys(filter(None, items))) or None
        if _INDIRECT.fullmatch(formula) and '"' not in formula[:10]:  # it depends on another cell of the row
            formula = Translator(f"={formula}", first).translate_formula(cell)[1:]
        if formula not in self._known:
            self._known[formula] = tuple(dict.fromkeys(filter(None, self._items(formula, _DEEPEST))))
        return self._known[formula] or None

    def _items(self, formula: str, depth: int) -> Iterator[str]:
        if not depth:  # names may point at each other
            return
        if formula.lower() in self._names:
            yield from self._items(self._names[formula.lower()], depth - 1)
        elif found := _INDIRECT.fullmatch(formula):
            yield from self._items(self._text(found[1].strip(), depth - 1), depth - 1)
        elif (found := _GROWING.fullmatch(formula)) and (start := self._area(found[1])):
            sheet, (down, across) = start
            row = down[0] + int(found[2] or 0)
            while cell := sheet.rows.get(row, {}).get(across[0]):
                yield cell.text
                row += 1
        elif area := self._area(formula) or self._table_column(formula):
            sheet, (down, across) = area
            for number, cells in sheet.rows.items():
                yield from (cell.text for column, cell in cells.items() if number in down and column in across)

    def _text(self, formula: str, depth: int) -> str:
        if re.fullmatch(r'"[^"]*"', formula):
            return formula[1:-1]
        if depth and (found := _SUBSTITUTE.fullmatch(formula)):
            return self._text(found[1], depth - 1).replace(found[2], found[3])
        return next(self._items(formula, depth), "")

    def _area(self, formula: str) -> tuple[Sheet, Box] | None:
        if not (found := _REFERENCE.fullmatch(formula)):
            return None
        name = (found[1] or found[2] or self._sheet.name).replace("''", "'").lower()
        return next(((sheet, box_of(found[3])) for sheet, _ in self._book.sheets if sheet.name.lower() == name), None)

    def _table_column(self, formula: str) -> tuple[Sheet, Box] | None:
        found = _TABLE_COLUMN.fullmatch(formula.lower())
        for sheet, table in self._book.tables:
            headings = [column.get("name", "").lower() for column in table.iter("tableColumn")]
            name, heading = found.groups() if found else (formula.lower(), headings[0])
            if table.get("displayName", "").lower() == name and heading in headings:
                down, across = box_of(table.get("ref", ""))
                body = down[int(table.get("headerRowCount", 1)) : len(down) - int(table.get("totalsRowCount", 0))]
                return sheet, (body, across[headings.index(heading) :][:1])
        return None


def box_of(cells: str) -> Box:
    left, top, right, bottom = range_boundaries(cells)
    return range(top or 1, (bottom or 1 << 20) + 1), range(left or 1, (right or 1 << 14) + 1)
