import asyncio
import os
import subprocess
import sys
import threading
import zlib
from pathlib import Path

import pytest
from temporalio.client import Client

from orchestrator.errors import BadInput
from research.temporal import payloads, submitter
from research.temporal.messages import Task
from tests.support import kiln
from tests.support.batches import question, until
from tests.support.command import research
from tests.support.jev import KEY, Jev
from tests.support.model import StandInModel, error, honest
from tests.support.server import Reply
from tests.support.temporal import worker

pytestmark = pytest.mark.anyio

PRICES = {"usd_per_million": {"input": 200, "output": 10}}


def substance(answers):
    return [{key: value for key, value in answer.items() if key not in ("run_id", "usage")} for answer in answers]


async def histories(address, desk):
    client, ((batch,), *_) = await Client.connect(address), desk.sql("select batch_id from batches")
    listed = [run async for run in client.list_workflows(f"WorkflowId STARTS_WITH 'research-{batch}'")]
    return [await client.get_workflow_handle(run.id, run_id=run.run_id).fetch_history() for run in listed]


def payloads_in(message):
    """Every payload in a part of a history, unpacked."""
    for field, value in message.ListFields():
        if field.name == "data" and value.startswith(b"x"):
            yield zlib.decompressobj().decompress(value)
        elif field.message_type and not field.message_type.GetOptions().map_entry:
            for inner in [value] if hasattr(value, "ListFields") else value:
                yield from payloads_in(inner)


