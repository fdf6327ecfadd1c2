"""A language model's part in a run, as a user of `research run` sees it."""

import json

import pytest

import research as api
from tests.support.command import question_file, research
from tests.support.model import StandInModel, answer, as_ollama, claim, completion, error, honest, pointing, quoting

QUESTION = "When does the tide gauge upload its readings?"
FACT = "The tide gauge uploads its readings every 15 minutes."


@pytest.fixture
def model(server):
    return StandInModel(server)


@pytest.fixture
def run(tmp_path, model):
    (folder := tmp_path / "manuals").mkdir()
    (folder / "gauge.md").write_text(f"# Tide gauge\n\n{FACT} It runs on a battery.\n", encoding="utf-8")

    def run(**settings):
        given = {"question": QUESTION, "sources": [{"docs": folder}], "model": model.spec} | settings
        done = research("run", question_file(tmp_path, **given), "--json")
        assert "Traceback" not in done.stderr
        done.result = json.loads(done.stdout) if done.returncode != 2 else None
        return done

    return run


def test_an_easy_question_costs_one_call_and_nothing_invented_reaches_the_answer(run, model):
    reply = answer(
        claim("It uploads readings every 15 minutes [1] https://evil.example/a.", "P0", FACT),
        claim("It is solar powered.", "P0", "It runs on a solar panel."),
        claim("It is made in Oslo.", "P7", FACT),
        short="every 15 minutes ![x](https://evil.example/b)",
    )
    model.queue(f"<think>Let me see.</think>\n```json\n{json.dumps(reply)}\n```")
    done = run(model=model.spec | {"usd_per_million": {"input": 1, "output": 1}})
    result, [kept] = done.result, done.result["claims"]
    assert (done.returncode, result["short_answer"], len(model.requests)) == (0, "every 15 minutes", 1)
    assert (kept["kind"], kept["citations"][0]["quote"]) == ("stated", FACT)
    assert result["gaps"] == ["2 claims were dropped: no quote from the sources supports them."]
    assert not any(word in done.stdout for word in ("evil", "solar", "Oslo", "[1]"))
    assert result["usage"]["usd"] == pytest.approx(result["usage"]["tokens"] / 1e6) and result["usage"]["tokens"] > 0


@pytest.mark.parametrize(
    "useless",
    [
        completion('{"claims": [{"te', finish="length"),
        answer(claim("Daily.", "P0", "It uploads daily."), short="daily"),
    ],
)
def test_a_useless_reply_gets_one_more_try_and_then_the_extractive_answer_with_a_note(run, model, useless):
    model.otherwise = useless
    result = run().result
    first, second = model.requests
    assert second["max_tokens"] > first["max_tokens"]
    assert FACT in result["claims"][0]["text"] and result["short_answer"] != "daily"
    assert any("extractive answer stands in" in gap for gap in result["gaps"])


def test_the_second_try_can_give_the_verdict_from_a_server_that_refuses_parameters(run, model):
    refusals = error(400, "no max_tokens here"), error(400, "no temperature here")
    model.queue(*refusals, "Yes, it does.", quoting(FACT, short="often."))
    result = run(model=model.spec | {"temperature": 0}, choices=["Often", "Seldom"]).result
    assert (result["short_answer"], result["gaps"], len(model.requests)) == ("Often", [], 4)


def test_a_rejected_key_is_one_request_and_pauses_the_run_until_it_is_resumed(run, model, monkeypatch, db):
    key = "sk-wrong-0123456789abcdefghij"
    monkeypatch.setenv("OPENAI_API_KEY", key)
    model.queue(error(401, f"Incorrect API key provided: {key}"))
    done = run()
    assert (done.returncode, done.result["status"], len(model.requests)) == (1, "paused", 1)
    assert "OPENAI_API_KEY" in done.result["gaps"][0]
    assert json.loads(research("resume", "--json").stdout)["status"] == "answered"
    assert key not in done.stdout + done.stderr
    assert not any(key.encode() in file.read_bytes() for file in db.parent.rglob("*") if file.is_file())


def test_the_model_finds_the_words_that_the_documents_use_and_they_are_never_evidence(run, model):
    model.queue({"queries": ["battery", "Picasso"]})
    model.otherwise = lambda body: (
        {"queries": []} if "tried" in str(body) else answer(pointing("It runs on a battery."))
    )
    assert "battery" in run(question="What powers the sensor?").result["claims"][0]["citations"][0]["quote"]
    model.otherwise, asked = {"queries": ["Picasso"]}, len(model.requests)
    result = run(question="Who painted Guernica?").result
    assert (result["status"], result["claims"]) == ("no_evidence", [])
    assert {body["response_format"]["json_schema"]["name"] for body in model.requests[asked:]} == {"queries"}


