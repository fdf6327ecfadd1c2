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
