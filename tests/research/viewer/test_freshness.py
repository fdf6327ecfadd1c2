"""What a page or a list says is true now, or it says that it may not be."""

import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

from stores.journal.ownership import is_owned, owning
from tests.support.audited import events_of, forge, sql
from tests.support.viewing import asked


def begun(db, recorded, name, question="Why?", day="01"):
    start = events_of(db, recorded.id)[0]
    start["data"]["settings"]["question"] = question
    forge(db, [start | {"run_id": name, "at": f"2020-01-{day}T00:00:00.000Z"}])


def test_a_later_page_updates_and_says_when_it_cannot(recorded, site, browser, db, monkeypatch):
    monkeypatch.setattr("research.viewer.site.PAGE", 1)
    begun(db, recorded, "x1")
    with owning(db, "x1"):
        browser.open(f"{site.url}/?page=2")
        assert browser.texts(".runs .badge") == ["running"]
    browser.wait_to_read("interrupted", ".runs")
    site.close()
    browser.wait_to_read("Not updating")


def test_a_search_ignores_quotes_punctuation_and_accents_and_is_counted(recorded, site, browser, cli, db):
    begun(db, recorded, "x1", "What’s the e‑mail of the “Café” in Łódź?")
    for search in ("what's cafe", "whats CAFÉ", '"cafe" email', "e-mail lodz?", "cafe\u0301"):
        assert [run["run_id"] for run in cli("runs", "--search", search, "--json").json] == ["x1"]
    browser.open(site.url)
    assert browser.text("#total") == "2"
    browser.leave_by("/", *"what's cafe", "Enter")
    assert browser.text("#total") == "1" and "Café" in browser.text(".runs")
    for status, number in (("answered", 1), ("interrupted", 1), ("thin", 0)):
        assert f"Runs {number} " in site.read(f"/?status={status}&page=2")


def test_a_run_that_is_purged_while_its_page_is_open_is_shown_as_gone(recorded, site, browser, cli):
    browser.open(site.at(f"/runs/{recorded.id}"))
    cli("purge", recorded.id, "--yes")
    browser.wait_to_read("it is gone")
    assert "Gull" not in browser.value("document.documentElement.textContent")


def test_the_first_command_fills_this_list(site, browser, cli, tmp_path, monkeypatch):
    browser.open(site.url)
    (tmp_path / "a.md").write_text("The light was first lit in 1874.")
    command = browser.text(".command").replace("…", "When was it lit?").replace("DIR", str(tmp_path / "a.md"))
    monkeypatch.setenv("RESEARCH_DB", str(tmp_path / "another.db"))
    cli(*shlex.split(command)[1:], "--judge", "lexical", "--embedder", "none")
    browser.wait_to_read("When was it lit?", ".runs")


def test_two_who_ask_at_once_never_take_a_dead_run_for_a_live_one(recorded, site, browser, db):
    begun(db, recorded, "x1")
    with owning(db, "x1"):
        assert is_owned(db, "x1")
    with ThreadPoolExecutor(4) as pool:
        glances = [pool.submit(lambda: any(is_owned(db, "x1") for _ in range(1500))) for _ in range(4)]
        browser.open(f"{site.url}/?status=running")
        assert not any(glance.result() for glance in glances) and browser.text("#total") == "0"


def test_after_a_recheck_that_lost_the_quotes_the_warning_leads(site, browser, cli, tmp_path):
    run = asked(tmp_path, {"a.md": "The light was first lit in 1874."}, "When was the light first lit?").run_id
    browser.open(f"{site.url}/runs/{run}")
    assert browser.texts(".about .badge") == ["answered"]
    (tmp_path / "docs" / "a.md").write_text("The light was never lit.")
    assert cli("recheck", run).code == 3
    browser.wait_for("document.querySelector('main').innerText.startsWith('At the last recheck, every quote had gone')")
    assert not browser.texts(".badge.answered") and "quote gone" in site.read("/")
    assert "every quote had gone" in cli("audit", run).out.splitlines()[1] and "had gone" in cli("show", run).err


@pytest.mark.parametrize(
    "damage",
    ["data = '{'", "data = '[]'", "data = x'ff00'", "at = 'noon'", "at = x'ff'", "seconds = 'x'", "type = 'x'"],
)
@pytest.mark.parametrize("kind", ["run_started", "action_started"])
def test_a_damaged_event_gets_a_page_or_a_message(recorded, site, cli, db, damage, kind):
    events = events_of(db, recorded.id)
    forge(db, events[: max(n for n, event in enumerate(events) if event["type"] == "action_started") + 1])
    ((seq,),) = sql(db, f"select max(seq) from events where type = '{kind}'")
    sql(db, f"update events set {damage} where seq = {seq}")
    with owning(db, recorded.id):
        assert site.http.get("/").status_code == 200 and recorded.id in cli("runs").out
    reply = site.http.get(f"/runs/{recorded.id}")
    assert reply.status_code == 200 and f"Event {seq} " in reply.text
    for command in (["show", "--html", "-"], ["audit"], ["audit", "--json"], ["audit", "--requests"], ["show"]):
        done = cli(*command, recorded.id)
        assert done.code == 0 or done.err.startswith("Error: ")


def test_a_damaged_run_says_what_is_broken(recorded, site, browser, cli, db):
    sql(db, "update events set data = '{' where seq = 3")
    browser.open(f"{site.url}/runs/{recorded.id}")
    assert "damaged" in browser.text("h1") and "Event 3 " in browser.text() and not browser.complaints
    listed = cli("audit", "--requests")
    assert listed.code == 1 and "Event 3 " in listed.err and "[withheld]" in listed.out and "yak" not in listed.out
