import asyncio

import pytest

import research
from adapters.judges.local.judge import LocalJudge
from adapters.judges.local.questions import gist, misfits, wants_a_fact
from adapters.models import store
from orchestrator.errors import ServiceError
from orchestrator.model.settings import Settings
from tests.support import checkpoints
from tests.support.library import ask, corpus, manual
from tests.support.model import StandInModel, answer, pointing

PRICES = {"Acme": 12, "Globex": 19, "Initech": 31}


@pytest.fixture(scope="module")
def models():
    return checkpoints.real_models()


def folder(root, files):
    (docs := root / "docs").mkdir()
    for name, text in files.items():
        (docs / name).write_text(text, encoding="utf-8")
    return docs


@pytest.mark.usefixtures("models")
class TestWithTheModels:
    def test_an_easy_question_takes_one_round_and_gets_one_quote_and_a_short_answer(self, tmp_path):
        result = ask("How tall is Tern Point Light?", corpus(tmp_path), "local")
        assert (result.status, result.rounds, len(result.claims)) == ("answered", 1, 1)
        assert result.short_answer.startswith("31 metres")
        assert result.sources[0].id == "Tern Point Light"
        assert 0.8 < result.confidence <= 1

    def test_the_page_that_another_names_is_found_and_both_are_quoted(self, tmp_path):
        result = ask("Where was the designer of Gull Rock Light born?", corpus(tmp_path), "local")
        assert {source.id for source in result.sources if source.cited} >= {"Gull Rock Light", "Ada Brook"}
        assert result.short_answer in (None, "Port Ellis")

    def test_a_question_in_other_words_finds_its_place_in_a_manual(self, tmp_path):
        result = ask("how long do backups stick around if I change nothing", manual(tmp_path), "local")
        assert "14 days" in result.claims[0].text
        assert result.claims[0].citations[0].where.endswith("Schedule")

    @pytest.mark.parametrize("question", ["How do I send backups to Glacier?", "how do I encrypt a backup"])
    def test_what_the_documents_do_not_say_is_not_answered(self, tmp_path, question):
        result = ask(question, manual(tmp_path), "local")
        assert (result.status, result.short_answer) == ("thin", None)
        assert result.confidence < 0.6

    def test_a_comparison_names_no_winner(self, tmp_path):
        assert ask("Who was born first, Ada Brook or Hugo Vance?", corpus(tmp_path), "local").short_answer is None

    @pytest.mark.parametrize(
        "sentence", ["The monthly price of the {} team plan", "The monthly price of the team plan"]
    )
    def test_one_vendor_is_never_answered_with_the_price_of_another(self, tmp_path, sentence):
        files = {f"{n}.md": f"# {v}\n\n{sentence.format(v)} is {p} dollars." for n, (v, p) in enumerate(PRICES.items())}
        docs = folder(tmp_path, files)
        result = ask("What is the monthly price of the Globex team plan?", docs, "local")
        assert (result.status, ["19" in claim.text for claim in result.claims]) == ("answered", [True])
        result = ask("What is the monthly price of the Umbrella team plan?", docs, "local")
        assert (result.status, result.short_answer) == ("thin", None)
        assert any("Umbrella" in gap for gap in result.gaps)

    def test_words_that_are_struck_out_give_no_short_answer_and_no_yes(self, tmp_path):
        docs = folder(tmp_path, {"a.html": "<p>The plan costs <s>50 euros</s> 40 euros. Parking costs <s>7 euros</s>."})
        assert ask("What does parking cost?", docs, "local").short_answer is None
        assert ask("Does the plan cost 50 euros?", docs, "local").short_answer != "yes"

    def test_a_release_note_does_not_outrank_the_reference(self, tmp_path):
        files = {
            "a.md": "# Release notes\n\n## Version 1.2\n\nThe maximum number of open stores is 100 by default.",
            "b.md": "# Limits\n\n## Open stores\n\nBy default, the maximum number of open stores is 4000.",
        }
        result = ask("What is the maximum number of open stores?", folder(tmp_path, files), "local")
        assert "4000" in result.claims[0].text

    def test_the_short_answer_of_a_table_is_the_cell_that_was_asked_for(self, tmp_path):
        rows = "Name,Department,Office\nDana Ortiz,IT,Leeds\nEli Park,Sales,Oslo\nFay Moss,Legal,Rome\n"
        result = ask("Which office does Eli Park work in?", folder(tmp_path, {"staff.csv": rows}), "local")
        assert "Oslo" in result.claims[0].text
        assert result.short_answer == ("Oslo" if result.status == "answered" else None)

    def test_the_cell_of_another_row_is_no_short_answer(self, tmp_path):
        rows = "Plan,Region,Price\nBasic,Europe,10\nPro,Asia,20\nTeam,Africa,30\n"
        result = ask("What is the price of Pro in Europe?", folder(tmp_path, {"prices.csv": rows}), "local")
        assert result.short_answer is None

    def test_another_language_is_judged_by_the_lexical_judge_and_the_result_says_so(self, tmp_path):
        docs = corpus(tmp_path, {"Turm": "Der Turm wurde im Jahr 1874 gebaut.", "Hafen": "Der Hafen ist sehr alt."})
        result = research.run("Wann wurde der Turm gebaut?", sources=[{"docs": docs}], judge="local")
        assert (result.judge, result.confidence) == ("lexical", None)
        assert "1874" in result.claims[0].text

    @pytest.mark.parametrize(
        ("question", "choices", "verdict", "words"),
        [
            ("Must the server be stopped before restoring?", [], "yes", "must be stopped"),
            ("Is an upload larger than 250 MB accepted?", ["Yes", "No"], "No", "refused"),
            ("Are backups encrypted?", [], None, ""),
        ],
    )
    def test_a_verdict_comes_with_its_sentence_and_silence_is_no_no(self, tmp_path, question, choices, verdict, words):
        checkpoints.real(store.ENTAILER)
        result = ask(question, manual(tmp_path), "local", choices=choices)
        assert (result.short_answer, result.status == "answered") == (verdict, bool(verdict))
        assert words in result.claims[0].text

    def test_a_true_remark_by_a_model_is_no_verdict(self, tmp_path, serve, monkeypatch):
        checkpoints.real(store.ENTAILER)
        monkeypatch.setattr("adapters.judges.local.judge.sufficiency", lambda chance: 1.0)
        docs, model = folder(tmp_path, {"a.txt": "Backups are written each night."}), StandInModel(serve())
        model.queue(answer(pointing("Backups are written each night.")))
        result = ask("Are backups encrypted?", docs, "local", model=model.spec)
        assert (result.status, result.short_answer) == ("thin", None)


