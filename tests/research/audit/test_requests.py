"""`audit --requests` lists exactly what left the machine."""

import csv
from contextlib import closing

import pytest

from orchestrator.model.events import Entry, RequestSent
from research.render.cells import text_cell
from stores.database import transaction
from stores.journal import Journal
from stores.journal.tables import write_entries
from tests.support.audited import sql
from tests.support.jev import KEY


def sent(db, name, at, url, body=""):
    event = RequestSent(action="tool", service="jev", method="POST", url=url, body=body)
    with closing(Journal(db)) as journal, transaction(journal.db):
        write_entries(journal.db, [Entry(name, 1, f"{at}T12:00:00.000Z", 0.0, event)])


def test_the_list_is_what_the_servers_received(recorded, cli):
    listed = cli("audit", recorded.id, "--requests", "--json", "--flagged")
    received = [(f"{s.url}{r.target}", r.body.decode()) for s in recorded.world.servers for r in s.requests]
    assert sorted((row["url"], row["body"]) for row in listed.json) == sorted(received)
    assert KEY not in listed.out


def test_what_prepared_a_run_is_purged_with_it(recorded, cli):
    assert "/api/tags" in cli("audit", recorded.id, "--requests").out
    assert cli("purge", recorded.id, "--yes").code == 0 and cli("audit", "--requests", "--json").json == []


def test_a_passage_that_the_judge_flagged_is_withheld_though_no_result_was(recorded, cli, db):
    sql(db, "update rounds set flagged = 0")
    assert ["lemurtext" in cli("audit", "--requests", *more).out for more in ([], ["--flagged"])] == [False, True]


@pytest.mark.parametrize(
    ("args", "names"),
    [
        ("--requests", "abc"),
        ("--since 2021-01-01", "bc"),
        ("--since 2021-06-01T12:00:01Z", "c"),
        ("--since 30m", ""),
        ("--since 100Y", "abc"),
        ("--host Example.COM", "ab"),
        ("--host https://api.example.com:443/v1", "b"),
        ("--host example.com --since 2021-01-01", "b"),
        ("tool-c --requests", "c"),
    ],
)
def test_filters(cli, db, args, names):
    sent(db, "tool-a", "2020-06-01", "https://example.com/")
    sent(db, "tool-b", "2021-06-01", "https://api.example.com/")
    sent(db, "tool-c", "2022-06-01", "https://notexample.com/")
    assert [row["run_id"] for row in cli("audit", *args.split(), "--json").json] == [f"tool-{n}" for n in names]


def test_csv_keeps_text_as_text(cli, db, tmp_path):
    sent(db, "tool-a", "2020-06-01", "https://example.com/a_(b)?x=1&y=%2F", '=SUM(A1),"北京"\n\x1b[31m[bold]')
    assert cli("audit", "--requests", "--csv", tmp_path / "out.csv").code == 0
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert row["url"] == "https://example.com/a_(b)?x=1&y=%2F"
    assert row["body"] == '\'=SUM(A1),"北京"\n<U+001B>[31m[bold]'


@pytest.mark.parametrize("text", ["=1", "+1", "-1", "@a", " =1", "\t1", "\r=1", "\n=1", "\x1b[0m=1", "＝1"])
def test_no_cell_starts_a_formula(text):
    assert text_cell(text).startswith("'")


def test_an_export_never_replaces_the_database(recorded, cli, db, tmp_path):
    for target in (db, tmp_path, tmp_path / "no" / "such.csv"):
        assert cli("audit", "--csv", target).code == cli("show", recorded.id, "--html", target).code == 2
    assert cli("audit", "--verify").code == 0
