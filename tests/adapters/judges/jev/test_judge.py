"""The Jev judge against a stand-in: its requests, its replies, and the service's failures."""

import asyncio
import json
import threading
import time

import pytest

from adapters.http.client import Http, no_wait
from adapters.judges.jev import JevJudge, Tally
from orchestrator.errors import BadInput, BadReply, BudgetSpent, KeyRejected, ServiceError
from orchestrator.model.values import Evidence, Listed, Query, Result, Verdict
from orchestrator.ports.judge import Brief
from tests.support.calls import LoneCall
from tests.support.jev import KEY, MODEL, PATH, PLANTED, TOO_LARGE, Jev
from tests.support.server import Reply, in_turn

pytestmark = pytest.mark.anyio
BRIEF = Brief(question="When are pear trees pruned?", tried=(Query(text="pear pruning", origin="user"),))
CANDIDATES = tuple(Query(text=text, origin="user") for text in ("pruning calendar", "winter orchard work"))


@pytest.fixture
def jev(server, monkeypatch):
    return Jev(server).install(monkeypatch)


@pytest.fixture
async def http():
    http = Http(sleep=no_wait)
    yield http
    await http.aclose()


@pytest.fixture
def judge(jev, http):
    return JevJudge(http)


def listed(*snippets):
    results = (
        Result(id=f"id{n}", key=f"k{n}", url=f"https://example.org/{n}", title="Pears", snippet=snippet)
        for n, snippet in enumerate(snippets)
    )
    return tuple(Listed(result=result) for result in results)


def many(count, text="Pears are cut back in late winter."):
    return listed(*[text] * count)


def piece(name, text, key=None, **fields):
    return Evidence(id=name, key=key or name, text=text, **{"url": "https://example.org/", "title": "Pears"} | fields)


def having(*evidence):
    return BRIEF.model_copy(update={"evidence": evidence})


async def test_rank_asks_relevance_and_injection_of_each_passage_by_name_and_one_answerable(jev, judge):
    await judge.rank(BRIEF, many(2), LoneCall())
    (body,) = jev.bodies
    assert set(body["questions"]) == {"answerable", "relevant_P0", "injection_P0", "relevant_P1", "injection_P1"}
    assert all(name[-2:] in asked["instructions"] for name, asked in body["questions"].items() if "_" in name)
    assert body["model"] == "jev-latest"
    assert body["state"] == {
        "today": "2026-01-15",
        "question": "When are pear trees pruned?",
        "queries_tried": ["pear pruning"],
        "passages": {f"P{n}": f"Pears\nhttps://example.org/{n}\nPears are cut back in late winter." for n in (0, 1)},
    }


async def test_both_thresholds_are_one_half_and_the_best_comes_first(jev, judge):
    jev.relevance = lambda text: float(text.split()[-2])
    jev.injection = lambda text: float(text.split()[-1])
    ranking = await judge.rank(BRIEF, listed("0.5 0.49", "0.49 0", "0.8 0", "1 0.5"), LoneCall())
    assert ranking.order == ("k2", "k0")


async def test_model_version_tokens_and_cost_are_recorded_and_output_is_free(jev, judge):
    jev.trouble = lambda body: jev.answer(body) | {"usage": {"input_tokens": 500_000, "output_tokens": 7}}
    ranking = await judge.rank(BRIEF, many(1), call := LoneCall())
    assert (ranking.model, call.usage.tokens, call.usage.usd) == (MODEL, 500_007, pytest.approx(0.021))


@pytest.mark.parametrize("usage", [None, {}, {"input_tokens": -5}, {"input_tokens": "9"}, []])
async def test_a_reply_without_counts_is_charged_by_estimate(jev, judge, usage):
    jev.trouble = lambda body: jev.answer(body) | {"usage": usage}
    await judge.rank(BRIEF, many(1), call := LoneCall())
    assert 50 < call.usage.tokens < 500


async def test_the_budget_must_cover_all_batches_before_one_leaves(jev, judge):
    with pytest.raises(BudgetSpent):
        await judge.rank(BRIEF, many(240), LoneCall(budget={"tokens": 15_000}))
    with pytest.raises(BudgetSpent):
        await judge.assess(having(piece("a", "Winter.")), (), LoneCall(budget={"usd": 0}))
    assert not jev.bodies


