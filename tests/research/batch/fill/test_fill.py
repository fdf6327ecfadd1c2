import json
import shutil
import zipfile
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font, Protection
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table

from orchestrator.errors import BadInput
from research.batch.fill.book import Book
from research.batch.fill.job import FillJob
from research.batch.fill.questions import Questionnaire
from tests.support.batches import question
from tests.support.indexes import write
from tests.support.model import StandInModel, quoting


def book_of(*rows):
    book = Workbook()
    book.active.title = "Bob's form"
    for row in rows:
        book.active.append(row)
    return book


def drop_down(sheet, cells, formula):
    sheet.add_data_validation(DataValidation("list", formula1=formula, sqref=cells))


@pytest.fixture
def fill(desk, monkeypatch):
    monkeypatch.setattr("tests.support.batches.FILLER", "")

    def fill(book, ending=".xlsx", **options):
        desk.input, desk.out = desk.folder / f"in{ending}", desk.folder / f"done{ending}"
        if book:
            book.save(desk.input)
        states = desk.run(kind=FillJob, **options)
        return load_workbook(desk.out), states

    return fill


def test_answers_go_into_empty_cells_of_every_sheet_and_nothing_is_guessed(fill, vendors):
    book = book_of(
        ["Supplier survey"],
        ["No.", "Question", "Vendor response"],
        ["1", "Where vendor9 was founded"],
        ["1.1", question(1)],
        ["1.2", question(2), "Ask Ann"],
        ["1.3", "Who audits the zoo?"],
        ["1.4", question(3), '=IF(A1="","","")'],
        [None, f"Read this first. {question(4)}"],
        ["1.5", question(5)],
    )
    book.active["B3"].font = Font(bold=True)
    book.active.merge_cells("B8:C8")
    drop_down(book.active, "C9", '"Oslo,Rome"')
    for row in (["Antwort", "Frage"], [None, question(6)]):
        (book["Teil 2"] if "Teil 2" in book else book.create_sheet("Teil 2")).append(row)
    done, states = fill(book)
    answers = [cell.value for cell in done.active["C"][2:]]
    assert answers == [None, vendors.fact("vendor1"), "Ask Ann", None, '=IF(A1="","","")', None, None]
    assert done["Teil 2"]["A2"].value == vendors.fact("vendor6")
    header, *rows = done["Evidence"].rows
    first = dict(zip((cell.value for cell in header), rows[0], strict=True))
    assert first["cell"].hyperlink.location == "'Bob''s form'!C4"
    assert first["document"].hyperlink.target == f"{vendors.server.url}/about/vendor1"
    assert [row[1].value for row in rows] == ["yes", "nothing found", "needs review", "yes"]
    assert (states.rows, states.statuses["answered"], states.statuses["thin"]) == (4, 2, 1)


def test_all_other_parts_of_the_workbook_keep_their_bytes(fill, desk):
    book = book_of(["Question", "Answer"], [question(1)])
    (chart := BarChart()).add_data(Reference(book.create_sheet("Score"), 1, 1, 1, 2))
    book["Score"].add_chart(chart)
    book.save(path := desk.folder / "in.xlsm")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/vbaProject.bin", b"macros")
    fill(None, ".xlsm")
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(desk.out) as new:
        changed = {name.rpartition("/")[2] for name in old.namelist() if old.read(name) != new.read(name)}
    assert changed == {"sheet1.xml", "styles.xml", "workbook.xml", "workbook.xml.rels", "[Content_Types].xml"}


def test_named_columns_are_filled_as_text_and_a_second_start_asks_nothing(fill, vendors):
    vendors.fact = lambda name: f"=1+1 {name} was founded in the city of Lisbon."
    book = book_of(["Thema", "Unser Text", "Beleg"], [question(1)])
    columns = {"question": "thema", "answer": "B", "evidence": "Beleg"}
    fill(book, columns=columns)
    done, _ = fill(None, columns=columns)
    assert (done.active["B2"].value, done.active["B2"].data_type) == (vendors.fact("vendor1"), "s")
    assert done.active["C2"].value.startswith(f"“{vendors.fact('vendor1')}” (vendor1")
    assert (done.sheetnames, set(vendors.asked.values())) == (["Bob's form", "Evidence"], {1})


def test_a_row_with_two_questions_is_filled_only_if_both_are_answered(fill, vendors):
    rows = ([f"{question(1)} {question(2)}"], [f"{question(1)} Who audits the zoo?"])
    done, _ = fill(book_of(["Question", "Answer"], *rows))
    both = f"{vendors.fact('vendor1')}\n{vendors.fact('vendor2')}"
    assert [cell.value for cell in done.active["B"][1:]] == [both, None]


def test_a_drop_down_list_gives_the_choices_wherever_it_is_kept(tmp_path):
    book = book_of(["Question", "Answer"], *([question(n)] for n in range(3)))
    lists = book.create_sheet("My lists")
    for item in ("Please select", "Full", "None"):
        lists.append([item])
    book.defined_names["Levels"] = DefinedName("Levels", attr_text="'My lists'!$A$2:$A$2")
    for row, formula in enumerate(('"Yes, No,N/A"', "'My lists'!$A:$A", "=Levels"), 2):
        drop_down(book.active, f"B{row}", formula)
    book.save(tmp_path / "in.xlsx")
    found = Questionnaire(Book(tmp_path / "in.xlsx"), {}, None).questions
    assert [each.choices for each in found] == [("Yes", "No", "N/A"), ("Full", "None"), ("Full",)]


