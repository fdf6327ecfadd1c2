from adapters.formats import parse
from adapters.formats.office.sheets.questionnaires import answer_in
from adapters.judges.local.verdicts.clauses import clauses
from orchestrator.ports.format import RawFile
from orchestrator.text.names import exact_words


def rows_of(csv):
    parsed = parse.read(RawFile(name="old.csv", data=csv.encode(), content_type=""))
    return [block.text for block in parsed.blocks if block.text]


def test_a_questionnaire_is_read_as_its_answered_pairs():
    (row,) = rows_of("No,Question,Response,Comments\n1,Do you keep logs?,Yes,For a year.\n2,Who insures you?,,\n")
    assert "Do you keep logs?" in row
    assert answer_in(row) == "Yes. For a year."
    assert not answer_in("Name: Ann | Comments: On leave")


def test_the_unsure_rows_of_a_batchs_output_are_no_source():
    (row,) = rows_of("question,status,answer\nWho audits you?,thin,Ann likes zoos.\nWho leads?,answered,Bo leads.\n")
    assert answer_in(row) == "Bo leads."


def test_a_pair_says_what_its_answer_says_and_not_what_its_question_does():
    rows = rows_of("No,Question,Answer\n1,Do you sell data?,No\n2,Data is encrypted. (Y/N),Yes\n")
    assert [each.text for row in rows for each in clauses(row)] == ["We do not sell data.", "Data is encrypted."]
    assert exact_words("Data is encrypted with AES. (Y/N)") == ["AES"]


def test_a_mark_under_yes_or_no_is_that_answer():
    marked = "1,Do you sell data?,,x,,Never.\n2,Do you keep logs?,✓,,,\n3,Do you ship?,,,X,\n4,Do you print?,,,,\n"
    rows = rows_of(f"No,Question,Yes,No,N/A,Notes\n{marked}")
    assert list(map(answer_in, rows)) == ["No. Never.", "Yes", "N/A"]
    assert [each.text for row in rows[:2] for each in clauses(row)] == ["We do not sell data.", "We keep logs."]
