import codecs
import csv
import datetime
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from orchestrator.errors import BadInput
from research.batch.forms import delimited, read_table, workbook
from research.batch.forms.cells import MAX_CELL, Formatted, name_key, text_of

CLEAN = 'id,question\n007,"Who owns Müller & Söhne, and since when?"\n8,What’s the “größte” café?\n'
ROWS = [
    {"id": "007", "question": "Who owns Müller & Söhne, and since when?"},
    {"id": "8", "question": "What’s the “größte” café?"},
]
SEMICOLONS = "id;question\n007;Who owns Müller & Söhne, and since when?\n8;What’s the “größte” café?\n"


def records(path, **options):
    return list(read_table(path, ("question",), **options).records)


def texts(path, **options):
    return [{name_key(name): text_of(cell) for name, cell in row.cells.items()} for row in records(path, **options)]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="in.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def book(tmp_path):
    def save(*rows, change=lambda sheet: None):
        made = Workbook()
        for row in rows:
            made.active.append(row)
        change(made.active)
        made.save(tmp_path / "in.xlsx")
        return tmp_path / "in.xlsx"

    return save


FORMS = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-be": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "cp1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "sep line": f"sep=;\n{SEMICOLONS}",
    "title rows": f"Vendors, third quarter\n\n{SEMICOLONS}",
    "empty rows": CLEAN.replace("\n", "\n,\n\n"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "header case": CLEAN.replace("id,question", "ID, Question "),
    "joined files": CLEAN.replace("\n8", "\nid,question\n8"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_csv_reads_the_same_however_it_was_saved(saved, form):
    assert texts(saved(FORMS[form])) == ROWS


def test_an_encoding_can_be_named(saved):
    assert texts(saved("question\nКто?\n".encode("koi8-r")), encoding="koi8-r") == [{"question": "Кто?"}]


@pytest.mark.parametrize(("encoding", "told"), [("cp1252", True), ("utf-8", False), ("utf-16", False)])
def test_a_guess_at_the_encoding_is_shown_with_a_word_to_judge_it_by(saved, encoding, told):
    table = read_table(saved(CLEAN.encode(encoding)), ("question",))
    assert len(list(table.records)) == 2
    assert ["If 'Müller' looks wrong, give --encoding" in note for note in table.notes] == [True] * told


@pytest.mark.parametrize("name", ["Ørsted", "Citroën", "Nestlé", "L’Oréal"])
def test_a_lone_accent_far_down_a_windows_file_is_read_right(saved, name):
    path = saved(("question\n" + "Why is that so?\n" * 10_000 + f"Who owns {name}?\n").encode("cp1252"))
    assert records(path)[-1].cells == {"question": f"Who owns {name}?"}


def test_too_many_rows_are_refused_before_the_first_is_handed_on(saved, monkeypatch):
    monkeypatch.setattr("research.batch.forms.MAX_ROWS", 2)
    assert texts(saved(CLEAN)) == ROWS
    with pytest.raises(BadInput, match="more than 2 rows"):
        read_table(saved(f"{CLEAN}9,Why?"), ("question",))


def test_a_bare_list_of_questions_keeps_its_commas(saved):
    assert texts(saved("question\nIf so, why 1,000?\n")) == [{"question": "If so, why 1,000?"}]


def test_a_row_that_does_not_fit_the_header_is_a_problem_of_its_own(saved):
    rows = records(saved('id,question\n1,If so, why?\n2,"WAL" is what?\n3,Fine?\n'))
    assert [(row.place, bool(row.problem)) for row in rows] == [("line 2", True), ("line 3", True), ("line 4", False)]


def test_a_broken_line_of_jsonl_is_a_problem_of_its_own(saved):
    rows = records(saved('{"question": \n\n[1]\n' + "[" * 5000 + '\n{"Question": "Why?"}\n', "in.jsonl"))
    assert [bool(row.problem) for row in rows] == [True, True, True, False]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("in.csv", "id,qestion\n1,Why?\n", r"no column 'question' \(did you mean 'qestion'\?\)"),
        ("in.csv", "id;vendor\n1;Acme\n", "it has: id, vendor"),
        ("in.csv", "question,Question\na,b\n", "two columns named 'question'"),
        ("in.csv", 'id,question\n1,"Why?\n2,How?\n', "in.csv:2: a quotation mark"),
        ("in.csv", "", "holds no rows"),
        ("in.csv", "question\n" + "a" * 1_000_001, "in.csv:2: the line is longer"),
        ("in.csv", "question" + ",x" * 1000, "more than 1,000 columns"),
        ("in.csv", b"PK\x03\x04\x00\x00", "not text"),
        ("in.jsonl", '[\n{\n"question": "Why?"\n}\n]', "not JSON Lines"),
        ("in.jsonl", '{"query": "Why?"}', "no column 'question'"),
        ("in.xlsx", "id,question\n", "cannot be read as XLSX"),
        ("in.xls", "", "Save it as one of those"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_wrong_with_a_whole_file_is_named(saved, name, content, cause):
    with pytest.raises(BadInput, match=cause):
        records(saved(content, name))


@settings(max_examples=150)
@given(st.lists(st.sampled_from(["question", "id", "sep=", *',;\t"\r\n {}[]:é'])), st.sampled_from([".csv", ".jsonl"]))
def test_any_text_is_read_or_refused(tmp_path_factory, pieces, suffix):
    path = tmp_path_factory.getbasetemp() / f"any{suffix}"
    path.write_bytes("".join(pieces).encode())
    try:
        assert all(row.cells or row.problem or suffix == ".jsonl" for row in records(path))
    except BadInput as error:
        assert path.name in str(error)


def test_a_workbook_gives_what_its_cells_show(book):
    def formats(sheet):
        sheet["A4"].number_format, sheet["D4"].number_format = "000", "0%"

    rows = (["Vendors"], [], ["ID", "Question", "Due", "Share"], [7, "Why?", datetime.date(2026, 3, 1), 0.25])
    assert texts(book(*rows, change=formats)) == [
        {"id": "007", "question": "Why?", "due": "2026-03-01", "share": "25%"}
    ]


def test_the_sheet_with_the_columns_is_read_unless_another_is_named(book):
    def more(cover):
        for title in ("Q1", "Q2"):
            sheet = cover.parent.create_sheet(title)
            sheet.append(["question"])
            sheet.append([f"{title}?"])

    path = book(["Read me first"], change=more)
    assert (texts(path), texts(path, sheet="q2")) == ([{"question": "Q1?"}], [{"question": "Q2?"}])
    with pytest.raises(BadInput, match="it has: Sheet, Q1, Q2"):
        texts(path, sheet="Q3")


@pytest.mark.parametrize(
    ("part", "piece", "times", "cause"),
    [
        ("worksheets/sheet2", b" ", 70_000_000, "too large once unpacked"),
        ("worksheets/sheet2", b" ", 21_000_000, "has a row"),
        ("worksheets/sheet2", b"<c/>", 600_000, "has a row"),
        ("sharedStrings2", b"<si/>", 8_100_000, "a table of texts"),
        ("more/styles", b"<xf/>", 600_000, "a list of formats"),
    ],
)
def test_a_workbook_that_unpacks_past_a_limit_is_refused_unread(book, part, piece, times, cause):
    with zipfile.ZipFile(path := book(["question"]), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"xl/{part}.xml", piece * times)
        archive.writestr("xl/media/logo.png", bytes(400_000), zipfile.ZIP_STORED)
    with pytest.raises(BadInput, match=cause):
        records(path)


def test_a_format_in_a_sheets_last_column_is_passed_over_and_a_value_there_is_refused(book):
    rows = (["question"], ["Why?"])
    coloured = book(*rows, change=lambda sheet: setattr(sheet["XFD2"], "number_format", "0%"))
    assert texts(coloured) == [{"question": "Why?"}]
    with pytest.raises(BadInput, match="more than 1,000 columns"):
        texts(book(*rows, change=lambda sheet: sheet.cell(2, 16_384, "note")))


HOSTILE = [
    "=SUM(A1:A9)",
    "+cmd|' /C calc'!A0",
    "-2+3",
    "@SUM(1)",
    " =1",
    "#N/A",
    "007",
    "a\x1b[31mb\x00",
    "😀" * 20_000,
]


def test_text_stays_text_in_a_csv(tmp_path):
    delimited.write(path := tmp_path / "out.csv", [[*HOSTILE, "-40", "+49 30 123"]], ",")
    assert path.read_bytes().startswith(codecs.BOM_UTF8)
    (cells,) = csv.reader(path.read_text(encoding="utf-8-sig").splitlines())
    assert cells[:8] == [*(f"'{cell}" for cell in HOSTILE[:5]), "#N/A", "007", "ab"]
    assert cells[8:] == ["😀" * (MAX_CELL // 2) + "…", "-40", "+49 30 123"]


def test_text_stays_text_in_a_workbook_and_numbers_keep_their_formats(tmp_path):
    due = datetime.datetime.fromisoformat("2026-03-01")
    workbook.write(path := tmp_path / "out.xlsx", [HOSTILE, [Formatted(7, "000"), Formatted(due, "d.m.yyyy"), 10**18]])
    hostile, (number, date, large, *_) = load_workbook(path).active.rows
    assert {cell.data_type for cell in hostile} == {"s"}
    assert [cell.value for cell in hostile] == [*HOSTILE[:7], "a[31mb", "😀" * (MAX_CELL // 2) + "…"]
    assert (number.value, number.number_format, date.value, date.number_format) == (7, "000", due, "d.m.yyyy")
    assert large.value == str(10**18)
