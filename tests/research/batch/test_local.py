import asyncio
import json
import signal
import sys
import threading

import pytest

from orchestrator.errors import BadInput
from research import resume
from research.batch.breaker import ROWS_IN_A_ROW, Breaker
from tests.support.batches import Vendors, question, until
from tests.support.command import research
from tests.support.jev import Jev
from tests.support.model import StandInModel, error, honest
from tests.support.server import Reply

PRICES = {"usd_per_million": {"input": 200, "output": 10}}


def test_a_bad_key_pauses_the_batch_and_a_good_one_finishes_it(desk, serve, vendors):
    model = StandInModel(serve())
    model.otherwise = error(401, "bad key")
    desk.configure(model=model.spec)
    desk.vendors(20)
    states = desk.run(concurrency=2)
    assert "model failed for 5 rows in a row" in states.paused
    assert len(model.requests) <= ROWS_IN_A_ROW + 1
    assert set(desk.column("status")) == {"paused", "pending"}
    cause, advice = desk.column("gaps")[0]
    assert "401" in cause and "research resume" not in cause and "The same command" in advice
    model.otherwise = honest
    assert desk.run().statuses["answered"] == 20
    assert set(vendors.asked.values()) == {1}


def test_one_blocked_engine_of_two_pauses_the_batch_and_its_rows_are_run_again(desk, serve, vendors):
    other = Vendors(serve())
    other.trouble = lambda query: Reply("blocked", 403)
    desk.configure(sources=[vendors.source, other.source])
    desk.vendors(9)
    states = desk.run(concurrency=1)
    assert (states.ended, len(other.asked)) == (0, ROWS_IN_A_ROW)
    other.trouble = lambda query: None
    assert desk.run().ended == 9
    assert not any("Could not search" in gap for gaps in desk.column("gaps") for gap in gaps)


def test_a_judge_that_is_down_does_not_quietly_hand_every_row_to_the_lexical_one(desk, serve, monkeypatch):
    Jev(serve(), trouble=lambda body: Reply({"detail": "down"}, 500)).install(monkeypatch)
    desk.configure(judge="jev")
    desk.vendors(8)
    assert desk.run(concurrency=1).paused.startswith("jev failed")


def test_rows_that_always_fail_cannot_keep_the_others_from_their_turn(desk, vendors):
    vendors.trouble = lambda query: query in map(question, range(5)) and Reply("no", 400)
    desk.vendors(8)
    assert [desk.run(concurrency=1).ended for _ in range(2)] == [0, 3]


def test_a_paused_row_takes_up_a_setting_that_was_mended(desk, serve):
    model = StandInModel(serve())
    model.queue(error(401, "bad key"))
    desk.configure(model=model.spec)
    desk.vendors(1)
    desk.run()
    desk.configure(model=model.spec | PRICES)
    assert desk.run(max_usd=5).usd > 0


def test_the_cost_cap_holds_under_concurrency_and_across_starts_and_spoils_no_row(desk, serve, vendors):
    model = StandInModel(serve())
    desk.configure(model=model.spec | PRICES)
    desk.vendors(16)
    states = desk.run(concurrency=8, max_usd=0.5)
    (spent,), calls = desk.sql("select sum(usd) from runs")[0], len(model.requests)
    assert 0.3 < spent <= 0.5 and states.usd == pytest.approx(spent)
    assert "--max-usd 0.5" in states.paused
    assert states.statuses["answered"] == states.ended == calls
    for _ in range(4):  # more often than the machine bears an interruption
        desk.run(concurrency=8, max_usd=0.5)
    assert len(model.requests) == calls
    assert desk.run(concurrency=8, max_usd=9).statuses["answered"] == len(model.requests) == 16
    assert set(vendors.asked.values()) == {1}


def test_the_cost_cap_covers_the_judge(desk, serve, monkeypatch):
    jev = Jev(serve()).install(monkeypatch)
    desk.configure(judge="jev")
    desk.vendors(2)
    assert (desk.run(max_usd=0).statuses["paused"], jev.bodies) == (2, [])