async def test_batches_of_60_go_8_side_by_side_and_results_past_480_are_unjudged(jev, judge):
    together = threading.Barrier(8, timeout=10)
    jev.trouble = lambda body: together.wait() and None
    ranking = await judge.rank(BRIEF, many(483), LoneCall())
    assert [len(body["state"]["passages"]) for body in jev.bodies] == [60] * 8
    assert (len(ranking.scores), ranking.unjudged) == (480, ("k480", "k481", "k482"))


async def test_sixty_full_english_passages_fit_one_request(jev, judge):
    await judge.rank(BRIEF, many(60, "Pears are cut back in late winter. " * 40), LoneCall())
    assert len(jev.bodies) == 1


async def test_chinese_passages_stay_under_the_token_limit_and_are_all_judged(jev, judge):
    ranking = await judge.rank(BRIEF, many(60, "梨树在冬末修剪。" * 150), LoneCall())
    await judge.assess(having(*(piece(f"e{n}", "梨树在冬末修剪。" * 100) for n in range(60))), (), LoneCall())
    assert len(ranking.scores) == 60
    assert max(sum(not c.isascii() for c in json.dumps(body, ensure_ascii=False)) for body in jev.bodies) < 20_000


async def test_a_failed_batch_leaves_its_results_unjudged_behind_the_rest(jev, http):
    jev.trouble = lambda body: Reply({"detail": "down"}, 500) if "P0" in body["state"]["passages"] else None
    ranking = await JevJudge(http, tally=(tally := Tally())).rank(BRIEF, many(62), LoneCall())
    assert (ranking.order[:3], len(ranking.unjudged)) == (("k60", "k61", "k0"), 60)
    assert tally.notes[0].startswith("60 of 62 results were not judged")


@pytest.mark.parametrize(
    "refusal",
    [
        TOO_LARGE,
        Reply({"error": {"message": 'upstream: {"detail":{"error_type":"max_tokens_exceeded"}}'}}, 502),
        Reply({"error": {"message": "max_tokens_exceeded"}}, 200),
    ],
)
async def test_too_large_is_asked_again_only_after_shrinking(jev, judge, refusal):
    jev.trouble = lambda body: refusal if len(body["state"]["passages"]) > 5 else None
    ranking = await judge.rank(BRIEF, many(20), LoneCall())
    assert [len(body["state"]["passages"]) for body in jev.bodies] == [20, 10, 5, 5, 5, 5]
    assert len(ranking.scores) == 20


async def test_too_large_for_ever_is_a_failure_after_a_few_requests(jev, judge):
    jev.trouble = lambda body: TOO_LARGE
    with pytest.raises(ServiceError, match="too large"):
        await judge.rank(BRIEF, many(60), LoneCall())
    with pytest.raises(ServiceError, match="too large"):
        await judge.assess(having(*(piece(f"e{n}", "Winter.") for n in range(6))), (), LoneCall())
    assert (len(jev.ranks), len(jev.decides)) == (6, 3)


async def test_a_decision_that_is_too_large_gets_shorter_excerpts_and_vets_none_of_them(jev, judge):
    jev.trouble = lambda body: TOO_LARGE if len(json.dumps(body["state"])) > 1500 else None
    verdict = await judge.assess(having(*(piece(n, "Cut pears in winter. " * 35) for n in "ab")), (), LoneCall())
    assert (verdict.sufficiency, verdict.vetted, len(jev.bodies[-1]["state"]["passages"])) == (0.9, (), 2)


@pytest.mark.parametrize("status", [408, 429, 500, 529])
async def test_a_passing_failure_is_retried(jev, judge, status):
    jev.server.routes[PATH] = in_turn(Reply({}, status), jev.route)
    assert (await judge.rank(BRIEF, many(1), LoneCall())).order == ("k0",)


@pytest.mark.parametrize("hint", [{"Retry-After": "0.25"}, {"retry-after-ms": "250", "Retry-After": "9"}])
async def test_retry_after_is_honoured(jev, hint):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    jev.server.routes[PATH] = in_turn(Reply({}, 529, hint), jev.route)
    await JevJudge(http := Http(sleep=sleep)).rank(BRIEF, many(1), LoneCall())
    await http.aclose()
    assert waits == [0.25]


