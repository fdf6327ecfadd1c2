"""XLSX and XLSM.

openpyxl supplies the format's tables and references, but does not load the workbook. When it streams, it drops merged
cells, hidden rows and comments. When it does not, it makes an object for each cell of a merged range, and fails on
files that only name a drawing which they lack. python-calamine gives no number formats, so 20% would read 0.2.
"""

import datetime
import io
import re
from xml.etree.ElementTree import Element, iterparse

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import column_index_from_string, coordinate_to_tuple, range_boundaries
from openpyxl.utils.datetime import from_ISO8601, to_excel
from openpyxl.utils.escape import unescape

from adapters.formats.office.package import Package, child, whole
from adapters.formats.office.runs import RunStyle, spelled
from adapters.formats.office.sheets.layout import NO_RESULT, Sheet, Workbook
from adapters.formats.office.sheets.number_formats import LOCAL_FORMATS, shown
from orchestrator.ports.format import Parsed

_YES = ("1", "true")
_LAST_COLUMN = 16_384
_EMPTY = re.compile(rb'<c r="[^<>]*+(?<=/)>'), re.compile(rb'<row r="[^<>]*+(?:(?<=/)>|></row>)')
"""Cells and rows that are only formatted. There may be a million."""
_THREAD = re.compile(r"\A\[Threaded comment\].*?\nComment:", re.DOTALL)


def read_xlsx(package: Package, main: str) -> Parsed:
    reader = _XlsxReader(package, main)
    reader.read_sheets()
    blocks, notes = reader.book.read()
    title, date = package.properties()
    return Parsed(blocks, title, date=date, notes=notes)


def sheets_in(package: Package, main: str) -> list[tuple[Sheet, str]]:
    """Each sheet's cells as they are shown, with the name of its part."""
    return _XlsxReader(package, main).read_sheets()


class _XlsxReader:
    def __init__(self, package: Package, main: str) -> None:
        self.book = Workbook()
        self.index = package.xml(main)
        self.links = package.links(main)
        self._package = package
        self._from_1904 = child(self.index, "workbookPr").get("date1904") in _YES
        self._texts = [_text(item) for item in package.optional(self.links.of_kind("sharedStrings"))]
        styles = package.optional(self.links.of_kind("styles"))
        codes = BUILTIN_FORMATS | LOCAL_FORMATS
        codes |= {whole(code.get("numFmtId")): code.get("formatCode", "") for code in child(styles, "numFmts")}
        fonts = dict(enumerate(map(_look, child(styles, "fonts"))))
        self._styles = {
            str(number): (
                codes.get(whole(style.get("numFmtId")), ""),
                fonts.get(whole(style.get("fontId")), RunStyle()),
            )
            for number, style in enumerate(child(styles, "cellXfs"))
        }
        self._zeros: list[tuple[int, int]] | None = None
        """The formulas of a sheet, for as long as each has the result 0, which libraries write in place of none."""

    def read_sheets(self) -> list[tuple[Sheet, str]]:
        sheets = []
        for entry in self.index.iterfind("sheets/sheet"):
            sheet = self.book.add(entry.get("name", ""), hidden=entry.get("state", "visible") != "visible")
            if part := self.links.target(entry):
                self.fill(sheet, part)
            sheets.append((sheet, part))
        return sheets

    def fill(self, sheet: Sheet, part: str) -> None:
        xml = self._package.read(part)
        for empty in _EMPTY:
            xml = empty.sub(b"", xml)
        number, filtered, ranges = 0, False, []
        self._zeros = [] if child(self.index, "calcPr").get("fullCalcOnLoad") in _YES else None
        for _, element in iterparse(io.BytesIO(self._package.checked(xml))):
            element.tag = tag = element.tag.rpartition("}")[2]
            if tag == "row":
                number = whole(element.get("r"), number + 1)
                if _is_hidden(element):
                    sheet.hidden_rows.add(number)
                self._row(number, element)
                element.clear()
            elif tag == "col" and _is_hidden(element) and len(sheet.hidden_columns) < _LAST_COLUMN:
                last = min(whole(element.get("max")), _LAST_COLUMN)
                sheet.hidden_columns.update(range(whole(element.get("min")), last + 1))
            elif tag == "mergeCell":
                left, top, right, bottom = range_boundaries(element.get("ref", ""))
                sheet.merge(top or 1, left or 1, bottom or 1, right or _LAST_COLUMN)
            elif tag == "autoFilter":
                ranges.append(element.get("ref"))
            filtered |= tag == "filterColumn"
        for row, column in self._zeros or ():
            self.book.put(row, column, NO_RESULT)
        links = self._package.links(part)
        for table in map(self._package.optional, links.all_of_kind("table")):
            filtered |= table.find(".//filterColumn") is not None
            ranges.append(None if table.get("headerRowCount") == "0" else table.get("ref"))
        for left, top, right, _ in map(range_boundaries, filter(None, ranges)):
            sheet.head(top or 1, left or 1, right or _LAST_COLUMN)
        if filtered:
            sheet.hidden_rows.clear()
        for comment in self._package.optional(links.of_kind("comments")).iter("comment"):
            row, column = coordinate_to_tuple(comment.get("ref"))
            sheet.comment(row, column, _THREAD.sub("", _text(child(comment, "text"))))

    def _row(self, number: int, row: Element) -> None:
        column = 0
        for cell in row:
            reference = cell.get("r")
            column = column_index_from_string(reference.rstrip("0123456789")) if reference else column + 1
            code, look = self._styles.get(cell.get("s", "0"), ("", RunStyle()))
            text = self._value(cell, code)
            if cell.find("f") is not None:
                if cell.findtext("v") == "0" and self._zeros is not None:
                    self._zeros.append((number, column))
                elif text or cell.get("t") == "str":
                    self._zeros = None
                elif not cell.findtext("v"):
                    text = NO_RESULT
            if text:
                self.book.put(number, column, spelled([(text, look)]) if look.struck else text, bold=look.bold)

    def _value(self, cell: Element, code: str) -> str:
        kind, value = cell.get("t", "n"), cell.findtext("v")
        if kind == "inlineStr":
            return _text(child(cell, "is"))
        if not value:
            return ""
        match kind:
            case "n":
                return shown(float(value), code, from_1904=self._from_1904)
            case "s":
                return self._texts[int(value)]
            case "b":
                return "TRUE" if value in _YES else "FALSE"
            case "d" if code not in ("", "General") and isinstance(moment := from_ISO8601(value), datetime.date):
                return shown(to_excel(moment), code)
        return value


def _is_hidden(line: Element) -> bool:
    return line.get("hidden") in _YES and not whole(line.get("outlineLevel"))


def _look(font: Element) -> RunStyle:
    bold, struck = (any(each.get("val", "1") in _YES for each in font.findall(tag)) for tag in ("b", "strike"))
    return RunStyle(bold, struck, shift=int(child(font, "vertAlign").get("val") == "superscript"))


def _text(item: Element) -> str:
    runs = item.findall("r")
    text = (
        spelled((run.findtext("t", ""), _look(child(run, "rPr"))) for run in runs) if runs else item.findtext("t", "")
    )
    return str(unescape(text)).encode(errors="ignore").decode() if "_x" in text else text
