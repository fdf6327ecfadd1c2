"""ODS, which stores each value as it is shown. python-calamine gives only the bare values."""

from xml.etree.ElementTree import Element

from adapters.formats.office.opendocument import OpenDocument, filled_cells, spans, table_rows
from adapters.formats.office.package import attribute, whole
from adapters.formats.office.runs import one_line
from adapters.formats.office.sheets.layout import NO_RESULT, Workbook
from orchestrator.ports.format import Parsed

_LAST_COLUMN = 16_384


def read_ods(document: OpenDocument) -> Parsed:
    book = Workbook()
    for table in document.body.findall("table"):
        _add(book, document, table)
    blocks, notes = book.read()
    title, date = document.package.properties()
    return Parsed(blocks, title, date=date, notes=notes)


def _add(book: Workbook, document: OpenDocument, table: Element) -> None:
    hidden = document.properties(attribute(table, "style-name")).get("display") == "false"
    sheet = book.add(attribute(table, "name"), hidden=hidden)
    column_styles = [""]
    grouped = {column for group in table.findall("table-column-group") for column in group.iter("table-column")}
    for element in table.iter("table-column"):
        first = len(column_styles)
        repeats = min(whole(attribute(element, "number-columns-repeated"), 1), _LAST_COLUMN + 1 - first)
        column_styles += [attribute(element, "default-cell-style-name")] * repeats
        if attribute(element, "visibility") == "collapse" and element not in grouped:
            sheet.hidden_columns.update(range(first, first + repeats))
    top = 1
    for element, group in table_rows(table):
        numbers = range(top, top := top + whole(attribute(element, "number-rows-repeated"), 1))
        for left, repeats, cell in filled_cells(element):
            for note in cell.findall("annotation"):
                sheet.comment(numbers.start, left, one_line(document.blocks(note)))
            if not (text := _text(document, cell)):
                continue
            style = document.properties(attribute(cell, "style-name") or "".join(column_styles[left : left + 1]))
            text = text if style.get("text-line-through-style", "none") == "none" else f"~~{text}~~"
            book.check(len(numbers) * repeats)
            for number in numbers if repeats else ():
                for column in range(left, left + repeats):
                    book.put(number, column, text, bold=style.get("font-weight") == "bold")
            if (span := spans(cell)) != (1, 1):
                sheet.merge(numbers.start, left, numbers.start + span[1] - 1, left + span[0] - 1)
        if (
            attribute(element, "visibility") == "collapse"
            and group != "table-row-group"
            and numbers.start in sheet.rows
        ):
            sheet.hidden_rows.update(numbers)


def _text(document: OpenDocument, cell: Element) -> str:
    if cell.find("p") is not None:
        return one_line(block for part in cell.findall("p") for block in document.block(part))
    stored = (attribute(cell, f"{kind}value") for kind in ("", "date-", "time-", "boolean-", "string-"))
    uncalculated = attribute(cell, "formula") and not attribute(cell, "value-type")
    return next(filter(None, stored), NO_RESULT if uncalculated else "")
