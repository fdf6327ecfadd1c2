import pytest

from adapters.formats.parse import parse
from tests.support.office import open_document, word_xml

ROW = "Pier: Ostley | Summer Weekday: 22 | Summer Weekend: 17 | Winter Weekday: 18 | Winter Weekend: 13"
DAYS, FIGURES = ["Weekday", "Weekend"] * 2, ["Ostley", "22", "17", "18", "13"]


def text(data, name):
    return "\n".join(passage.text for passage in parse(data, name=name).passages)


def html(top, tag, corner=""):
    rows = (top, corner + "".join(f"<{tag}>{day}" for day in DAYS), "".join(f"<td>{each}" for each in FIGURES))
    return f"<table><tr>{'<tr>'.join(rows)}</table>".encode()


@pytest.mark.parametrize(
    "page",
    [
        html("<th rowspan=2>Pier<th colspan=2>Summer<th colspan=2>Winter", "th"),
        html("<th rowspan=2>Pier<th colspan=2>Summer<th colspan=2>Winter", "td"),
        html("<td rowspan=2>Pier<td colspan=2>Summer<td colspan=2>Winter", "td"),
        html("<th>Pier<th colspan=2>Summer<th colspan=2>Winter", "td", "<td>"),
        html("<th><th colspan=2>Summer<th colspan=2>Winter", "td", "<td>Pier"),
    ],
)
def test_a_second_header_row_in_html_need_not_be_marked(page):
    assert text(page, "a.html") == ROW


def test_a_row_under_a_wide_header_is_not_taken_for_a_header():
    page = b"<table><tr><th>Id<th colspan=2>Name<tr><td>a<td>Ann<td>Lee<tr><td>b<td colspan=2>Bo</table>"
    assert text(page, "a.html") == "Id: a | Name: Ann | Name: Lee\nId: b | Name: Bo"


def test_a_value_that_spans_columns_holds_for_each():
    page = b"<table><tr><th>Pier<th>Sat<th>Sun<tr><td>Ostley<td colspan=2>closed</table>"
    assert text(page, "a.html") == "Pier: Ostley | Sat, Sun: closed"


def test_word_tables_may_have_two_header_rows_and_ragged_or_merged_cells():
    def cell(text, properties=""):
        return f"<w:tc><w:tcPr>{properties}</w:tcPr><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:tc>"

    wide, start, more = '<w:gridSpan w:val="2"/>', '<w:vMerge w:val="restart"/>', "<w:vMerge/>"
    rows = [
        cell("Sailings", '<w:gridSpan w:val="5"/>'),
        cell("Pier", start) + cell("Summer", wide) + cell("Winter", wide),
        cell("", more) + "".join(map(cell, DAYS)),
        cell("Ostley", start) + "".join(map(cell, FIGURES[1:])),
        cell("", more) + cell("3", wide),
        '<w:trPr><w:gridBefore w:val="3"/></w:trPr>' + cell("7") + cell("8"),
    ]
    table = "".join(f"<w:tr>{row}</w:tr>" for row in rows)
    assert text(word_xml(f"<w:tbl>{table}</w:tbl>"), "a.docx").splitlines() == [
        "Sailings",
        ROW,
        "Pier: Ostley | Summer Weekday, Summer Weekend: 3",
        "Winter Weekday: 7 | Winter Weekend: 8",
    ]


def test_opendocument_tables_may_have_two_header_rows():
    def cell(text, span=""):
        return f"<table:table-cell {span}><text:p>{text}</text:p></table:table-cell>"

    wide, covered = 'table:number-columns-spanned="2"', "<table:covered-table-cell/>"
    top = cell("Pier", 'table:number-rows-spanned="2"') + cell("Summer", wide) + covered + cell("Winter", wide)
    rows = (top, covered + "".join(map(cell, DAYS)), "".join(map(cell, FIGURES)))
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    assert text(open_document("text", f"<table:table>{table}</table:table>"), "a.odt") == ROW
