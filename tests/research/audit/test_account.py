"""`audit RUN` tells all that happened, and shows flagged text only when asked."""

import pytest

from research.render.text import UNSAFE
from tests.support import command
from tests.support.audited import SECRETS, ask, events_of, forge, sql
from tests.support.lighthouse import FACT, QUESTION, Lighthouse
from tests.support.server import Reply


def test_each_round_is_told_from_query_to_decision(recorded):
    told = command.research("audit", recorded.id[:5])
    assert told.returncode == 0
    _, one, two, three, answer = told.stdout.split("\n\n")[1:6]
    assert f"“{QUESTION}” (the question itself)" in one
    assert f"searxng {recorded.world.web.url}: 5 results" in one
    assert "0.90  read         Gull Rock" in one
    assert "attempt 1 failed: HTTP 503" in one and "attempt 2 failed" in one
    assert one.count("by the local screen: tells its reader") == 2 and "/tides: Jev took it for an injection" in one
    assert "A result from 127.0.0.1 (address withheld): Jev took it for an injection (0.97)" in one
    assert "Not enough: search again (search_more)" in one and "picked  “gull rock keeper”" in one
    assert "Decided by Jev. Confidence that it is enough: 0.10" in one
    assert "“gull rock keeper” (given by the user)" in two
    assert "Enough to answer" in three and "tokens" in three.splitlines()[0]
    assert FACT in answer and "In short  1871" in answer


def test_a_result_that_an_earlier_round_read_is_not_said_to_be_passed_over(serve, cli, monkeypatch):
    world = Lighthouse(serve)
    world.jev.install(monkeypatch)
    one, two = cli("audit", ask(world.settings, top_k=1).run_id).out.split("\n\n")[2:4]
    assert "passed over  Tides" in one and "read before  Gull Rock" in two


def test_only_jev_is_said_to_find_results_worth_reading(serve, cli):
    told = cli("audit", ask(Lighthouse(serve).settings, judge="lexical", model=None, max_rounds=1).run_id).out
    assert "put in order" in told and "worth reading" not in told


def test_json_gives_every_event(recorded, cli, db):
    stored = events_of(db, recorded.id)
    assert cli("audit", recorded.id, "--json", "--flagged").json == stored
    shown = cli("audit", recorded.id, "--json").json
    assert [(event["seq"], event["type"]) for event in shown] == [(event["seq"], event["type"]) for event in stored]
    assert shown[-1] == stored[-1]


@pytest.mark.parametrize(
    "form",
    [
        "audit",
        "audit --json",
        "audit --requests",
        "audit --requests --json",
        "audit --csv -",
        "show --html -",
    ],
)
def test_flagged_text_is_shown_only_when_asked_for_and_inert(recorded, cli, form):
    plain, asked = cli(*form.split(), recorded.id), cli(*form.split(), recorded.id, "--flagged")
    assert [word for word in SECRETS if word in plain.out] == []
    sent_to_jev = ("yakurl", "yaktitle", "yaksnippet", "lemurtext")
    wanted = sent_to_jev if "--requests" in form or "--csv" in form else SECRETS
    assert [word for word in wanted if word not in asked.out] == []
    assert FACT in plain.out
    assert not UNSAFE.search(asked.out)


def test_an_empty_a_failed_and_a_silent_service_are_told_apart(serve, cli, monkeypatch):
    world, empty, broken = Lighthouse(serve), serve(), serve()
    empty.routes["/search"], broken.routes["/search"] = {"results": []}, Reply("no", 403)
    world.jev.install(monkeypatch).trouble = lambda body: Reply({"answers": {}})
    sources = [{"searxng": server.url} for server in (world.web, empty, broken)]
    result = ask(world.settings, sources=sources, max_rounds=1, model=None)
    told = cli("audit", result.run_id).out
    assert f"{empty.url}: empty" in told and f"{broken.url}: failed: " in told
    assert "Decided by the lexical judge, since Jev gave no verdict (recorded as unknown)" in told
    assert cli("audit", result.run_id, "--verify").code == 0


def test_a_run_cut_anywhere_can_be_told_shown_and_verified(recorded, cli, db):
    events = events_of(db, recorded.id)
    cuts = {(event["type"], event["data"].get("step")): event["seq"] for event in events[:-1]}
    for cut in cuts.values():
        forge(db, events[:cut])
        told, page = cli("audit", recorded.id), cli("show", recorded.id, "--html", "-")
        assert "interrupted" in told.out and "Record verified" in page.out
        assert "zebra" not in told.out + page.out


def test_a_damaged_record_gets_a_message(recorded, cli, db):
    sql(db, "delete from events where seq = 3")
    told = cli("audit", recorded.id)
    assert told.code == 1 and "--verify" in told.err


@pytest.mark.parametrize(
    ("args", "named"),
    [
        ("", "Name a run"),
        ("nosuch", "nosuch"),
        ("--verify --requests", "not both"),
        ("--csv x --json", "not both"),
        ("--since soon", "such as 90d"),
        ("--since 99999999999y", "--since"),
        ("--host //", "--host"),
        ("--verify --digest abc", "--digest"),
        ("--verify --db nowhere.db", "no database"),
    ],
)
def test_bad_arguments_exit_2_and_are_named(recorded, cli, args, named):
    ran = cli("audit", *args.split())
    assert ran.code == 2 and named in ran.err


def test_a_file_that_is_no_journal_is_refused_untouched(cli, tmp_path):
    (junk := tmp_path / "junk.db").write_text("not a database " * 100)
    sql(other := tmp_path / "other.db", "create table t (x)", "pragma user_version = 1")
    sql(later := tmp_path / "later.db", "create table t (x)", "pragma user_version = 999")
    for path, named in ((junk, "corrupt"), (other, "another program"), (later, "format 999")):
        before, ran = path.read_bytes(), cli("audit", "--verify", "--db", path)
        assert ran.code == 1 and named in ran.err and path.read_bytes() == before
