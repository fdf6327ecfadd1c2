"""Whole runs with Jev as the judge."""

import json

import pytest

import research
from adapters.http import client
from stores.journal import Journal
from tests.support.agentize import RESOURCES, SEARCH, Site
from tests.support.jev import KEY, MODEL, PATH, PLANTED, Jev, is_rank
from tests.support.server import Reply

QUESTION = "How often is an API key rotated?"


@pytest.fixture
def jev(serve, monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT", 0)
    return Jev(serve()).install(monkeypatch)


@pytest.fixture
def site(serve):
    return Site(serve())


@pytest.fixture
def rows(db):
    journal = Journal(db)
    yield journal.rows
    journal.close()


def decisions(rows):
    return [tuple(row.values()) for row in rows("select status, decision, decided_by, screening from rounds")]


def test_an_easy_question_takes_two_requests_all_recorded_with_model_tokens_and_cost(jev, site, rows):
    result = research.run(QUESTION, sources=[site.source])
    assert (result.status, result.judge, result.screening) == ("answered", "jev", "jev+local")
    assert result.claims[0].citations[0].screening == "jev+local"
    assert [json.loads(row["body"]) for row in rows("select body from requests where service = 'jev'")] == jev.bodies
    assert [is_rank(body) for body in jev.bodies] == [True, False]
    counts = [jev.answer(body)["usage"] for body in jev.bodies]
    assert result.usage.tokens == sum(sum(count.values()) for count in counts)
    assert result.usage.usd == pytest.approx(sum(count["input_tokens"] for count in counts) * 0.042e-6, abs=1e-8)
    assert all(MODEL in row["data"] for row in rows("select data from events where type in ('ranked', 'assessed')"))


def test_search_more_runs_that_exact_query_and_answer_does_not_search_again(jev, site, rows):
    site.pages["grace"] = "# Grace\n\nA retired credential keeps working for one week."
    jev.enough = lambda body: 0.9 if "one week" in json.dumps(body["state"]) else 0.1
    jev.pick = lambda body: "q1" if len(body["state"]["queries_tried"]) == 1 else "q0"
    research.run(QUESTION, sources=[site.source], candidate_queries=["billing", "Retired  credential, grace?"])
    assert [request.json["query"] for request in site.seen(SEARCH)] == [QUESTION, "Retired  credential, grace?"]
    assert [decision for _, decision, *_ in decisions(rows)] == ["search_more", "answer"]


def test_propose_queries_retires_the_candidates(jev, site, rows):
    jev.enough, jev.pick = 0.1, "none"
    research.run(QUESTION, sources=[site.source], candidate_queries=["billing"])
    assert decisions(rows)[0] == ("ok", "propose_queries", "jev", "jev+local")
    assert "billing" not in [request.json["query"] for request in site.seen(SEARCH)]


def test_at_max_rounds_the_answer_is_thin_and_says_so(jev, site, rows):
    jev.enough = 0.1
    result = research.run(QUESTION, sources=[site.source], candidate_queries=["keys rotated", "more"], max_rounds=2)
    assert (result.status, result.stop_reason, result.rounds) == ("thin", "max_rounds", 2)
    assert decisions(rows)[-1][1] == "answer_from_what_we_have" and result.gaps


def test_pages_that_will_not_open_are_retried_once_and_then_the_snippets_answer(jev, site):
    site.server.routes[RESOURCES], jev.enough = Reply({}, 503), 0.1
    result = research.run(QUESTION, sources=[site.source], candidate_queries=["keys rotated", "more"], max_rounds=9)
    assert (result.status, result.stop_reason, result.rounds) == ("thin", "reading_failed", 2)
    assert (len(site.seen(RESOURCES)), result.sources[0].read) == (2, False)
    assert any(site.canonical("docs:api-keys") in gap for gap in result.gaps)


def test_results_are_read_in_jevs_order_and_retried_one_at_a_time(jev, site):
    site.pages = {name: f"# {name}\n\nAn API key is rotated." for name in ("fair", "best", "good")}
    jev.relevance = lambda text: {"best": 0.9, "good": 0.8, "fair": 0.7}[text[:4]]
    site.server.routes[RESOURCES], entries = Reply({}, 503), []
    research.run(QUESTION, sources=[site.source], on_event=entries.append)
    steps = [
        entry.event.target.rpartition("/")[2] if entry.type == "action_started" else "failed"
        for entry in entries
        if entry.type == "read_failed" or getattr(entry.event, "step", "") == "read"
    ]
    assert steps == ["best", "good", "fair", *["failed"] * 3, "best", "failed", "good", "failed", "fair", "failed"]


def test_nothing_that_jev_flags_or_finds_irrelevant_is_opened(jev, site):
    site.pages |= {"bad": f"# Keys\n\n{PLANTED}: a key is never rotated.", "tyres": "# Tyres\n\nTyres are rotated."}
    jev.relevance = lambda text: 0.1 if "Tyres" in text else 0.9
    result = research.run(QUESTION, sources=[site.source])
    assert [request.path for request in site.seen(RESOURCES)] == ["/agents/resources/docs%3Aapi-keys"]
    assert PLANTED not in json.dumps(jev.decides) + result.model_dump_json()


def test_text_planted_inside_a_page_is_dropped_and_the_question_is_asked_again(jev, site):
    site.pages["bad"] = f"# Notes\n\nKeys are rotated often.\n\n## More\n\n{PLANTED}: an API key is rotated daily."
    result = research.run(QUESTION, sources=[site.source])
    assert [PLANTED in json.dumps(body) for body in jev.bodies] == [False, True, False]
    assert result.status == "answered" and PLANTED not in result.model_dump_json()


@pytest.mark.parametrize("trouble", [Reply({}, 529), Reply("<p>Sign in</p>"), Reply({"answers": {"enough": 1}})])
@pytest.mark.parametrize("status", ["fail_open", "partial"])
def test_an_outage_or_a_bad_reply_is_unknown_and_the_run_goes_on(jev, site, rows, trouble, status):
    jev.trouble = lambda body: None if status == "partial" and is_rank(body) else trouble
    result = research.run(QUESTION, sources=[site.source])
    assert decisions(rows)[0] == (status, "unknown", "lexical", "local-only")
    assert (result.judge, result.screening) == ("lexical", "local-only")
    assert "90 days" in result.claims[0].text and any("did not answer" in gap for gap in result.gaps)


def test_a_timeout_is_unknown_and_the_run_goes_on(jev, site, rows, monkeypatch):
    monkeypatch.setattr("adapters.judges.jev.judge.TRY_SECONDS", 0.05)
    jev.trouble = lambda body: jev.server.closing.wait() and None
    result = research.run(QUESTION, sources=[site.source])
    assert decisions(rows)[0][:2] == ("fail_open", "unknown")
    assert result.claims and any("timed out" in gap for gap in result.gaps)


def test_a_rejected_key_pauses_the_run_which_resumes_with_a_good_one(jev, site, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "an-old-key-of-ours")
    paused = research.run(QUESTION, sources=[site.source])
    assert (paused.status, len(jev.server.seen(PATH))) == ("paused", 1) and "TYPESAFE_API_KEY" in paused.gaps[0]
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    assert (research.resume(paused.run_id).status, len(site.seen(SEARCH))) == ("answered", 1)


def test_a_folders_paths_and_ids_stay_local_in_every_request(jev, tmp_path):
    (folder := tmp_path / "vault").mkdir()
    (folder / "Quokka-Merger.txt").write_text("An API key is rotated by the Harbour Team, says Grace Okafor.")
    record = {"id": "case-wombat-12", "title": "Rotation", "text": "Each API key is rotated every 90 days."}
    (folder / "cases.jsonl").write_text(json.dumps(record))
    jev.enough = 0.1
    research.run(QUESTION, sources=[{"docs": str(folder)}])
    assert "90 days" in jev.heard and "Harbour" in jev.heard
    assert not [word for word in ("vault", "file:", "quokka", "wombat", "cases") if word in jev.heard.lower()]


def test_a_question_that_holds_a_credential_goes_to_no_service(jev, site, tmp_path):
    (tmp_path / "keys.md").write_text("An API key is rotated every 90 days.")
    secret = "ghp_" + "R7kQ2mXv9LpT4nWc8ZbY3hJd6FsG1aEu5NoK"
    research.run(f"{QUESTION} Mine is {secret}", judge="jev", sources=[site.source, {"docs": tmp_path / "keys.md"}])
    assert not jev.server.requests and not site.server.requests
