import pytest

from adapters.judges.local.questions import asking_part, gist, is_closed, misfits, rest_of
from tests.support import checkpoints
from tests.support.library import ask, corpus, manual


@pytest.fixture(scope="module")
def models():
    return checkpoints.real_models()


@pytest.mark.usefixtures("models")
class TestWithTheModels:
    def test_an_easy_question_takes_one_round_and_gets_a_short_answer(self, tmp_path):
        result = ask("How tall is Tern Point Light?", corpus(tmp_path), "local")
        assert (result.status, result.rounds) == ("answered", 1)
        assert result.short_answer.startswith("31 metres")
        assert result.sources[0].id == "Tern Point Light"

    def test_the_page_that_another_names_is_found_and_both_are_quoted(self, tmp_path):
        result = ask("Where was the designer of Gull Rock Light born?", corpus(tmp_path), "local")
        assert result.short_answer == "Port Ellis"
        assert {source.id for source in result.sources[:2]} == {"Gull Rock Light", "Ada Brook"}

    def test_a_question_in_other_words_finds_its_place_in_a_manual(self, tmp_path):
        result = ask("how long do backups stick around if I change nothing", manual(tmp_path), "local")
        assert "14 days" in result.claims[0].text
        assert result.claims[0].citations[0].where.endswith("Schedule")

    def test_what_the_documents_do_not_say_is_not_answered(self, tmp_path):
        result = ask("How do I send backups to Glacier with KMS encryption?", manual(tmp_path), "local")
        assert result.status != "answered"
        assert result.short_answer is None

    def test_a_question_that_wants_yes_or_no_gets_quotes_alone(self, tmp_path):
        result = ask("Was Ada Brook born in Port Ellis?", corpus(tmp_path), "local")
        assert result.short_answer is None
        assert "Port Ellis" in result.claims[0].text

    @pytest.mark.parametrize(
        "question",
        ["Which is taller, Gull Rock Light or Tern Point Light?", "Who was born first, Ada Brook or Nell Quill?"],
    )
    def test_a_comparison_that_the_evidence_does_not_settle_is_not_guessed(self, tmp_path, question):
        assert ask(question, corpus(tmp_path), "local").short_answer is None

    def test_another_language_is_judged_as_the_lexical_judge_would(self, tmp_path):
        docs = corpus(tmp_path, {"Turm": "Der Turm wurde im Jahr 1874 gebaut.", "Hafen": "Der Hafen ist sehr alt."})
        local, lexical = (ask("Wann wurde der Turm gebaut?", docs, judge) for judge in ("local", "lexical"))
        assert local.claims == lexical.claims
        assert "1874" in local.claims[0].text


def test_a_long_story_is_cut_to_the_sentence_that_asks():
    story = "We moved the whole shop to a new server last week and nothing has been quite right since. " * 3
    assert gist(f"{story}How long are old backups kept by default? Thanks.") == (
        "How long are old backups kept by default?"
    )


def test_the_asking_part_leaves_out_what_leads_up_to_it():
    assert asking_part("Uploads keep failing, what is the largest size allowed?") == "what is the largest size allowed?"


@pytest.mark.parametrize(
    ("question", "closed"), [("Is it safe?", True), ("Is it red or blue?", False), ("Do you know who won?", False)]
)
def test_only_a_question_with_no_other_answer_wants_yes_or_no(question, closed):
    assert is_closed(question) is closed


def test_an_answer_of_the_wrong_kind_is_known():
    assert misfits("How many harbours has Tarn?", "a mild climate")
    assert not misfits("How many harbours has Tarn?", "three")


def test_what_a_page_settled_is_replaced_by_its_name():
    rest = rest_of("When did the maker of Widget close?", "Widget", "Widget is a toy. Its maker was Acme.", "Acme")
    assert rest == "When did Acme close?"