def test_a_cost_cap_needs_the_models_price(desk, serve, vendors):
    desk.configure(model=StandInModel(serve()).spec)
    desk.vendors(1)
    with pytest.raises(BadInput, match=r"--max-usd .* model\.usd_per_million"):
        desk.run(max_usd=1)
    assert not vendors.asked


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_batch_that_is_stopped_repeats_only_what_was_under_way(desk, serve, vendors, how):
    model, go_on = StandInModel(serve()), threading.Event()
    model.queue(honest, honest, lambda body: go_on.wait(60) and "")
    desk.configure(model=model.spec | PRICES)
    desk.vendors(4)
    with desk.spawn("--concurrency", 1, "--max-usd", 9) as process:
        until(lambda: len(model.requests) == 3)
        with pytest.raises(Exception, match="Another process is working on the batch"):
            desk.run()
        process.send_signal(getattr(signal, how))
        _, told = process.communicate(timeout=60)
    go_on.set()
    if how != "SIGKILL":
        assert (process.returncode, told[:34]) == (130, "Interrupted: 2 answered, 2 pending")
        assert desk.column("status") == ["answered", "answered", "pending", "pending"]
    states = desk.run()
    assert (states.ended, len(model.requests), set(vendors.asked.values())) == (4, 5, {1})
    assert states.usd > 1.2 * desk.sql("select sum(usd) from runs")[0][0]  # the call that was cut off still counts


def test_the_command_exits_0_once_every_row_has_ended_else_1(desk):
    desk.rows({"question": "Who knows?"}, {"question": ""})
    done = research(*desk.arguments("--json"))
    assert (done.returncode, json.loads(done.stdout)["statuses"]["invalid"]) == (1, 1)
    assert "line 2: 'question' is empty" in done.stderr
    desk.rows({"question": "Who knows?"})
    done = research(*desk.arguments())
    assert (done.returncode, done.stdout) == (0, f"{desk.out}: 1 row: 1 no evidence\n")
    assert done.stderr.strip().startswith("1 with nothing found: answer by hand")


def test_an_outage_of_the_pages_does_not_pass_for_answers_from_snippets(desk, vendors, server):
    page = server.routes["/about/*"]
    server.routes["/about/*"] = lambda request: page(request) if request.path[-2:] in ("r0", "r1") else Reply("", 503)
    desk.vendors(12)
    states = desk.run(concurrency=4)
    assert "HTTP 503" in states.paused and states.ended == 2
    server.routes["/about/*"] = page
    assert desk.run().statuses["answered"] == 12
    assert all(source["read"] for sources in desk.column("sources") for source in sources)


def test_good_rows_that_end_during_an_outage_shield_none_that_it_spoiled():
    breaker, rows = Breaker(), "xx.xxxxx.xx"
    spoiled = {key for n, row in enumerate(rows) for key in breaker.note(str(n), {"web": row.strip(".")})}
    assert spoiled == {str(n) for n, row in enumerate(rows) if row == "x"}


def test_pages_that_are_gone_for_good_are_no_outage(desk, server):
    server.routes["/about/*"] = lambda request: Reply("", 404)
    desk.vendors(ROWS_IN_A_ROW + 1)
    assert desk.run().ended == ROWS_IN_A_ROW + 1


def test_a_row_that_paused_at_the_cap_is_continued_only_by_its_batch(desk, serve):
    model = StandInModel(serve())
    desk.configure(model=model.spec | PRICES)
    desk.vendors(1)
    desk.run(max_usd=0)
    result = resume(desk.column("run_id")[0], db=desk.db)
    assert (result.status, model.requests) == ("paused", [])
    assert "research batch" in result.gaps[0] and "research resume" not in result.gaps[0]


@pytest.mark.anyio
async def test_stopping_a_batch_again_and_again_is_not_held_against_a_row(desk, serve):
    model, go_on = StandInModel(serve()), threading.Event()
    model.queue(*[lambda body: go_on.wait(60) and ""] * 4)
    desk.configure(model=model.spec)
    desk.vendors(1)
    for starts in range(1, 5):
        batch = asyncio.create_task(desk.arun())
        await asyncio.to_thread(until, lambda: len(model.requests) == starts or batch.done())  # noqa: B023
        batch.cancel()
        await asyncio.wait([batch])
    go_on.set()
    assert (await desk.arun()).statuses["answered"] == 1
    assert (len(model.requests), desk.column("gaps")) == (5, [[]])
    assert research("audit", "--verify", "--db", desk.db).returncode == 0