async def test_with_one_of_two_workers_killed_every_row_ends_with_the_answers_of_the_local_runner(
    desk, vendors, serve, address, queue, submit, tmp_path, monkeypatch
):
    jev, model = Jev(serve(), enough=lambda body: 0.1 if "vendor3" in str(body) else 0.9), StandInModel(serve())
    desk.configure(judge="auto", model=model.spec | PRICES)
    desk.rows(*({"question": f"{question(n)} And vendor{n + 10}?"} for n in range(6)))
    monkeypatch.setattr(submitter, "PART_ROWS", 4)
    killed = threading.Event()
    model.queue(lambda body: killed.wait(60) and "")
    with worker(address, queue, tmp_path / "one", env=jev.env) as doomed:
        await submit(detach=True, max_usd=50)
        until(lambda: model.requests)
        with worker(address, queue, tmp_path / "two", env=jev.env):
            doomed.kill()
            doomed.wait()
            killed.set()
            states = await submit(max_usd=50)
    remote = desk.answers()
    assert states.ended == 6 and {answer["judge"] for answer in remote} == {"jev"}
    # The call that the dead worker was making is on record, and counts against the cap.
    (run_id,), *_ = desk.sql("select run_id from events where type = 'interrupted' and action like '%model%'")
    assert desk.sql("select count(*) from requests where service = 'model'") == [(len(model.requests),)]
    assert states.usd > desk.sql("select sum(usd) from runs")[0][0]
    verified = research("audit", run_id, "--verify")
    assert verified.returncode == 0, verified.stdout

    (folder := tmp_path / "histories").mkdir()
    stored = b""
    for number, history in enumerate(await histories(address, desk)):
        (folder / f"{history.workflow_id}@{number}.json").write_text(history.to_json())
        stored += b"".join(b"".join([event.SerializeToString(), *payloads_in(event)]) for event in history.events)
    assert b"Lisbon" in stored and KEY.encode() not in stored
    replays = [
        subprocess.Popen(
            [sys.executable, Path(__file__).with_name("replay.py"), folder], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in ("1", "2")
    ]
    jev.install(monkeypatch)
    desk.out = tmp_path / "local.jsonl"
    await desk.arun()
    assert [replay.wait(120) for replay in replays] == [0, 0]
    assert substance(remote) == substance(desk.answers())


async def test_a_long_run_continues_as_new_and_comes_back_whole_in_many_payloads(
    desk, serve, address, submit, working, monkeypatch
):
    Jev(serve(), enough=0.1).install(monkeypatch)
    monkeypatch.setattr(payloads, "PARCEL_BYTES", 1500)
    desk.configure(judge="jev", max_rounds=4, candidate_queries=["vendor7", "vendor8", "vendor9"])
    desk.vendors(1)
    async with working():
        await submit()
    (answer,) = desk.answers()
    assert (answer["rounds"], desk.sql("select count(*) from events where type = 'interrupted'")) == (4, [(0,)])
    names = [history.workflow_id for history in await histories(address, desk)]
    assert sum(name.endswith("-row-0") for name in names) > 1 and any(name.endswith("-events-1-1") for name in names)
    assert research("audit", answer["run_id"], "--verify").returncode == 0


async def test_large_actions_that_may_start_together_do_not_pass_the_limit_of_a_request(
    desk, server, submit, working, monkeypatch
):
    pack = Task.pack  # what follows the end of compressed data is not read
    monkeypatch.setattr(Task, "pack", lambda task: pack(task) + bytes(1_400_000 * (task.kind == "Read")))
    desk.configure(sources=[{"urls": [f"{server.url}/about/vendor{number}" for number in range(4)]}])
    desk.vendors(1)
    async with working(), asyncio.timeout(60):
        assert (await submit()).statuses["answered"] == 1
    assert desk.sql("select count(*) from events where type = 'page_read'") == [(4,)]
    size = "(select sum(length(data)) from {})".format
    assert desk.sql(f"select {size('stored_events')} < 0.6 * {size('events')}") == [(1,)], "what lands is packed"


async def test_the_cost_cap_holds_across_rows_and_parts_and_a_higher_one_goes_on(
    desk, vendors, serve, submit, working, monkeypatch
):
    model = StandInModel(serve())
    monkeypatch.setattr(submitter, "PART_ROWS", 4)
    desk.configure(model=model.spec | PRICES)
    desk.vendors(9)
    async with working():
        states = await submit(max_usd=0.25)
        assert "--max-usd 0.25" in states.paused
        assert 0.15 < states.usd <= 0.25
        assert states.usd == pytest.approx(desk.sql("select sum(usd) from runs")[0][0])
        assert (await submit(max_usd=9)).statuses["answered"] == len(model.requests) == 9
    assert set(vendors.asked.values()) == {1}


async def test_a_bad_key_pauses_the_fleet_and_the_rows_can_be_finished_here(desk, serve, submit, working):
    model = StandInModel(serve())
    model.otherwise = error(401, "bad key")
    desk.configure(model=model.spec)
    desk.vendors(9)
    async with working():
        assert "model failed for 5 rows" in (await submit(concurrency=2)).paused
    assert len(model.requests) <= 6
    model.otherwise = honest
    assert (await desk.arun()).ended == 9


async def test_a_key_that_a_worker_lacks_is_named(desk, submit, working):
    desk.configure(judge="jev")
    desk.vendors(1)
    async with working():
        assert (await submit()).ended == 0
    assert "TYPESAFE_API_KEY" in desk.told[-1]


async def test_a_submitter_that_leaves_attaches_again_and_an_edit_replaces_what_was_out(desk, vendors, submit, working):
    desk.vendors(3)
    await submit(detach=True)
    assert "No worker" in desk.told[-1]
    with pytest.raises(BadInput, match="out on Temporal"):
        await desk.arun()
    desk.rows(*({"question": question(number)} for number in (5, 6, 7)))
    go_on = threading.Event()
    vendors.trouble = lambda query: "vendor6" in query and go_on.wait(60) and None
    first = asyncio.create_task(submit(concurrency=1))
    await asyncio.to_thread(until, lambda: sum("No worker" in told for told in desk.told) == 2)
    async with working():
        await asyncio.to_thread(until, lambda: desk.sql("select 1 from runs"))
        first.cancel()
        await asyncio.wait([first])
        assert desk.column("status") == ["answered", "pending", "pending"]
        go_on.set()
        assert (await submit(concurrency=1)).ended == 3
    assert vendors.asked == dict.fromkeys(map(question, (5, 6, 7)), 1)
    assert desk.sql("select submission from batches") == [(None,)]


async def test_stop_lets_the_rows_under_way_end_and_begins_no_more(desk, vendors, submit, working):
    desk.vendors(3)
    vendors.trouble = lambda query: until(lambda: any("Stopping" in told for told in desk.told))
    async with working():
        await submit(concurrency=1, detach=True)
        await asyncio.to_thread(until, lambda: vendors.asked)
        await submit(concurrency=1, stop=True)
    assert desk.column("status") == ["answered", "pending", "pending"]


async def test_a_row_with_an_outline_is_a_report_whose_sections_pause_and_land_with_it(desk, vendors, submit, working):
    desk.configure(outline=[question(1), question(2)])
    desk.rows({"question": "Two vendors"})
    vendors.trouble = lambda query: Reply("Forbidden", 403)
    async with working():
        await submit()
        assert desk.sql("select status from runs") == [("paused",)] * 3
        vendors.trouble = lambda query: None
        await submit()
    assert desk.sql("select status from runs") == [("answered",)] * 3
    ((run_id,),) = desk.sql("select run_id from batch_rows")
    assert kiln.problems(desk.db, run_id) == []