async def test_an_outage_ends_after_four_tries_with_the_services_message(jev, judge):
    jev.trouble = lambda body: Reply({"detail": "overloaded today"}, 529)
    with pytest.raises(ServiceError, match="overloaded today"):
        await judge.rank(BRIEF, many(1), LoneCall())
    assert len(jev.bodies) == 4


@pytest.mark.parametrize("status", [401, 402, 403])
async def test_a_rejected_key_is_not_retried_and_names_the_variable_but_not_the_key(jev, judge, status):
    jev.trouble = lambda body: Reply({"detail": f"no such key: {KEY}"}, status)
    with pytest.raises(KeyRejected, match="TYPESAFE_API_KEY") as raised:
        await judge.rank(BRIEF, many(1), LoneCall())
    assert KEY not in str(raised.value)
    assert len(jev.bodies) == 1


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (400, {"detail": {"error_type": "api_usage_error", "message": "Unknown model"}}, "Unknown model"),
        (400, {"detail": "Too many options"}, "Too many options"),
        (422, {"detail": [{"loc": ["body"], "msg": "Field required", "input": "ECHO max_tokens_exceeded"}]}, "Field"),
        (422, {"detail": [{"input": "ECHO"}]}, "422"),
        (404, {}, "TYPESAFE_DEFAULT_MODEL"),
    ],
)
async def test_a_refusal_is_not_retried_and_gives_the_request_id_but_no_echo(jev, judge, status, body, said):
    jev.trouble = lambda _: Reply(body, status, {"x-typesafe-request-id": "req_77"})
    with pytest.raises(ServiceError, match=f"{said}.*req_77|req_77.*{said}") as raised:
        await judge.rank(BRIEF, many(2), LoneCall())
    assert "ECHO" not in str(raised.value)
    assert len(jev.bodies) == 1


async def test_no_redirect_is_followed(jev, judge, serve):
    other = serve()
    jev.trouble = lambda body: Reply(status=307, headers={"Location": other.url + PATH})
    with pytest.raises(ServiceError):
        await judge.rank(BRIEF, many(1), LoneCall())
    assert not other.requests


def choice(**fields):
    odds = {"q0": 0.5, "q1": 0.25, "none": 0.25}
    return {"next_query": {"type": "choice", "choice": "q0", "confidence": 0.4, "probabilities": odds} | fields}


@pytest.mark.parametrize(
    "answers",
    [
        *({"enough": {"type": "noul", "noul": bad}} for bad in (7.0, -0.1, "0.9", True, None, float("nan"))),
        {"enough": None},
        {"enough": {"type": "score", "noul": 0.9}},
        {"injection_P0": None},
        choice(choice="q4"),
        choice(choice=["q0"]),
        choice(probabilities={"q0": 1.0}),
        choice(probabilities={"q0": 0.9, "q1": 0.9, "none": 0.9}),
    ],
)
async def test_a_bad_answer_is_a_failure_never_a_score_and_is_still_paid_for(jev, judge, answers):
    jev.trouble = lambda body: {"answers": jev.answer(body)["answers"] | answers}
    with pytest.raises(BadReply):
        await judge.assess(having(piece("a", "Winter.")), CANDIDATES, call := LoneCall())
    assert call.usage.tokens > 0


@pytest.mark.parametrize("body", ["<h1>Sign in</h1>", b"", [], {"answers": []}, b" " * 1_000_001], ids=range(5))
async def test_a_reply_that_is_not_the_protocols_or_is_over_a_megabyte_is_a_failure(jev, judge, body):
    jev.trouble = lambda _: Reply(body)
    with pytest.raises(BadReply):
        await judge.rank(BRIEF, many(1), LoneCall())


async def test_requests_share_one_connection(jev, judge):
    for _ in range(3):
        await judge.rank(BRIEF, many(1), LoneCall())
    assert len({request.port for request in jev.server.requests}) == 1