def test_a_list_that_a_formula_points_at_is_worked_out(tmp_path):
    book = book_of(["Question", "Answer", "Kind"], *([question(n), None, f"Size {n % 2}"] for n in range(8)))
    lists = book.create_sheet("Lists")
    for row in (["Level", "Size"], ["Full", "S"], ["None", "L"]):
        lists.append(row)
    lists.add_table(Table(displayName="Scale", ref="A1:B3"))
    growing = "OFFSET(Lists!$A$1,1,0,COUNTA(Lists!$A:$A)-1,1)"
    for name, meant in {"Size_0": "Lists!$B$2", "Size_1": "Lists!$B$3", "Grows": growing, "Loop": "Loop"}.items():
        book.defined_names[name] = DefinedName(name, attr_text=meant)
    drop_down(book.active, "B2:B3", 'INDIRECT(SUBSTITUTE($C2," ","_"))')
    formulas = ('INDIRECT("Lists!A2:A3")', 'INDIRECT("Scale[Size]")', "grows", "Loop", 'IF(C8="",Size_0,Size_1)')
    for row, formula in enumerate((*formulas, "INDIRECT($D$1)"), 4):
        drop_down(book.active, f"B{row}", formula)
    book.save(tmp_path / "in.xlsx")
    found = Questionnaire(Book(tmp_path / "in.xlsx"), {}, None).questions
    levels = ("Full", "None")
    assert [each.cells.choices(each.row, 2) for each in found] == [
        ("S",),
        ("L",),
        levels,
        ("S", "L"),
        levels,
        *[None] * 3,
    ]


@pytest.mark.parametrize(
    "header",
    [
        [["No", "Question", "Yes", "No", "N/A", "Response"]],
        [["No", "Question", "Answer", None, None, "Response"], [None, None, "YES", "NO", "Not applicable"]],
    ],
)
def test_a_models_verdict_is_a_tick_under_yes_or_no_and_its_row_grows(fill, desk, serve, header):
    kept, sold = "Logs are kept for a year in a vault under the harbour office.", "Customer data is never sold."
    model = StandInModel(serve())
    model.otherwise = lambda body: (quoting(sold, short="No") if "Is cus" in str(body) else quoting(kept, short="Yes"))(
        body
    )
    docs = write(desk.folder / "docs", {"logs.txt": kept, "data.txt": sold})
    desk.configure(sources=[{"docs": docs}], model=model.spec, embedder="none")
    rows = ([1, "Are logs kept?"], [2, "Is customer data sold?"], [3, "Are logs kept?", None, None, "x"])
    (book := book_of(*header, *rows)).active.row_dimensions[first := len(header) + 1].height = 15
    sheet = fill(book)[0].active
    said = list(sheet.iter_rows(min_row=first, min_col=3, values_only=True))
    assert said == [("X", None, None, kept), (None, "X", None, sold), (None, None, "x", None)]
    assert sheet.row_dimensions[first].height > 45


@pytest.mark.parametrize(
    ("header", "columns", "cause"),
    [
        (["Question", "Answer", "Response"], {}, r"may be B \('Answer'\) or C .* --column answer=B"),
        (["Topic", "Text"], {}, r"no question and answer columns \(it has: Topic, Text\)"),
        (["Question", "Answer"], {"quote": "Proof"}, "no column 'Proof'"),
        (["Question", "Answer"], {"anser": "B"}, "'anser' is not one of"),
    ],
)
def test_unclear_columns_are_refused_before_anything_runs(fill, vendors, header, columns, cause):
    with pytest.raises(BadInput, match=cause):
        fill(book_of(header, [question(1)]), columns=columns)
    assert not vendors.asked


def test_a_protected_sheet_is_filled_only_where_its_author_allows(fill):
    book = book_of(["Question", "Answer"], [question(1)])
    book.active.protection.sheet = True
    with pytest.raises(BadInput, match="is protected"):
        fill(book)
    book.active["B2"].protection = Protection(locked=False)
    assert "Lisbon" in fill(book)[0].active["B2"].value


@pytest.mark.parametrize(("content", "cause"), [(b"PK\x03\x04cut", "damaged"), (b"\xd0\xcf\x11\xe0", "password")])
def test_a_workbook_that_cannot_be_opened_is_refused_with_its_cause(fill, desk, content, cause):
    desk.file("in.xlsx", content)
    with pytest.raises(BadInput, match=cause):
        fill(None)


def test_any_batch_takes_the_users_names_for_its_columns(desk):
    desk.file("in.csv", f"Nr;Frage\n7;{question(1)}\n")
    desk.run(columns={"question": "frage", "id": "Nr"})
    row = json.loads(desk.out.read_text(encoding="utf-8"))
    assert (row["id"], row["Frage"], row["status"]) == ("7", question(1), "answered")


def test_the_example_is_filled_from_its_policies_and_last_years_answers(fill, desk):
    example = Path(__file__).parents[4] / "examples/questionnaire"
    desk.configure(sources=[{"docs": shutil.copytree(example / "policies", desk.folder / "policies")}], embedder="none")
    book = load_workbook(example / "security.xlsx")
    book.active["B14"] = "How frequently is a penetration test performed?"  # the lexical judge needs the same words
    sheet = fill(book)[0].active
    assert "35 days" in sheet["C11"].value
    assert (sheet["C14"].value, sheet["C16"].value) == ("Once a year, by an accredited firm.", None)


def test_section_headings_are_told_from_requirements_with_no_formatting(tmp_path):
    book = book_of(
        ["ID", "Requirement", "Yes/No"],
        ["2", "Business Continuity and Disaster Recovery Planning for Suppliers"],
        ["2.1", "Backups are kept for 90 days"],
        [None, "Identify and protect"],
        ["2.2", "Supports single sign-on"],
        ["2.3", "Do you test restores?"],
    )
    book.save(tmp_path / "in.xlsx")
    assert [each.cell for each in Questionnaire(Book(tmp_path / "in.xlsx"), {}, None).questions] == ["C3", "C5", "C6"]
