"""A sheet of ours, made for the user's workbook."""

from collections.abc import Iterable, Sequence

from lxml import etree

from research.batch.fill.book import Book, Xml, add
from research.batch.fill.styles import Styles
from research.batch.fill.worksheet import reference, text_cell
from research.batch.forms import cell_styles
from research.batch.forms.cells import text_of


def add_evidence(
    book: Book, styles: Styles, name: str, header: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    space = etree.QName(book.index).namespace
    sheet = etree.Element(f"{{{space}}}worksheet", nsmap={None: space})
    view = add(add(sheet, "sheetViews"), "sheetView", workbookViewId="0")
    add(view, "pane", ySplit="1", topLeftCell="A2", activePane="bottomLeft", state="frozen")
    widths = add(sheet, "cols")
    for column, heading in enumerate(header, 1):
        add(widths, "col", min=str(column), max=str(column), width=str(cell_styles.width_of(heading)), customWidth="1")
    data, filters, links = (add(sheet, tag) for tag in ("sheetData", "autoFilter", "hyperlinks"))
    outside: dict[Xml, str] = {}
    linked = 0
    for number, row in enumerate((header, *rows), 1):
        height = cell_styles.height_of(zip(map(text_of, row), map(cell_styles.width_of, header), strict=True))
        line = add(data, "row", r=str(number), ht=str(height), customHeight="1")
        for column, value in enumerate(row, 1):
            place = reference(number, column)
            link = cell_styles.link_of(value) if linked < cell_styles.MAX_LINKS else ""
            style = styles.of(cell_styles.style_of(value, header=number == 1, linked=bool(link)))
            if isinstance(value, float):
                add(add(line, "c", r=place, s=style), "v").text = str(value)
            elif text := text_of(value):
                text_cell(line, place, text, style)
            linked += bool(link)
            if link.startswith("#"):
                add(links, "hyperlink", ref=place, location=link[1:])
            elif link:
                outside[add(links, "hyperlink", ref=place)] = link
    filters.set("ref", f"A1:{reference(len(data), len(header))}")
    if not linked:
        sheet.remove(links)
    book.add_sheet(name, sheet, outside)