async def test_one_rate_limit_is_shared_by_all_runs_in_the_process(jev):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    clients = [Http(sleep=sleep) for _ in range(4)]
    for client in clients:
        await JevJudge(client).rank(BRIEF, many(1), LoneCall(limits={"per_minute": {"jev": 6}}))
    await asyncio.gather(*(client.aclose() for client in clients))
    assert waits == pytest.approx([10, 20, 30], abs=2)


async def test_a_silent_service_fails_by_the_deadline(jev, http):
    jev.trouble = lambda body: jev.server.closing.wait() and None
    began = time.monotonic()
    with pytest.raises(ServiceError, match="timed out"):
        await JevJudge(http, timeout=0.1).rank(BRIEF, many(1), LoneCall())
    assert time.monotonic() - began < 5


@pytest.mark.parametrize(
    ("base", "path"),
    [
        ("/typesafe", "/typesafe/v1/systemone"),
        ("/api/", "/api/v1/systemone"),
        ("/api/v1", "/api/v1/systemone"),
        ("/api/alpha/decisions", "/api/alpha/decisions"),
    ],
)
async def test_a_gateway_is_reached_through_the_base_url_with_its_own_model(jev, http, monkeypatch, base, path):
    monkeypatch.setenv("TYPESAFE_BASE_URL", jev.server.url + base)
    monkeypatch.setenv("TYPESAFE_DEFAULT_MODEL", "typesafe-ai/jev")
    jev.server.routes[path] = jev.route
    await JevJudge(http).rank(BRIEF, many(1), LoneCall())
    assert [request.json["model"] for request in jev.server.seen(path)] == ["typesafe-ai/jev"]


@pytest.mark.parametrize(
    ("name", "value"),
    [("TYPESAFE_API_KEY", " "), ("TYPESAFE_BASE_URL", "localhost:1"), ("TYPESAFE_BASE_URL", "http://me:pw@localhost")],
)
async def test_no_key_or_a_bad_address_is_bad_input_that_names_the_variable(jev, http, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(BadInput, match=name):
        JevJudge(http)


async def test_decide_asks_enough_and_a_choice_over_the_candidates_and_none(jev, judge):
    jev.enough, jev.pick = 0.2, "q1"
    verdict = await judge.assess(having(piece("a", "Pears fruit in autumn.", vetted=True)), CANDIDATES, LoneCall())
    questions = jev.bodies[0]["questions"]
    assert (list(questions), list(questions["next_query"]["criteria"])) == (
        ["enough", "next_query"],
        ["q0", "q1", "none"],
    )
    assert (verdict.sufficiency, verdict.next_query, verdict.next_query_probabilities["q1"]) == (0.2, 1, 0.7)


async def test_with_no_evidence_only_the_next_query_is_asked_and_with_no_candidate_nothing(jev, judge):
    assert await judge.assess(BRIEF, (), LoneCall()) == Verdict(sufficiency=0)
    verdict = await judge.assess(BRIEF, CANDIDATES, LoneCall())
    assert [list(body["questions"]) for body in jev.bodies] == [["next_query"]]
    assert (verdict.sufficiency, verdict.next_query) == (0, 0)


async def test_unseen_text_is_asked_about_injection_and_a_flag_voids_the_verdict(jev, judge):
    evidence = (piece("seen", "Winter.", vetted=True), piece("new", "Spring."), piece("bad", f"{PLANTED} Summer."))
    verdict = await judge.assess(having(*evidence), CANDIDATES, LoneCall())
    assert set(jev.bodies[0]["questions"]) == {"enough", "injection_P1", "injection_P2", "next_query"}
    assert verdict == Verdict(sufficiency=None, flagged={"bad": 0.97}, vetted=("new",), model=MODEL)


async def test_a_page_is_sent_once_as_its_best_excerpt_and_only_what_was_seen_whole_is_vetted(jev, judge):
    filler = "Apples keep well in a cool cellar. " * 40
    long = f"{filler}Pear trees are pruned in late winter. {filler}"
    evidence = (piece("short", "Use a saw.", "page"), piece("long", long, "page"), piece("left", filler, "page"))
    verdict = await judge.assess(having(*evidence), (), LoneCall())
    (text,) = jev.bodies[0]["state"]["passages"].values()
    assert len(text) <= 900
    assert "Use a saw." in text and "Pear trees are pruned in late winter." in text
    assert verdict.vetted == ("short",)
