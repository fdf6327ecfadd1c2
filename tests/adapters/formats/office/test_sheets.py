import datetime

import pytest
import xlwt
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from adapters.formats.parse import parse
from orchestrator.errors import Unreadable
from tests.support.office import changed, lines, open_document, read, saved, workbook

STOCK = [["Item", "Count", "Shelf"], ["Bolt", 40, "top"], ["Nut", 75, "low"]]
READ = ["Item: Bolt | Count: 40 | Shelf: top", "Item: Nut | Count: 75 | Shelf: low"]
SHEET = "xl/worksheets/sheet1.xml"


def as_csv(rows):
    return "\n".join(",".join("" if cell is None else str(cell) for cell in row) for row in rows).encode()


@pytest.mark.parametrize("save", [workbook, as_csv])
@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (STOCK, READ),
        ([["Stock take"], ["Taken by:", "Ann"], [], *STOCK], ["Stock take", "Taken by: Ann", *READ]),
        ([["Taken", "2026-05-01"], *STOCK], ["Taken: 2026-05-01", *READ]),
        (
            [["Part", "Weight", "Price"], [None, "kg", "EUR"], ["Bolt", 4, 2]],
            ["Part: Bolt | Weight kg: 4 | Price EUR: 2"],
        ),
        ([STOCK[0], ["Pin", "none", "n/a"], *STOCK[1:]], ["Item: Pin | Count: none | Shelf: n/a", *READ]),
        ([["Vans"], [], ["Van", "Driver"], ["A", "Bo"]], ["Vans", "Van: A | Driver: Bo"]),
        (
            [["Part", None, "Stock"], ["Name", "Shelf", "In", "Out"], ["Bolt", "top", 4, 2]],
            ["Part Name: Bolt | Part Shelf: top | Stock In: 4 | Stock Out: 2"],
        ),
        ([STOCK[0], [], STOCK[1], [], STOCK[0], STOCK[2]], READ),
        ([*STOCK, [], ["Total", 115]], [*READ, "Item: Total | Count: 115"]),
        ([*STOCK, [], *STOCK[1:]], READ * 2),
        (
            [*STOCK, [], ["Vans"], ["Van", "Driver", "Load"], ["A", "Bo", 9]],
            [*READ, "Vans", "Van: A | Driver: Bo | Load: 9"],
        ),
        ([*STOCK, [], ["Van", "Driver"], ["A", "Bo"]], [*READ, "Van: A | Driver: Bo"]),
        (STOCK[1:], ["Bolt | 40 | top", "Nut | 75 | low"]),
        ([["Client", "Acme"], ["Budget", 5000], ["Lead", "Ann"]], ["Client: Acme", "Budget: 5000", "Lead: Ann"]),
        ([["Item", "Count"], ["Bolt", 40], ["Nut", 7]], ["Item: Bolt | Count: 40", "Item: Nut | Count: 7"]),
        ([["Region", 2024, 2025], ["North", 5, 6]], ["Region: North | 2024: 5 | 2025: 6"]),
        ([[None, 10, 20], ["Steel", 5, 6]], ["Steel | 10: 5 | 20: 6"]),
        (
            [["Pier", "Summer", None, "Winter"], [None, "Day", "Night", "Day", "Night"], ["Ostley", 1, 2, 3, 4]],
            ["Pier: Ostley | Summer Day: 1 | Summer Night: 2 | Winter Day: 3 | Winter Night: 4"],
        ),
        (
            [[*STOCK[0], None, "Van", "Load", "Bay"], [*STOCK[1], None, "A", 9, 2], STOCK[2]],
            [*READ, "Van: A | Load: 9 | Bay: 2"],
        ),
    ],
)
def test_each_row_has_the_headers_of_its_own_table(save, rows, expected):
    assert lines(save(rows), "a.csv" if save is as_csv else "a.xlsx") == expected


def test_each_row_is_a_passage_cited_by_its_sheet_its_table_and_the_number_that_the_user_sees():
    passages = parse(workbook([[], ["In May"], STOCK[0], [], *STOCK[1:]]), name="a.xlsx").passages
    assert [(p.where, p.text) for p in passages[1:]] == [
        ("Stock > In May, row 5", READ[0]),
        ("Stock > In May, row 6", READ[1]),
    ]


@pytest.mark.parametrize("defined", ["table", "filter"])
def test_a_table_or_filter_that_the_author_defined_says_where_the_header_is(defined):
    def build(sheet):
        if defined == "table":
            sheet.add_table(Table(displayName="Vans", ref="A2:B3"))
        else:
            sheet.auto_filter.ref = "A2:B3"

    assert lines(workbook([["Kept by", "Ann"], ["Van", "Driver"], ["A", "Bo"]], build))[1:] == ["Van: A | Driver: Bo"]


def test_a_name_that_stands_in_two_groups_says_which():
    def build(sheet):
        sheet["A2"].font = sheet["A5"].font = Font(bold=True)

    rows = [[None, "May", "June"], ["Revenue"], ["Fees", 9, 8], ["Rent", 1, 2], ["Costs"], ["Fees", 3, 4]]
    assert [line.partition(" |")[0] for line in lines(workbook(rows, build)) if "|" in line] == [
        "Fees (Revenue)",
        "Rent",
        "Fees (Costs)",
    ]


