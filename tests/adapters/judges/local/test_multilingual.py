"""The judge's own logic, with the English ranker in place of the large one. tests/live has that."""

import pytest

import research
from adapters.judges.local import LocalJudge
from adapters.judges.local.multilingual import MultilingualJudge
from adapters.models import store
from tests.support import checkpoints

HOLIDAY = "Every employee gets 28 days of paid holiday a year."


@pytest.fixture
def ask(tmp_path, monkeypatch):
    judge = MultilingualJudge(checkpoints.real(store.RANKER))
    checkpoints.real(store.EMBEDDER)

    async def opened(*_):
        return judge

    monkeypatch.setattr(LocalJudge, "open", opened)
    (folder := tmp_path / "docs").mkdir()
    (folder / "leave.md").write_text(f"# Leave\n\nForms are at the front desk. {HOLIDAY}")
    (folder / "travel.md").write_text("# Travel\n\nEmployees book trains five days ahead, all year.")
    return lambda question: research.run(question, sources=[{"docs": str(folder)}], judge="local")


def test_it_quotes_the_sentence_that_the_ranker_likes_best(ask):
    result = ask("How many vacation days do employees get a year?")
    assert (result.status, result.short_answer) == ("answered", None)
    assert [claim.text for claim in result.claims] == [HOLIDAY]


def test_a_passage_on_the_topic_is_not_enough(ask):
    assert ask("Who pays for an employee's hotel?").status != "answered"