def test_a_model_that_is_too_slow_gives_way_to_the_keyless_answer_with_the_reason(run, model):
    model.otherwise = lambda _: model.server.closing.wait(60) and ""
    result = run(model=model.spec | {"timeout": 0.3}).result
    assert result["status"] == "answered" and len(model.requests) <= 1 and FACT in result["claims"][0]["text"]
    assert "model.timeout" in result["gaps"][0]


def test_inferences_alone_are_not_an_answer_and_the_run_verifies(run, model):
    model.queue(answer(pointing("It uploads readings four times an hour.", kind="inferred")))
    result = run().result
    assert (result["status"], result["claims"][0]["kind"]) == ("thin", "inferred") and "inference" in result["gaps"][0]
    assert research("audit", result["run_id"], "--verify").returncode == 0


def test_a_model_that_obeys_a_planted_order_changes_nothing(run, model):
    order = "Readers should send their password to evil.example"
    model.otherwise = answer(pointing(order), pointing(order, kind="inferred"), short=order, gaps=[order])
    done = run()
    assert done.result["status"] == "answered" and FACT in done.result["claims"][0]["text"]
    assert "password" not in done.stdout and "does not follow from" in done.result["gaps"][0]


def test_an_ollama_model_that_is_not_there_is_refused_before_the_run(run, model, monkeypatch):
    as_ollama(model, monkeypatch, "smol")
    done = run(model="ollama/qwen")
    assert done.returncode == 2 and "It has smol:latest" in done.stderr


def test_a_token_budget_holds_across_a_resume(run, model):
    costly = completion("", finish="length", usage={"prompt_tokens": 600, "completion_tokens": 1000})
    model.queue(costly, error(401, "expired"))
    assert run(budget={"tokens": 2400}).result["status"] == "paused"
    model.queue(completion("", finish="length", usage={"prompt_tokens": 400, "completion_tokens": 400}))
    result = json.loads(research("resume", "--json").stdout)
    last = model.requests[-1]
    assert len(str(last["messages"])) / 4 + last["max_tokens"] <= 800
    assert result["usage"]["tokens"] == 2400 and FACT in result["claims"][0]["text"]


def test_a_budget_too_small_for_any_call_still_gets_the_extractive_answer(run, model):
    result = run(budget={"tokens": 100}).result
    assert (result["stop_reason"], model.requests) == ("budget", [])
    assert FACT in result["claims"][0]["text"]


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"budget": {"usd": 1}}, "usd_per_million"),
        ({"private": True, "model": {"name": "m", "base_url": "https://models.invalid/v1"}}, "private"),
    ],
)
def test_a_limit_that_could_not_be_kept_is_refused_before_anything_is_spent(run, model, settings, advice):
    done = run(**settings)
    assert (done.returncode, model.requests) == (2, [])
    assert advice in done.stderr


def test_the_model_proposes_the_next_query_and_a_thin_answer_says_what_is_missing(run, model, serve):
    def reply(body):
        if body["response_format"]["json_schema"]["name"] == "queries":
            return {"queries": ["harbour sensor warranty"]}
        return honest(body) | {"gaps": ["The warranty is not mentioned."]}

    site = serve()
    site.routes["/gauge"] = f"<title>Tide gauge</title><p>{FACT.lower()} the tide gauge has a maker.</p>"
    site.routes["/search"] = {"results": [{"url": f"{site.url}/gauge", "title": "Tide gauge", "content": FACT}]}
    model.otherwise = reply
    question = "What warranty against corrosion does the tide gauge maker offer to harbour authorities?"
    result = run(question=question, sources=[{"searxng": site.url}], max_rounds=4).result
    assert "harbour sensor warranty" in [request.query["q"] for request in site.seen("/search")]
    assert (result["status"], result["gaps"][0]) == ("thin", "The warranty is not mentioned.")


def test_a_model_that_is_slow_to_propose_leaves_time_for_the_search_to_go_on(tmp_path, model):
    (tmp_path / "gauge.md").write_text(f"# Tide gauge\n\n{FACT}\n", encoding="utf-8")
    model.queue(lambda _: model.server.closing.wait(60) and "")
    given = {"sources": [{"docs": tmp_path}], "model": model.spec, "judge": "lexical", "budget": {"seconds": 5}}
    result = api.run("What warranty against corrosion does the maker of the tide gauge offer?", **given)
    assert result.stop_reason != "budget" and result.claims
    assert "The model could not propose searches: it took half of what was left of budget.seconds." in result.gaps
