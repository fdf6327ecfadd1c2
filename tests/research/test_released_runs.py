"""The runs that release 515d6c8 stored show the same, verify with the same digest, and resume, whatever the rules."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

import research
from orchestrator.policy import evidence, selection
from research.audit.verify import Verifier
from stores.journal.records import Records
from tests.support import command
from tests.support.harbour import FOLDER, RUNS, SETTINGS, harbour
from tests.support.released import holds

EXPECTED = {run["name"]: run for run in map(json.loads, (RUNS / "expected.jsonl").read_text("utf-8").splitlines())}


@pytest.fixture(autouse=True)
def released(db):
    db.parent.mkdir()
    shutil.copyfile(RUNS / "research.db", db)


@pytest.fixture
def world(monkeypatch):
    with harbour() as made:
        for name, value in made.env.items():
            monkeypatch.setenv(name, value)
        yield made


def proofs(db):
    with closing(Records(db)) as records, closing(Verifier(records)) as verifier:
        return {row["run_id"]: verifier.verify(row["run_id"]) for row in records.rows("select run_id from runs")}


def problems(db):
    return [problem for proof in proofs(db).values() for problem in proof.problems]


def test_each_shows_the_same_and_is_listed_as_it_was(db):
    listed = {run["run_id"]: run["status"] for run in json.loads(command.research("runs", "--json").stdout)}
    assert listed == {run["run_id"]: run["status"] for run in EXPECTED.values()}
    assert set(listed.values()) == {"answered", "thin", "paused", "interrupted"}
    with closing(Records(db)) as records:
        for run in EXPECTED.values():
            result = records.result(run["run_id"])
            assert holds(result and result.model_dump(mode="json"), run["result"]), run["name"]


def test_a_page_is_made_of_a_run_with_merges_bans_and_snippets():
    run = EXPECTED["answered"]
    page = command.research("show", run["run_id"], "--html", "-")
    assert page.returncode == 0 and "cannot be trusted" not in page.stdout
    assert run["result"]["claims"][0]["citations"][0]["quote"] in page.stdout and run["proof"]["digest"] in page.stdout


def test_each_verifies_with_the_digest_that_the_release_printed(db):
    found = proofs(db)
    for run in EXPECTED.values():
        proof, facts = found[run["run_id"]], ("verified", "digest", "events", "decisions", "quotes", "problems")
        assert proof.verified and [getattr(proof, fact) for fact in facts] == [run["proof"][fact] for fact in facts]


def test_each_unfinished_one_resumes_to_the_end_and_keeps_its_events(db, world):
    for run in (run for run in EXPECTED.values() if "resumed" in run):
        result = research.resume(run["run_id"])
        assert (result.status, result.short_answer) == (run["resumed"]["status"], run["resumed"]["short_answer"])
        with closing(Records(db)) as records, closing(Verifier(records)) as verifier:
            assert verifier.verify(run["run_id"], run["proof"]["digest"]).problems == [], run["name"]


@pytest.mark.parametrize(
    ("sheet", "config", "out", "rows"),
    [("in.csv", "base.yaml", "out.csv", 4), ("docs-in.csv", "docs.yaml", "docs-out.jsonl", 1)],
    ids=["half done", "done"],
)
def test_a_batch_goes_on_and_repeats_no_finished_row(db, world, sheet, config, out, rows):
    for name in (sheet, config, out):
        shutil.copy(RUNS / name, FOLDER)
    done = command.research("batch", sheet, "--config", config, "--out", out, cwd=FOLDER)
    assert done.returncode == 0, done.stderr
    with (FOLDER / out).open(encoding="utf-8-sig", newline="") as file:
        answers = list(csv.DictReader(file) if out.endswith(".csv") else map(json.loads, file))
    assert len(answers) == rows and {answer["status"] for answer in answers} <= {"answered", "thin"}
    begun = [EXPECTED[f"row-{name}"] for name in ((1, 2, 3) if rows == 4 else ("docs",))]
    assert [answer["run_id"] for answer in answers[:3]] == [run["run_id"] for run in begun]
    now = proofs(db)
    assert len(now) == len(EXPECTED) + rows - len(begun) and all(proof.verified for proof in now.values())
    assert all(now[run["run_id"]].digest == run["proof"]["digest"] for run in begun if run["result"])


def test_other_rules_of_selection_and_evidence_change_new_runs_and_no_stored_one(db, world, tmp_path, monkeypatch):
    def cited():
        return [source.url for source in research.run(**SETTINGS | {"judge": "lexical", "model": None}).sources]

    def changed(module, name, **changes):
        rule = getattr(module, name)

        def other(state):
            event = rule(state)
            return event.model_copy(update={field: change(getattr(event, field)) for field, change in changes.items()})

        monkeypatch.setattr(module, name, other)

    before = cited()
    changed(selection, "screened", keys=lambda keys: keys[::-1], merged=lambda merged: merged[::-1])
    changed(selection, "selected", keys=lambda keys: keys[::2])
    changed(evidence, "reading_ended", order=lambda order: order[::-1][:3])
    assert cited() != before

    stored = [shutil.copy(path, tmp_path) for path in sorted(RUNS.parent.glob("format-*.db"))]
    assert len(stored) >= 2
    for path in (db, *map(type(db), stored)):
        assert proofs(path) and problems(path) == []


def test_the_runs_hold_each_case_that_folding_must_work_out(db):
    with closing(sqlite3.connect(db)) as stored:
        events = "\n".join(f"{kind} {data}" for kind, data in stored.execute("select type, data from events"))
    for sign in ("utm_source", "/old-tides", '"snippets":["http', '"by":"local"', '"by":"jev"', '"vetted":["e'):
        assert sign in events
