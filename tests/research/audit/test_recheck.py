"""`recheck` asks the sources again, records what it finds, and leaves the answer alone."""

import shutil

import pytest

from orchestrator.model.document import Document, Passage
from research.audit.recheck import _holds
from stores.journal.ownership import owning
from tests.support.agentize import RESOURCES, Site
from tests.support.audited import ask, events_of, forge
from tests.support.lighthouse import page
from tests.support.server import Reply

QUESTION = "When was the lighthouse at Skerry Point first lit?"
FACT = "The lighthouse at Skerry Point was first lit in 1874."
OTHER = "Seals rest on the rocks below, and visitors may watch them from the path in summer."


def found(ran):
    return ran.code, [quote["state"] for quote in ran.json["quotes"]]


def test_a_page_is_revalidated_and_each_change_is_told(server, cli, db):
    def unchanged(request):
        fresh = request.headers.get("If-None-Match") == '"1"'
        return Reply(status=304) if fresh else Reply(page("Skerry", FACT), headers={"ETag": '"1"'})

    server.routes["/light"] = unchanged
    run = ask({"question": QUESTION, "sources": [{"urls": f"{server.url}/light"}]}).run_id
    answer = cli("show", run, "--json").out
    assert found(cli("recheck", run, "--json")) == (0, ["there"])
    assert server.seen("/light")[-1].headers["If-None-Match"] == '"1"'
    changes = [
        (page("Skerry", OTHER, FACT.replace(" ", "\n  "), "New words."), "there"),
        (page("Skerry", FACT.replace("1874", "1875"), OTHER), "gone"),
        (page("Skerry", OTHER * 3, f"<span hidden>{FACT}</span>"), "gone"),
        (Reply("", 404), "gone"),
        (Reply("", 410), "gone"),
        (Reply("", 404, headers={"cf-mitigated": "challenge"}), "unreachable"),
        (Reply("", 403), "unreachable"),
        (Reply("", 503), "unreachable"),
    ]
    for server.routes["/light"], state in changes:
        assert found(cli("recheck", run, "--json")) == (0 if state == "there" else 3, [state])
    assert cli("show", run, "--json").out == answer
    assert [event["type"] for event in events_of(db, run)].count("rechecked") == 9
    assert cli("audit", run, "--requests").out.count("/light") == len(server.seen("/light")) == 10
    assert cli("audit", run, "--verify").code == 0
    assert 'class="badge unreachable"' in cli("show", run, "--html", "-").out


def test_a_quote_may_straddle_two_passages_but_not_end_inside_a_number():
    document = Document("", (Passage("It was first lit"), Passage("in 18745.")))
    assert _holds(document, "first lit in 18745") and not _holds(document, "in 1874")


def test_files_are_read_again(cli, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "light.txt").write_text(FACT)
    run, alone = (
        ask({"question": QUESTION, "sources": [{"docs": str(root)}]}).run_id for root in (folder, folder / "light.txt")
    )
    assert found(cli("recheck", run, "--json")) == (0, ["there"])
    (folder / "light.txt").write_text(OTHER)
    assert "no longer says this" in cli("recheck", run).out
    (folder / "light.txt").unlink()
    assert found(cli("recheck", run, "--json")) == found(cli("recheck", alone, "--json")) == (3, ["gone"])
    shutil.rmtree(folder)
    assert found(cli("recheck", run, "--json")) == (3, ["unreachable"])


def test_a_protected_site_needs_its_credentials_again(server, cli, monkeypatch):
    site = Site(server, {"light": f"# Skerry\n\n{FACT}"}, protected=True).install(monkeypatch)
    run = ask({"question": QUESTION, "sources": [site.source]}).run_id
    assert found(cli("recheck", run, "--json")) == (0, ["there"])
    assert site.seen(RESOURCES)[-1].headers["If-None-Match"]
    site.pages.clear()
    assert found(cli("recheck", run, "--json")) == (3, ["gone"])
    monkeypatch.delenv("SITE_TOKEN")
    ran = cli("recheck", run)
    assert ran.code == 3 and "unreachable" in ran.out and "SITE_TOKEN" in ran.out


def test_a_snippet_is_listed_apart_and_does_not_count(server, cli):
    server.routes["/search"] = {"results": [{"url": f"{server.url}/shut", "title": "Skerry", "content": FACT}]}
    run = ask({"question": QUESTION, "sources": [{"searxng": server.url}]}).run_id
    server.requests.clear()
    ran = cli("recheck", run)
    assert ran.code == 0 and "do not count" in ran.out and FACT in ran.out and not server.requests


@pytest.mark.parametrize("why", ["another process", "research resume"])
def test_a_run_that_is_owned_or_unfinished_is_refused(recorded, cli, db, why):
    if why == "research resume":
        forge(db, events_of(db, recorded.id)[:5])
    with owning(db, recorded.id):
        ran = cli("recheck", recorded.id)
    assert ran.code == 1 and why in ran.err


def test_a_wiki_page_that_was_deleted_is_gone(server, cli):
    entry = {"title": "Skerry Point", "extract": FACT, "snippet": "first lit"}
    server.routes["/api.php"] = lambda request: {"query": {"search": [entry], "pages": [entry]}}
    run = ask({"question": QUESTION, "sources": [{"mediawiki": f"{server.url}/api.php"}]}).run_id
    assert found(cli("recheck", run, "--json")) == (0, ["there"])
    entry["missing"] = True
    assert found(cli("recheck", run, "--json")) == (3, ["gone"])
