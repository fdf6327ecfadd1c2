"""`purge` leaves no trace of a run in any file, and touches no other."""

import io
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from stores import database
from stores.journal import Journal
from stores.journal.ownership import owning
from tests.support.agentize import Site
from tests.support.audited import ask, events_of, forge, sql
from tests.support.batches import desk, question, vendors  # noqa: F401
from tests.support.lighthouse import page
from tests.support.server import Reply


def holding(db, word):
    """The files beside the database in whose name or bytes the word stands."""
    files = (path for path in db.parent.rglob("*") if path.is_file() and not path.name.endswith("-shm"))
    return [path.name for path in files if word in path.name or word.encode() in path.read_bytes()]


def test_nothing_of_the_run_stays_in_any_file(serve, cli, db):
    web, site = (
        serve(),
        Site(serve(), {"quokkaid": "# Lights\n\nThe light is tended by quokkasite."}, name="quokkaname"),
    )
    web.routes["/shared"] = page("Shared", "The light is tended by a keeper whom both runs read about, sharedtext.")
    web.routes["/quokkaurl"] = Reply(status=302, headers={"Location": "/quokkamoved"})
    web.routes["/quokkamoved"] = page("Own", *(f"The light is tended by quokkapage {n}." for n in range(900)))
    urls = [f"{web.url}/{name}" for name in ("shared", "quokkaurl", "quokkamissing")]
    kept = ask({"question": "Who tends the light?", "sources": [{"urls": f"{urls[0]}?utm_source=x"}]})
    with closing(Journal(db)):  # another program has it open, so closing does not remove the log
        gone = ask({"question": "Who tended the light, quokkaquestion?", "sources": [{"urls": urls}, site.source]})
        with owning(db, gone.run_id):
            pass
        assert {"research.db-wal", "pages.db"} <= set(holding(db, "quokka"))
        plan = cli("purge", gone.run_id, "--dry-run", "--json").json
        assert (plan["runs"], plan["pages"]) == ([gone.run_id], 2) and holding(db, "quokka")
        assert cli("purge", gone.run_id[:6], "--yes").out == "Deleted 1 run and 2 cached pages.\n"
        assert holding(db, "quokka") == holding(db, gone.run_id) == []
    assert "pages.db" in holding(db, "sharedtext")
    assert [run["run_id"] for run in cli("audit", "--verify", "--json").json["runs"]] == [kept.run_id]
    assert cli("audit", "--verify").code == 0


def test_older_than_takes_old_runs_and_tool_calls_and_leaves_the_owned(recorded, cli, db):
    events, recent = events_of(db, recorded.id), {name for (name,) in sql(db, "select run_id from events")}
    request = next(event for event in events if event["type"] == "request_sent")
    for name, record in (("old", events), ("busy", events[:3]), ("tool-old", [request])):
        forge(db, [event | {"run_id": name, "at": "2020-01-01T00:00:00.000Z"} for event in record])
    forge(db, [request | {"run_id": "tool-new"}])
    with owning(db, "busy"):
        assert "not deleted" in cli("purge", "busy", "--yes").err
        ran = cli("purge", "--older-than", "90d", "--yes", "--json")
    assert ran.code == 1
    assert [ran.json[name] for name in ("runs", "tool_calls", "in_use")] == [["old"], ["tool-old"], ["busy"]]
    left = sql(db, "select run_id from events union select run_id from requests union select run_id from rounds")
    assert {name for (name,) in left} == {*recent, "busy", "tool-new"}


def test_a_batch_forgets_the_row(recorded, cli, db):
    row = f"insert into batch_rows values ('b', 'k', 'quokkarow', '{recorded.id}', 0)"
    sql(db, "insert into batches (batch_id, out) values ('b', 'out.csv')", row)
    assert cli("purge", recorded.id, "--yes").code == 0 and holding(db, "quokkarow") == []


def test_with_the_last_run_of_a_batch_go_the_questions_that_never_ran(desk, cli, db):  # noqa: F811
    desk.rows(*({"id": number, "question": question(number)} for number in range(2)), {"id": "quokka", "question": ""})
    desk.run()
    first, last, _ = desk.column("run_id")
    assert cli("purge", first, "--yes").code == 0 and desk.sql("select count(*) from batch_places") == [(2,)]
    assert cli("purge", last, "--yes").code == 0 and holding(db, "quokka") == holding(db, "in.jsonl") == []
    assert desk.run().ended == 2


def test_the_index_of_a_folder_stays_and_is_named(cli, tmp_path):
    (tmp_path / "light.txt").write_text("The light was first lit in 1874.")
    one, two = (ask({"question": "When was it lit?", "sources": [{"docs": str(tmp_path / "light.txt")}]}) for _ in "12")
    assert cli("purge", one.run_id, "--yes").err == ""
    told = cli("purge", two.run_id, "--yes").err
    assert "light.txt stays" in told and "docs-" in told


@pytest.mark.parametrize(("typed", "code", "left"), [(None, 2, 1), ("\n", 1, 1), ("y\n", 0, 0)])
def test_it_asks_first_and_refuses_with_no_terminal(recorded, cli, monkeypatch, typed, code, left):
    keyboard = io.StringIO(typed or "y\n")
    keyboard.isatty = lambda: typed is not None
    monkeypatch.setattr(sys, "stdin", keyboard)
    assert cli("purge", recorded.id).code == code
    assert len(cli("runs", "--json").json) == left


@pytest.mark.parametrize("args", ["", "x --older-than 1d", "--older-than 90", "--older-than 6m", "--older-than -1d"])
def test_an_unclear_order_deletes_nothing(recorded, cli, args):
    assert cli("purge", *args.split(), "--yes").code == 2
    assert len(cli("runs", "--json").json) == 1


@pytest.mark.parametrize("same_command", [False, True])
def test_a_reader_that_holds_the_log_is_told_of_and_the_job_can_be_finished(
    recorded, cli, db, monkeypatch, same_command
):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.05)
    with closing(sqlite3.connect(db, isolation_level=None)) as reader:
        reader.execute("begin")
        reader.execute("select * from runs").fetchall()
        ran = cli("purge", recorded.id, "--yes")
        assert ran.code == 1 and "may linger" in ran.err
        reader.execute("rollback")
        assert cli("purge", "zzz", "--yes").code == 2
        again = ("purge", recorded.id, "--yes") if same_command else ran.err.split("research ")[-1].split()
        assert cli(*again).code == 0
        assert holding(db, "Gull Rock") == holding(db, recorded.id) == []


@pytest.mark.parametrize("step", ["page_cache.scrub", "purge.transaction", "purge.retire", "scrubbing.os.fsync"])
def test_a_purge_that_is_killed_is_finished_by_the_same_command(serve, cli, db, step):
    web = serve()
    web.routes["/quokka"] = page("Own", "The light is tended by quokkapage.")
    gone = ask({"question": "Who tended the light, quokkaquestion?", "sources": [{"urls": f"{web.url}/quokka"}]})
    dies = f"""import os, runpy
from stores import scrubbing; from stores.caches import page_cache; from stores.journal import purge
{step} = lambda *_: os._exit(9)
runpy.run_module("research", run_name="__main__")"""
    command = ("purge", gone.run_id, "--yes", "--db", str(db))
    with closing(Journal(db)):
        with owning(db, gone.run_id):  # leaves a lock file, as an interrupted run does
            pass
        assert subprocess.run([sys.executable, "-c", dies, *command]).returncode == 9
        assert cli(*command).code == 0
        assert holding(db, "quokka") == holding(db, gone.run_id) == []
