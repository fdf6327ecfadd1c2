"""What a released version stored opens, whole, in this one."""

import json
import shutil
import sqlite3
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
