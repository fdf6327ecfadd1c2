"""The journal keeps what was committed, refuses what must not be, and says plainly when the file is the trouble."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

import research
from orchestrator.errors import BadInput, StorageError
from orchestrator.model import events as ev
from research import runs
from research.config.question_file import load_settings
from research.wiring import Toolbox
from stores import database
from stores.journal import Journal
from stores.journal.listing import list_runs
from tests.support import command

QUESTION = "How tall is the Gull Rock light?"


@pytest.fixture
def settings(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "light.md").write_text("# Gull Rock\n\nThe Gull Rock light is 31 metres tall.\n")
    return {"sources": [{"docs": str(tmp_path / "notes")}], "judge": "lexical"}


@pytest.fixture
def finished(settings):
    return research.run(QUESTION, **settings, max_rounds=1)


@pytest.fixture
def journal(finished, db):
    with closing(Journal(db)) as journal:
        yield journal


def test_the_file_is_private_durable_and_in_wal_mode(journal, db):
    assert journal.rows("select * from pragma_journal_mode, pragma_synchronous") == [
        {"journal_mode": "wal", "synchronous": 2}
    ]
    if os.name != "nt":
        assert {
            file.stat().st_mode & 0o077 for file in db.parent.rglob("*") if file.is_file() and file.stat().st_size
        } == {0}


def test_the_plain_tables_tell_the_run(journal, finished):
    assert journal.rows("select question, status, rounds from runs") == [
        {"question": QUESTION, "status": "answered", "rounds": 1}
    ]
    assert journal.rows("select query, decision, decided_by from rounds") == [
        {"query": QUESTION, "decision": "answer", "decided_by": "lexical"}
    ]
    assert journal.result(finished.run_id) == finished


@pytest.mark.parametrize("sql", ["update events set data = '{}'", "delete from events where seq = 2"])
def test_events_are_append_only(journal, sql):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        journal.db.execute(sql)


@pytest.mark.anyio
async def test_the_database_refuses_a_round_past_max_rounds_a_hole_and_a_second_writer(journal, finished):
    last = journal.entries(finished.run_id)[-1]

    def append(seq, event):
        return journal.append([ev.Entry(last.run_id, seq, last.at, 0.0, event)])

    refused = [
        (append(last.seq + 1, ev.RoundStarted(round=2, queries=(), searches=())), "past max_rounds"),
        (append(last.seq + 1, ev.SearchEnded(round=2, queries=(), tried=())), "past max_rounds"),
        (append(last.seq + 2, ev.Resumed()), "is missing"),
        (append(last.seq, ev.Resumed()), "UNIQUE"),
    ]
    sharing_their_transaction = append(last.seq + 1, ev.Rechecked(quotes=()))
    for commit, why in refused:
        with pytest.raises(StorageError, match=why):
            await commit
    await sharing_their_transaction
    assert [entry.type for entry in journal.entries(last.run_id, after=last.seq)] == ["rechecked"]


@pytest.mark.anyio
async def test_a_full_disk_loses_no_committed_step(settings, db, monkeypatch):
    monkeypatch.setattr(database, "JOURNAL_PAGE_BYTES", 512)  # so that this short run needs more of them
    told = []
    async with Toolbox(db) as tools:

        def fill_the_disk(entry):
            told.append(entry)
            tools.journal.db.execute("pragma max_page_count = 1")  # SQLite keeps the pages it has, and adds none

        with pytest.raises(StorageError, match="disk is full"):
            await runs.start(tools, load_settings(given=settings | {"question": QUESTION}), on_event=fill_the_disk)
        assert tools.journal.entries(told[0].run_id) == told
    assert (await research.aresume()).status == "answered"


def test_a_locked_database_is_named_and_the_run_goes_on_afterwards(settings, db, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.05)
    others = []

    def lock(entry):
        if entry.type == "selected":
            others.append(sqlite3.connect(db, isolation_level=None, check_same_thread=False))
            others[0].execute("begin immediate")

    with pytest.raises(StorageError, match="locked by another program"):
        research.run(QUESTION, **settings, on_event=lock)
    others[0].close()
    assert research.resume().status == "answered"


def _newer(path):
    with closing(sqlite3.connect(path)) as other:
        other.execute("pragma user_version = 99")


def _foreign(path, version=0):
    with closing(sqlite3.connect(path)) as other:
        other.execute(f"pragma user_version = {version}")
        other.execute("create table customers (name)")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (_newer, "upgrade research-loop"),
        (_foreign, "another program's"),
        (lambda p: _foreign(p, version=1), "another program's"),
        (lambda p: p.write_text("x" * 999), "corrupt"),
    ],
)
def test_a_file_that_is_not_ours_to_write_is_refused_untouched(tmp_path, make, message):
    make(path := tmp_path / "other.db")
    before = path.read_bytes()
    done = command.research("runs", "--db", path)
    assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert path.read_bytes() == before


def test_deleting_the_caches_loses_no_run(settings, db, tmp_path):
    def die(entry):
        if entry.type == "selected":
            raise InterruptedError

    with pytest.raises(InterruptedError):
        research.run(QUESTION, **settings, on_event=die)
    database.beside(db, "any").parent.rename(tmp_path / "gone")
    assert "31 metres" in research.resume().claims[0].text


def test_a_prefix_must_name_one_run(settings, journal, finished):
    assert journal.find(finished.run_id[:4].upper()) == finished.run_id
    for wrong in ("", "%", "zz"):
        with pytest.raises(BadInput, match="No run"):
            journal.find(wrong)
    (row,) = journal.rows("select * from runs")
    journal.db["runs"].insert(row | {"run_id": f"{finished.run_id[:4]}zz"})
    with pytest.raises(BadInput, match="more than one"):
        journal.find(finished.run_id[:4])


def test_a_name_that_is_not_utf8_finds_no_run(journal):
    with pytest.raises(BadInput, match="No run"):
        journal.find("caf\udce9")


def test_runs_are_listed_newest_first_and_can_be_filtered(settings, journal, finished):
    later = research.run("Who won the 100% chess final?", **settings)
    assert [run.run_id for run in list_runs(journal, limit=9)] == [later.run_id, finished.run_id]
    assert [run.run_id for run in list_runs(journal, limit=9, status="answered")] == [finished.run_id]
    assert [run.run_id for run in list_runs(journal, limit=9, search="0% CHESS")] == [later.run_id]
    assert [run.run_id for run in list_runs(journal, limit=1, offset=1)] == [finished.run_id]


def test_eight_processes_share_one_new_database_and_index(settings, tmp_path, db):
    file = command.question_file(tmp_path, question=QUESTION, **settings)
    processes = [subprocess.Popen([*command.COMMAND, "run", file, "--json"], stdout=subprocess.PIPE) for _ in range(8)]
    assert [json.loads(process.communicate()[0])["status"] for process in processes] == ["answered"] * 8
    with closing(Journal(db)) as journal:
        assert len(list_runs(journal, limit=-1, status="answered")) == 8
        assert journal.rows("pragma integrity_check") == [{"integrity_check": "ok"}]


def test_an_old_sqlite_is_named_before_any_file_is_made(db, monkeypatch):
    assert database.sqlite_problem() is None
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    monkeypatch.setattr(database, "sqlite_problem", database.sqlite_problem.__wrapped__)
    with pytest.raises(StorageError, match=r"3\.35 or later is needed"):
        Journal(db)
    assert not db.exists()


def test_a_commit_waits_for_the_drive_on_macos_too(journal):
    assert journal.db.execute("pragma fullfsync").fetchone() == (1,)
