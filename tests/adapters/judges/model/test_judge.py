"""`judge: model`, in whole runs."""

import json

import pytest

import research
from orchestrator.errors import BadInput
from tests.support import command
from tests.support.checkpoints import real_models
from tests.support.model import StandInModel, error, honest, task_of

FACT = "The Brennick gauge uploads its readings every 15 minutes."
QUESTION = "How often does the Brennick gauge upload its readings?"


def judging(body):
    passages = task_of(body)["passages"]
    holding = [name for name, text in passages.items() if FACT in text]
    match body["response_format"]["json_schema"]["name"]:
        case "ranking":
            return {"relevant": holding}
        case "verdict":
            return {"answering": holding, "enough": True, "next_query": None}
    return honest(body)


@pytest.fixture
def model(server):
    made = StandInModel(server)
    made.otherwise = judging
    return made


@pytest.fixture
def run(tmp_path, model, monkeypatch):
    (folder := tmp_path / "manuals").mkdir()
    (folder / "gauge.md").write_text(f"# Gauge\n\n{FACT} Ask ops@example.org.\n", encoding="utf-8")
    (folder / "buoy.md").write_text("# Buoy\n\nThe buoy uploads its readings daily.\n", encoding="utf-8")
    given = {"sources": [{"docs": folder}], "model": model.spec, "judge": "model", "embedder": "none"}

    def run(question=QUESTION, *, keyless="lexical", **settings):
        if keyless == "lexical":
            monkeypatch.setenv("RESEARCH_MODELS", str(tmp_path / "no models"))
        return research.run(question, **given | {"private": True} | settings)

    return run


def test_it_ranks_and_decides_on_masked_text(run, model):
    result = run()
    assert (result.status, result.judge, result.screening, result.gaps) == ("answered", "model", "local-only", [])
    assert [source.id for source in result.sources] == ["gauge.md"]
    ranking, verdict, _ = model.tasks
    assert "[email]" in json.dumps(verdict) and "ops@" not in json.dumps([ranking, verdict])


def test_its_word_is_not_enough_for_passages_on_something_else(run):
    assert run("How often does the Selby gauge upload its readings?", max_rounds=1).status == "thin"


@pytest.mark.parametrize("reply", [error(400, "no such thing"), {"claims": []}])
def test_the_keyless_judge_stands_in_when_it_fails(run, model, reply):
    model.queue(reply)
    result = run()
    assert (result.status, result.judge, len(model.requests)) == ("answered", "lexical", 2)
    assert "The lexical judge decided" in result.gaps[0]


def test_the_local_judge_stands_in_where_it_can_be_had_and_the_run_verifies(run, model):
    real_models()
    model.queue({"claims": []})
    result = run(keyless="local")
    assert result.judge == "local" and any("The local judge decided" in gap for gap in result.gaps)
    assert command.research("audit", result.run_id, "--verify").returncode == 0


def test_it_needs_a_model(run):
    with pytest.raises(BadInput, match="The judge 'model' needs a 'model'"):
        run(model=None)
