"""What a released version stored opens, whole, in this one."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import research
from orchestrator.model.events import EVENT_TYPES
from stores.journal import Journal
from stores.journal.listing import list_runs
from stores.journal.migrations import MIGRATIONS
from tests.support import command
from tests.support.released import holds

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.fixture(params=sorted(FIXTURES.glob("format-*.db")), ids=lambda path: path.stem)
def expected(request, db):
    db.parent.mkdir()
    shutil.copy(request.param, db)
    return json.loads(request.param.with_suffix(".json").read_text(encoding="utf-8"))


def test_todays_format_has_a_fixture_with_every_type_of_event(tmp_path):
    shutil.copy(FIXTURES / f"format-{len(MIGRATIONS)}.db", tmp_path / "copy.db")
    with closing(sqlite3.connect(tmp_path / "copy.db")) as copy:
        assert {kind for (kind,) in copy.execute("select type from events")} == set(EVENT_TYPES)


def test_every_run_is_listed_and_shows_the_answer_that_it_gave(expected, db):
    with closing(Journal(db)) as journal:
        listed = [(run.run_id, run.status) for run in list_runs(journal, limit=-1)]
        assert listed == [(run["run_id"], run["status"]) for run in expected]
        for run in expected:
            result = journal.result(run["run_id"])
            assert holds(result and result.model_dump(mode="json"), run["result"])
        assert len(journal.rows("select * from batch_rows join runs using (run_id)")) == 2


def test_every_event_reads_back_whole(expected, db):
    with closing(Journal(db)) as journal:
        for row in journal.rows("select run_id, seq, data from events"):
            entry = journal.entries(row["run_id"], after=row["seq"] - 1)[0]
            assert holds(entry.as_dict()["data"], json.loads(row["data"]))


def test_every_run_still_verifies(expected):
    done = command.research("audit", "--verify")
    assert done.returncode == 0, done.stdout


def test_the_interrupted_run_can_be_finished(expected):
    (run,) = (run for run in expected if run["status"] == "interrupted")
    assert research.resume(run["run_id"]).claims


def stored(db, *tables):
    with closing(sqlite3.connect(db)) as plain:
        return [plain.execute(f"select * from {table} order by 1, 2").fetchall() for table in tables]


@pytest.fixture
def format_2(db):
    db.parent.mkdir()
    return shutil.copy(FIXTURES / "format-2.db", db)


def test_a_migration_that_is_killed_changes_nothing_and_the_next_keeps_every_row(format_2):
    tables = ("events", "requests", "rounds", "reading_failures", "manifests", "batch_rows")
    before, schema = stored(format_2, *tables), stored(format_2, "sqlite_master")
    dies = """import os, sys; from pathlib import Path
from stores.database import open_database; from stores.journal.migrations import MIGRATIONS
def last(db):
    db.execute("pragma cache_size = 1")  # so that what is not committed reaches the log
    MIGRATIONS[-1](db)
    os._exit(9)
open_database(Path(sys.argv[1]), [*MIGRATIONS[:-1], last], durable=True)"""
    assert subprocess.run([sys.executable, "-c", dies, format_2]).returncode == 9
    assert Path(f"{format_2}-wal").stat().st_size and stored(format_2, "sqlite_master") == schema
    Journal(format_2).close()
    assert stored(format_2, *tables) == before


def test_what_a_user_added_to_the_file_goes_on_working(format_2, tmp_path):
    with closing(sqlite3.connect(format_2)) as plain:
        plain.executescript("""
            create view answers as select run_id, json_extract(data, '$.result.question') from events
                where type = 'finished';
            create view forgotten as select * from no_such_table;
            create table "my notes" (run_id text, note text);""")
    (tmp_path / "light.txt").write_text("The light was first lit in 1874.")
    made = research.run("When was it lit?", sources=[{"docs": tmp_path / "light.txt"}], judge="lexical", db=format_2)
    assert (made.run_id, "When was it lit?") in stored(format_2, "answers")[0]
    assert command.research("purge", made.run_id, "--yes").returncode == 0


def test_a_damaged_event_does_not_keep_the_other_runs_shut(format_2):
    with closing(sqlite3.connect(format_2)) as plain:
        plain.executescript("""
            drop trigger events_are_not_edited;
            update events set data = substr(data, 1, 20) where run_id = (select min(run_id) from runs);""")
    with closing(Journal(format_2)) as journal:
        assert journal.entries(journal.rows("select max(run_id) as id from runs")[0]["id"])