@pytest.mark.parametrize(
    ("given", "downloads"),
    [
        ({}, []),
        ({"model": "small"}, [True]),
        ({"writer": "a-plug-in"}, [True]),
        ({"model": "small", "writer": "extractive"}, []),
        ({"model": "small", "private": True}, [False]),
    ],
)
def test_the_entailment_model_is_fetched_once_for_a_writer_with_words_of_its_own(monkeypatch, given, downloads):
    asked = []

    def get(checkpoint, progress, *, download):
        asked.append((checkpoint, download))
        raise ServiceError("there is no network")

    monkeypatch.setattr(store.Checkpoint, "get", get)
    judge, settings = LocalJudge(None), Settings(question="How tall is the light?", **given)
    assert [asyncio.run(judge.load(settings)) for _ in "12"] == [(), ()]
    assert asked == [(store.ENTAILER, download) for download in downloads]


def test_a_long_story_is_cut_to_the_sentence_that_asks():
    story = "We moved the whole shop to a new server last week and nothing has been quite right since. " * 3
    assert gist(f"{story}How long are old backups kept by default? Thanks.") == (
        "How long are old backups kept by default?"
    )


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("How long are backups kept?", True),
        ("Who keeps the light?", True),
        ("How do I restore one?", False),
        ("What are the levels?", False),
        ("Which ports are open?", False),
        ("Is it safe?", False),
    ],
)
def test_only_a_question_about_one_fact_may_get_a_few_words(question, fact):
    assert wants_a_fact(question) is fact


def test_an_answer_of_the_wrong_kind_is_known():
    assert misfits("How many harbours has Tarn?", "a mild climate")
    assert not misfits("How many harbours has Tarn?", "three")
