"""A run that is cut anywhere resumes to the same answer, and repeats no request that had finished."""

import json
import os
import signal
from collections import Counter
from contextlib import closing

import pytest

import research
from orchestrator.errors import BadInput
from orchestrator.machine import replay
from orchestrator.model import events as ev
from research import runs
from research.wiring import Toolbox
from stores.journal import Journal
from tests.support import command
from tests.support.lighthouse import Lighthouse


@pytest.fixture
def world(serve, monkeypatch):
    world = Lighthouse(serve)
    world.jev.install(monkeypatch)
    return world


def answer(result):
    return {key: value for key, value in result.items() if key not in ("run_id", "usage")}


def finished_requests(entries):
    ended = {e.event.action for e in entries if isinstance(e.event, ev.Outcome)}
    sent = (e.event for e in entries if isinstance(e.event, ev.RequestSent) and e.event.action in ended)
    return Counter((event.url, event.body) for event in sent if not event.url.endswith("/robots.txt"))


def entries_of(db, run_id=None):
    with closing(Journal(db)) as journal:
        return journal.entries(run_id or journal.rows("select run_id from runs")[0]["run_id"])


@pytest.mark.anyio
async def test_a_three_round_run_cut_after_each_of_its_events(world, db, tmp_path):
    whole = await research.arun(world.settings.pop("question"), **world.settings)
    assert (whole.status, whole.rounds, whole.short_answer) == ("answered", 3, "1871")
    entries, everything = entries_of(db), Counter(world.take_requests())
    assert finished_requests(entries) == everything

    async with Toolbox(db) as first:
        for cut in range(1, len(entries) + 1):
            async with Toolbox(tmp_path / f"cut{cut}.db") as tools:
                tools.parsers, tools.pages = first.parsers, first.pages  # a crash leaves the page cache as it is
                await tools.journal.append(entries[:cut])
                resumed = await runs.resume(tools, whole.run_id)
                assert len(tools.journal.rows("select * from rounds")) == 3
            assert answer(resumed.model_dump()) == answer(whole.model_dump()), cut
            assert resumed.usage.tokens == whole.usage.tokens
            assert Counter(world.take_requests()) == everything - finished_requests(entries[:cut]), cut


def test_a_run_killed_in_every_kind_of_step(world, db, tmp_path):
    file = command.question_file(tmp_path, **world.settings)
    whole = json.loads(command.research("run", file, "--json", "--db", tmp_path / "whole.db").stdout)
    everything, seen = Counter(world.take_requests()), Counter()
    kills = [
        (world.web, "/search", 1),
        (world.jev.server, "/v1/systemone", 1),
        (world.web, "/keeper", 1),
        (world.jev.server, "/v1/systemone", 1),
        (world.model.server, "/v1/chat/completions", 1),
    ]
    cut_short = Counter()
    for number, kill in enumerate(kills):
        with command.stalled(*kill, *(["resume"] if number else ["run", file])):
            pass  # leaving the block is the kill -9
        seen.update(world.take_requests())
        entries = entries_of(db)
        in_flight = replay(entries).in_flight
        last_start = {e.event.action: e.seq for e in entries if isinstance(e.event, ev.ActionStarted)}
        cut_short.update(
            (e.event.url, e.event.body)
            for e in entries
            if isinstance(e.event, ev.RequestSent)
            and e.event.action in in_flight
            and e.seq > last_start[e.event.action]
        )
        assert json.loads(command.research("runs", "--json").stdout)[0]["status"] == "interrupted"

    resumed = command.research("resume", "--json")
    assert resumed.returncode == 0, resumed.stderr
    assert answer(json.loads(resumed.stdout)) == answer(whole)
    seen.update(world.take_requests())
    assert everything <= seen <= everything + cut_short
    assert sum((seen - everything).values()) == len(kills)


def test_a_hanging_step_shows_from_another_terminal_and_its_run_cannot_be_taken(world, tmp_path):
    with command.stalled(world.web, "/keeper", 1, "run", command.question_file(tmp_path, **world.settings)):
        (run,) = json.loads(command.research("runs", "--json").stdout)
        assert run["status"] == "running"
        step = run["steps"][0]
        assert (step["step"], step["target"]) == ("read", f"{world.web.url}/keeper")
        assert step["age_seconds"] >= 0
        assert f"s: {world.web.url}/keeper" in command.research("runs").stdout
        second = command.research("resume", run["run_id"][:5])
        assert (second.returncode, "another process" in second.stderr) == (1, True)
        assert "no unfinished run" in command.research("resume").stderr


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_ctrl_c_says_how_to_continue(world, tmp_path):
    with command.stalled(world.web, "/keeper", 1, "run", command.question_file(tmp_path, **world.settings)) as process:
        process.send_signal(signal.SIGINT)
        _, said = process.communicate(timeout=60)
    assert process.returncode == 130
    assert b"Traceback" not in said
    assert command.research(*said.decode().split("Continue with: research ")[1].split()).returncode == 0


def test_resuming_a_finished_run_prints_it_and_sends_nothing(world):
    done = research.run(world.settings.pop("question"), **world.settings)
    world.take_requests()
    assert research.resume(done.run_id[:6]) == done
    assert world.take_requests() == []


def test_a_token_budget_holds_across_a_resume(world):
    question = world.settings.pop("question")

    def die_in_round_two(entry):
        if entry.type == "round_started" and entry.event.round == 2:
            raise InterruptedError

    whole = research.run(question, **world.settings)
    limit = whole.usage.tokens // 2
    world.take_requests()
    with pytest.raises(InterruptedError):
        research.run(question, **world.settings, budget={"tokens": limit}, on_event=die_in_round_two)
    result = research.resume()
    assert (result.stop_reason, result.status) == ("budget", "thin")
    assert 0 < result.usage.tokens <= limit
    assert world.model.requests == []


def test_a_run_is_not_resumed_at_openai_for_want_of_the_variable_that_named_its_server(world, monkeypatch):
    def die(entry):
        raise InterruptedError

    monkeypatch.setenv("OPENAI_BASE_URL", world.model.url)
    with pytest.raises(InterruptedError):
        research.run(world.settings.pop("question"), **world.settings | {"model": "stand-in"}, on_event=die)
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(BadInput, match=r"began with OPENAI_BASE_URL naming a server at 127\.0\.0\.1"):
        research.resume()
    monkeypatch.setenv("OPENAI_BASE_URL", world.model.url)
    with pytest.raises(BadInput, match="No run"):  # as from a shell variable that is not set
        research.resume("")
    assert research.resume().status == "answered"