def test_values_merged_cells_and_comments_read_as_shown():
    def build(sheet):
        for merged in ("A1:A2", "B1:C1", "D1:D2", "A3:A4"):
            sheet.merge_cells(merged)
        sheet["B3"].number_format, sheet["B4"].number_format, sheet["C3"].number_format = "0%", "000", "mm-dd-yy"
        sheet["C4"].font = Font(strike=True)
        sheet["B4"].comment = Comment("Ask Ann", "Bo")

    rows = [["Item", "Order", None, "Paid"], [None, "Rate", "Due"], ["Bolt", 0.2, datetime.date(2026, 3, 17), True]]
    assert lines(workbook([*rows, [None, 7, "May", "#N/A"]], build)) == [
        "Item: Bolt | Order Rate: 20% | Order Due: 2026-03-17 | Paid: TRUE",
        "Item: Bolt | Order Rate: 007 | Order Due: ~~May~~ | Paid: #N/A | Comment on B4: Ask Ann",
    ]


def test_a_formula_gives_its_saved_result_or_says_that_it_has_none():
    data = workbook([STOCK[0], ["Bolt", "=6*7", "top"]])
    assert "Count: (formula with no saved result)" in lines(data)[0]
    assert "1 formula has no saved result" in read(data).notes[0]
    calculated = changed(data, SHEET, "</f>", "</f><v>42</v>")
    assert (lines(calculated), list(read(calculated).notes)) == (["Item: Bolt | Count: 42 | Shelf: top"], [])


def test_what_is_hidden_is_named_and_not_quoted_but_what_is_filtered_out_is_read():
    def hide(sheet):
        sheet.row_dimensions[2].hidden = sheet.column_dimensions["C"].hidden = True
        (old := sheet.parent.create_sheet("Old")).append(["Bolt", 99])
        old.sheet_state = "hidden"

    def filtered(sheet):
        sheet.row_dimensions[2].hidden = True
        sheet.auto_filter.ref = "A1:C3"
        sheet.auto_filter.add_filter_column(0, ["Nut"])

    data = workbook([*STOCK, ["Pin", 3, "low"]], hide)
    assert lines(data) == ["Item: Nut | Count: 75", "Item: Pin | Count: 3"]
    assert "Bolt | 99" in lines(data, kinds=["hidden"])
    assert "rows or columns of 'Stock', the hidden sheet 'Old'" in read(data).notes[0]
    assert lines(workbook(STOCK, filtered)) == READ


def test_a_sheet_costs_what_it_holds_whatever_it_claims():
    far = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    merged = '<mergeCells><mergeCell ref="C3:XFD1048575"/></mergeCells>'
    assert lines(changed(workbook(STOCK), SHEET, "</sheetData>", far + merged))[:2] == READ


def ods(*rows):
    table = "".join(
        f'<table:table-row table:number-rows-repeated="{count}">{row}</table:table-row>' for count, row in rows
    )
    return open_document("spreadsheet", f'<table:table table:name="Stock">{table}</table:table>')


def cells(*texts, repeats=1):
    start = f'<table:table-cell table:number-columns-repeated="{repeats}">'
    return "".join(f"{start}{f'<text:p>{text}</text:p>' if text else ''}</table:table-cell>" for text in texts)


def test_ods_counts_repeated_rows_and_cells_and_refuses_them_without_end():
    empty = cells("", repeats=16384)
    data = ods((1, cells("Item", "In", "Out")), (9, empty), (1, cells("Bolt") + cells("5%", repeats=2)), (10**6, empty))
    (passage,) = parse(data, name="a.ods").passages
    assert (passage.where, passage.text) == ("Stock, row 11", "Item: Bolt | In: 5% | Out: 5%")
    with pytest.raises(Unreadable, match="filled cells"):
        read(ods((10**6, cells("x", repeats=16384))))


def test_xls_reads_as_xlsx_does():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Stock")
    for column, value in enumerate(["Item", "Rate", "Due", "Paid"]):
        sheet.write(0, column, value)
    sheet.write_merge(1, 2, 0, 0, "Bolt")
    sheet.write(1, 1, 0.2, xlwt.easyxf(num_format_str="0%"))
    sheet.write(1, 2, datetime.date(2026, 3, 17), xlwt.easyxf(num_format_str="D MMM YYYY"))
    sheet.write(2, 3, True)
    sheet.write(3, 0, "Gone")
    sheet.row(3).hidden = True
    assert lines(saved(book), "a.xls") == ["Item: Bolt | Rate: 20% | Due: 17 Mar 2026", "Item: Bolt | Paid: TRUE"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("first", "delimiter"), [("", ";"), ("", "\t"), ("", "|"), ("sep=;\n", ";"), ("", "; ")])
def test_csv_reads_the_same_however_it_was_saved(encoding, end, first, delimiter):
    text = first + 'Item~Note~Price\nRye~"dark,\n""fine"""~1,85\nCafé~="007"~2,40\n'.replace("~", delimiter)
    assert [(p.where, p.text) for p in parse(text.replace("\n", end).encode(encoding), name="A.CSV").passages] == [
        ("row 2", 'Item: Rye | Note: dark, "fine" | Price: 1,85'),
        ("row 3", "Item: Café | Note: 007 | Price: 2,40"),
    ]


def test_a_stray_quotation_mark_swallows_no_rows():
    assert lines(b'Item,Size\n"Pipe,12\nRod,3\n', "a.csv") == ['Item: "Pipe | Size: 12', "Item: Rod | Size: 3"]
    with pytest.raises(Unreadable, match="never end"):
        read(b'x",y,"z\n' * 5000, "a.csv")


@pytest.mark.parametrize("text", ["Item\tCount\nBolt\t40", "<table><tr><th>Item<th>Count<tr><td>Bolt<td>40</table>"])
def test_an_export_that_only_calls_itself_xls_is_read(text):
    assert lines(text.encode(), "a.xls") == ["Item: Bolt | Count: 40"]
