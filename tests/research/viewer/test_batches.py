"""A batch and a grid have pages of their own."""

import re
import shlex

from research.grid.job import GridJob
from tests.support.audited import sql
from tests.support.batches import Desk, Vendors
from tests.support.server import Reply
from tests.support.viewing import batch_of, lights


def rows(site, path):
    return re.findall(r'class="id quiet"[^>]*>([^<]*)', site.http.get(path).text)


def test_rows_stand_in_the_sheets_order_and_are_filtered_and_paged(site, tmp_path, db, monkeypatch):
    (desk := lights(tmp_path, db)).run()
    path = f"/batches/{batch_of(desk)}"
    site.review(desk.column("run_id")[2], "accepted")
    assert rows(site, path) == ["L-9", "L-2", "L-5"] and "3 of 3 rows" in site.read(path)
    assert rows(site, f"{path}?review=unreviewed&status=answered") == ["L-9"]
    assert rows(site, f"{path}?review=accepted") == ["L-5"] and "1 reviewed" in site.read("/batches")
    assert "answers.csv · L-5" in site.read("/")
    monkeypatch.setattr("research.viewer.routes.batches.ROWS", 2)
    assert rows(site, f"{path}?page=2") == ["L-5"] and 'rel="next"' in site.http.get(path).text


def test_a_row_shows_its_latest_attempt_and_goes_with_its_run(site, cli, tmp_path, db):
    (desk := lights(tmp_path, db)).run()
    first = desk.column("run_id")[1]
    desk.run(retry=["thin", "no_evidence"])
    latest, path = desk.column("run_id")[1], f"/batches/{batch_of(desk)}"
    assert re.search(f"{latest}.*1 earlier attempt.*{first}", site.http.get(path).text, re.DOTALL)
    assert "This is an earlier attempt" in site.read(f"/runs/{first}")
    assert [cli("purge", run, "--yes").code for run in (first, latest)] == [0, 0]
    assert rows(site, path) == ["L-9", "L-5"] and "Purged: 1 row" in site.read(path) and b"chess" not in db.read_bytes()


def test_a_row_that_has_not_ended_says_why_and_names_the_batchs_own_command(site, browser, cli, server, tmp_path, db):
    desk = Desk(tmp_path, db, sources=[(vendors := Vendors(server)).source])
    vendors.trouble = lambda query: Reply("Forbidden", 403)
    desk.rows({"id": "a", "question": "Where was vendor1 founded?"}, {"id": "b", "question": ""})
    assert cli(*desk.arguments()).code == 1
    browser.open(site.at(f"/batches/{batch_of(desk)}"))
    paused, invalid = browser.texts(".rows .what > span")
    assert "403" in paused and "question" in invalid
    browser.leave_by("j", "Enter")
    command, ((run,),) = browser.text(".command"), sql(db, "select run_id from runs")
    assert shlex.split(command)[3:5] == ["research", "batch"] and str(desk.out) in command
    for said in (browser.text(), cli("show", run).out, cli("audit", run).out, cli("recheck", run).err):
        assert "research resume" not in said and "research batch" in said
    assert str(tmp_path) not in cli("show", run, "--html", "-").out


def test_a_grid_has_a_row_for_each_file_and_a_column_for_each_question(site, browser, tmp_path, db):
    desk = lights(tmp_path, db)
    desk.rows(
        {"id": "lit", "question": "When was the light first lit?"}, {"id": "who", "question": "Who won at chess?"}
    )
    desk.run(kind=GridJob)
    browser.open(site.at(f"/batches/{batch_of(desk)}"), width=360)
    assert browser.texts("th[scope=row]") == ["Fastnet.md", "Skerry.md"] and len(browser.texts("th[scope=col]")) == 3
    cells = browser.texts("td")
    assert "1854" in cells[0] and "1874" in cells[2] and browser.value("document.documentElement.scrollWidth") <= 360
    assert rows(site, f"/batches/{batch_of(desk)}?status=answered") == ["Fastnet.md, lit", "Skerry.md, lit"]
    assert b"1874" in site.http.get(f"/batches/{batch_of(desk)}/download").content
