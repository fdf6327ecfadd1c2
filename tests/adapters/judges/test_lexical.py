import pytest

from tests.support.library import ask, corpus, manual


def test_a_passage_with_the_terms_of_the_question_is_enough(tmp_path):
    result = ask("How many days are old backups kept?", manual(tmp_path), "lexical")
    assert (result.status, result.rounds, result.short_answer) == ("answered", 1, None)
    assert "14 days" in result.claims[0].text


def test_a_passage_with_few_of_them_is_not_and_the_missing_name_is_told(tmp_path):
    result = ask("Are old backups kept in Glacier with KMS?", manual(tmp_path), "lexical")
    assert result.status == "thin"
    assert "Nothing that was read mentions Glacier, KMS." in result.gaps


def test_most_of_the_terms_are_not_enough_without_the_name_that_was_asked_about(tmp_path):
    assert (
        ask("How many days are old backups kept by default in Glacier?", manual(tmp_path), "lexical").status == "thin"
    )


def test_an_identifier_in_a_heading_finds_its_section(tmp_path):
    result = ask("What is KILN_FULL?", manual(tmp_path), "lexical")
    assert "no room left" in result.claims[0].text


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("灯塔是哪一年建成的？", "灯塔是一八七四年建成的。"),
        ("¿Cuándo se construyó el faro?", "El faro se construyó en 1874."),
    ],
)
def test_any_language_is_answered(tmp_path, question, text):
    result = ask(question, corpus(tmp_path, {"a": "港口很古老。El puerto es antiguo.", "b": text}), "lexical")
    assert result.claims[0].text == text


def test_a_subject_that_stands_only_in_the_files_name_is_answered_from_that_file(tmp_path):
    (docs := tmp_path / "plans").mkdir()
    for name, day in [("brackwell", "3 March"), ("quillon", "17 September"), ("tavistone", "5 November")]:
        (docs / f"{name}.md").write_text(f"# Migration plan\n\nThe cutover is on {day}.")
    result = ask("When is the Quillon cutover?", docs, "lexical")
    assert (result.status, result.claims[0].text) == ("answered", "The cutover is on 17 September.")


def test_a_word_that_was_read_inside_a_compound_is_not_told_as_missing(tmp_path):
    docs = corpus(tmp_path, {"a": "Die Fahrradversicherung übernimmt der Arbeitgeber.", "b": "Die Kantine ist zu."})
    result = ask("Wer zahlt die Versicherung?", docs, "lexical")
    assert "Arbeitgeber" in result.claims[0].text
    assert not any("Versicherung" in gap for gap in result.gaps)
