"""Answers are accepted, edited and rejected beside their runs, least confident first."""

import csv
import io
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from stores.journal.batch_listing import find_batch
from stores.journal.records import Records
from stores.journal.review_queue import turn_of
from tests.support.audited import NASTY, sql
from tests.support.viewing import batch_of, lights


def test_a_batch_is_reviewed_from_the_keyboard_into_its_sheet(site, browser, tmp_path, db):
    (desk := lights(tmp_path, db)).run()
    sql(db, "update runs set confidence = iif(question like '%Skerry%', 0.9, 0.6) where question like '%light%'")
    browser.open(site.at(f"/batches/{batch_of(desk)}"))
    browser.leave_by("v")
    assert browser.text("h1") == "Who won the chess final?"
    browser.leave_by("b", *"Ada", "Enter", "e", *"Nobody", "Enter")
    assert "Fastnet" in browser.text("h1") and browser.texts(".document mark") == [
        "The Fastnet light was first lit in 1854."
    ]
    browser.leave_by("a")
    browser.leave_by("u")
    browser.leave_by("n", *"a wrong year", "Enter", "r")
    assert "Skerry" in browser.text("h1") and browser.text("#reviewed") == "2 of 3"
    browser.leave_by("a")
    assert browser.text("h1") == "All are reviewed" and not browser.complaints
    assert desk.sql("select reviewer, verdict, short_answer, note from reviews order by at") == [
        ("Ada", "edited", "Nobody", ""),
        ("Ada", "accepted", "", ""),
        ("Ada", "rejected", "", "a wrong year"),
        ("Ada", "accepted", "", ""),
    ]
    sheet = site.http.get(f"/batches/{batch_of(desk)}/download").content.decode("utf-8-sig")
    desk.run()
    for skerry, chess, fastnet in (csv.DictReader(io.StringIO(sheet)), desk.answers()):
        assert "1874" in skerry["answer"] and chess["short_answer"] == "Nobody" and not fastnet["answer"]
        assert any("Ada" in cell for cell in chess.values())


def test_skipping_goes_round_every_answer_once_though_rows_repeat(site, tmp_path, db):
    desk = lights(tmp_path, db)
    desk.rows(*({"question": f"Who won at {game}?"} for game in ("chess", "go", "chess", "darts")))
    desk.run()
    runs = list(dict.fromkeys(desk.column("run_id")))
    with closing(Records(db)) as records:
        for batch in (find_batch(records, batch_of(desk)), None):
            turns, order = {run: turn_of(records, run, batch) for run in (None, *runs)}, []
            for _ in runs:
                order.append(turns[order[-1] if order else None].after)
            assert sorted(order) == sorted(runs) and turns[order[-1]].after == order[0]
            assert [turns[run].before for run in order] == [None, *order[:-1]]


def test_a_new_short_answer_stops_at_the_long_one_before_it_is_saved(recorded, site, browser, db):
    browser.open(site.at(f"/runs/{recorded.id}/review"))
    browser.press("b", *"Ada", "Enter", "e", "x", "Escape")
    assert browser.value("document.getElementById('edit').open") is False
    browser.press("e", *"1872", "Enter", *"In 1872.")
    browser.leave_by("Tab", "Enter")
    assert sql(db, "select verdict, short_answer, answer from reviews") == [("edited", "1872", "In 1872.")]


def test_it_works_with_scripts_off(recorded, site, browser, db):
    browser.open(site.at(f"/runs/{recorded.id}/review"), scripts=False)
    browser.value("document.getElementById('reviewer').focus()")
    browser.press(*"Ada", "Enter")  # which gives no verdict
    browser.leave_by("Tab", "Tab", "Enter")
    assert sql(db, "select verdict from reviews") == [("rejected",)] and "Rejected by" in browser.text()


def test_a_review_is_appended_audited_and_purged_and_leaves_the_run_alone(recorded, site, cli, db):
    before = cli("audit", recorded.id, "--verify", "--json").json, cli("show", recorded.id, "--json").out
    for _ in "twice":
        site.review(recorded.id, "edited", short_answer="1872", note=f"quokkanote\r\n{NASTY}")
    assert "Edited by Ada" in site.read(f"/runs/{recorded.id}") and "Edited by Ada" in cli("show", recorded.id).err
    assert "<script>alert" not in site.http.get(f"/runs/{recorded.id}").text
    site.review(recorded.id, "withdrawn", reviewer="Bo")
    assert "Edited by Ada" not in site.read(f"/runs/{recorded.id}")
    assert before == (cli("audit", recorded.id, "--verify", "--json").json, cli("show", recorded.id, "--json").out)
    assert all(words in cli("audit", recorded.id).out for words in ("Edited by Ada", "“1872”", "Withdrawn by Bo"))
    assert [review["verdict"] for review in cli("audit", "--reviews", "--json").json] == ["edited", "withdrawn"]
    with closing(sqlite3.connect(db)) as connection:
        for statement in ("update reviews set note = ''", "delete from reviews"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                connection.execute(statement)
    assert cli("purge", recorded.id, "--yes").code == 0
    assert not any(b"quokkanote" in file.read_bytes() for file in db.parent.glob("research.db*") if file.is_file())


@pytest.mark.parametrize(
    ("verdict", "form", "said"),
    [("edited", {}, "needs an answer"), ("accepted", {"reviewer": " "}, "your name"), ("maybe", {}, "Accept, edit")],
)
def test_a_review_that_is_refused_loses_nothing_that_was_typed(recorded, site, db, verdict, form, said):
    reply = site.review(recorded.id, verdict, note="my long note", **form)
    assert reply.status_code == 400 and said in reply.text and ">my long note<" in reply.text
    assert not sql(db, "select * from reviews")


def test_a_retry_leaves_what_a_person_accepted(site, tmp_path, db):
    (desk := lights(tmp_path, db)).run()
    skerry, chess, fastnet = desk.column("run_id")
    site.review(skerry, "accepted")
    site.review(fastnet, "rejected")
    desk.run(retry=["answered", "thin", "no_evidence"])
    assert [run in (skerry, chess, fastnet) for run in desk.column("run_id")] == [True, False, False]


def test_the_releases_database_is_only_read_until_a_review(site, db):
    db.parent.mkdir()
    shutil.copy(Path(__file__).parents[2] / "fixtures" / "format-2.db", db)
    ((batch, run),) = sql(db, "select batch_id, run_id from batch_rows where row_id = '1'")
    paths = ("/?q=API", "/batches", f"/batches/{batch}", f"/runs/{run}", f"/runs/{run}/review?of={batch}")
    for version in (2, 3):
        assert all("How often is an API key" in site.read(path) or path == "/batches" for path in paths)
        assert "2 of 2 rows ended" in site.read("/batches") and sql(db, "pragma user_version") == [(version,)]
        site.review(run, "accepted")
