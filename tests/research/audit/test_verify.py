"""`audit --verify` passes every honest record, and names what was done to any other."""

import json

import pytest

import research
from orchestrator.policy import candidates, planning, selection
from tests.support.audited import ask, chain_again, events_of, first, forge, sql
from tests.support.jev import KEY
from tests.support.lighthouse import FACT, Lighthouse


def problems(cli, run_id, *more):
    ran = cli("audit", run_id, "--verify", "--json", *more)
    assert ran.code == (1 if ran.json["problems"] else 0) == (not ran.json["verified"])
    return "\n".join(f"{problem['check']}: {problem['message']}" for problem in ran.json["problems"])


def test_an_honest_run_passes_and_says_what_is_not_proved(recorded, cli, db):
    before, ran = db.read_bytes(), cli("audit", recorded.id, "--verify")
    assert ran.code == 0 and "is verified" in ran.out and "What this cannot prove" in ran.out
    assert db.read_bytes() == before
    assert sql(db, "select digest from runs")[0][0] in ran.out


def test_a_run_passes_when_paused_resumed_and_rechecked(serve, cli, monkeypatch):
    world = Lighthouse(serve)
    world.jev.install(monkeypatch)
    monkeypatch.setenv("TYPESAFE_API_KEY", "tsk-wrong")
    paused = ask(world.settings)
    assert paused.status == "paused" and not problems(cli, paused.run_id)
    kept = cli("audit", paused.run_id, "--verify", "--json").json["digest"]
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    assert research.resume(paused.run_id).status == "answered"
    assert cli("recheck", paused.run_id).code == 0
    assert not problems(cli, paused.run_id, "--digest", kept[:16].upper())
    told = cli("audit", paused.run_id).out
    assert "Paused: " in told and "Resumed." in told and "1 still there" in told


@pytest.mark.parametrize("budget", [{"tokens": 300}, {"seconds": 0.001}, {"seconds": 0.1}])
def test_a_run_that_spent_its_budget_passes(serve, cli, monkeypatch, budget):
    world = Lighthouse(serve)
    world.jev.install(monkeypatch)
    world.web.routes["/tides"] = lambda request: world.web.closing.wait(0.2) or "late"
    result = ask(world.settings, budget=budget)
    assert result.stop_reason == "budget" and not problems(cli, result.run_id)
    assert cli("audit", result.run_id).code == cli("show", result.run_id, "--html", "-").code == 0


def test_it_does_not_ask_what_this_release_would_choose(recorded, cli, monkeypatch):
    for module, name in ((candidates, "from_evidence"), (planning, "candidates"), (selection, "selected")):
        monkeypatch.setattr(module, name, None)
    assert not problems(cli, recorded.id)


def test_an_edit_is_named_with_or_without_new_digests(recorded, cli, db):
    sql(db, "update events set data = replace(data, 'born in 1871', 'born in 1917') where type = 'finished'")
    assert "(finished) does not match its digest" in problems(cli, recorded.id)
    chain_again(db)
    found = problems(cli, recorded.id)
    assert "the quote “Ada Brook was born in 1917” is in no passage of source [" in found and "digest" not in found


def test_a_hole_is_named(recorded, cli, db):
    last = len(events_of(db, recorded.id))
    sql(db, f"delete from events where seq in (7, {last})")
    found = problems(cli, recorded.id)
    assert "Event 7 is missing" in found and f"Event {last} is missing" in found


def test_the_removal_of_any_event_shows_though_numbers_and_digests_are_made_anew(recorded, cli, db):
    honest, events = db.read_bytes(), events_of(db, recorded.id)
    for seq in {(event["type"], event["data"].get("step")): event["seq"] for event in events}.values():
        db.write_bytes(honest)
        renumber = (f"update events set seq = 1 - seq where seq > {seq}", "update events set seq = abs(seq)")
        sql(db, f"delete from events where seq = {seq}", *renumber, "update runs set events = events - 1")
        chain_again(db)
        assert problems(cli, recorded.id), events[seq - 1]["type"]


@pytest.mark.parametrize(
    "action", ["r1.search.1", "r1.rank.jev", "r1.read.1.1", "r1.read.3.1", "r3.decide.jev.1", "write.model.1"]
)
def test_the_removal_of_a_whole_step_shows_though_the_tables_are_made_anew_too(recorded, cli, db, action):
    forge(db, [event for event in events_of(db, recorded.id) if event["data"].get("action") != action])
    assert "missing" in problems(cli, recorded.id) or "removed" in problems(cli, recorded.id)


def test_a_hidden_request_to_a_service_shows(recorded, cli, db):
    forge(db, [event for event in events_of(db, recorded.id) if event["data"].get("service") != "model"])
    assert "the request to it is missing" in problems(cli, recorded.id)


def _both_quotes(events):
    first(events, "written")["draft"]["claims"][0]["quotes"][0]["text"] = "born in 1917"
    _answer(events)["claims"][0]["citations"][0]["quote"] = "born in 1917"


def _answer(events):
    return first(events, "finished")["result"]


def _citation(events):
    return _answer(events)["claims"][0]["citations"][0]


def _settings(**changes):
    return lambda events: first(events, "run_started")["settings"].update(changes)


def _scores(**changes):
    return lambda events: next(iter(first(events, "ranked")["ranking"]["scores"].values())).update(changes)


def _never_vetted(events):
    for event in events:
        event["data"].get("verdict", {}).update(vetted=[])


FORGERIES = {
    "said to be screened by Jev": _never_vetted,
    "a pause holds an answer": lambda events: events[-1].update(type="paused"),
    "rechecked are not those": lambda events: events.append(events[-1] | {"type": "rechecked", "data": {"quotes": []}}),
    "“born in 1917” is not in the passage": _both_quotes,
    "quotes of claim 1 are not those": lambda events: _citation(events).update(quote=FACT[:9]),
    "is in no passage of source [4]": lambda events: _citation(events).update(source=4),
    "does not stand under “page 9”": lambda events: _citation(events).update(where="page 9"),
    "claim 1, “So”": lambda events: _answer(events)["claims"][0].update(text="So"),
    "short answer is “1917”": lambda events: _answer(events).update(short_answer="1917"),
    "source [1] is not as": lambda events: _answer(events)["sources"][0].update(url="https://example.com/"),
    "source [2] is not as": lambda events: _answer(events)["sources"][1].update(date="2030-01-01"),
    "confidence is 0.99": lambda events: _answer(events).update(confidence=0.99),
    "conflicts are not those": lambda events: _answer(events).update(conflicts=[{"text": "So", "sources": [1, 2]}]),
    "is not the code, list or table": lambda events: _citation(events).update(kinds="c"),
    "status is “thin”": lambda events: _answer(events).update(status="thin"),
    "tokens is 1 ": lambda events: _answer(events)["usage"].update(tokens=1),
    "round 1 was altered: decision is “answer”": lambda events: first(events, "decided").update(decision="answer"),
    "sufficiency is 0.4": lambda events: first(events, "decided").update(sufficiency=0.4),
    "round 3 was altered": lambda events: first(events, "assessed", -1)["verdict"].update(sufficiency=0.2),
    "decided_by is “local”": lambda events: first(events, "decided").update(decided_by="local"),
    "did not run the query that was picked": lambda events: first(events, "round_started", 1).update(queries=[]),
    "stopped as no_progress": lambda events: first(events, "stopped").update(reason="no_progress"),
    "its injection score is 0.9": _scores(injection=0.9),
    "a relevance of 0.1": _scores(relevance=0.1),
    "reading failed": lambda events: first(events, "reading_ended").update(failed=True),
    "max_rounds is 2": _settings(max_rounds=2),
    "top_k is 1": _settings(top_k=1),
    "budget.tokens (10) was spent": _settings(budget={"tokens": 10}),
    "budget.usd (0) was spent": _settings(budget={"usd": 0}),
    "budget.seconds (0.001) was spent": _settings(budget={"seconds": 0.001}),
    "domain lists rule out": _settings(include_domains=["example.com"]),
    "a confidential query": lambda events: first(events, "round_started")["searches"][0]["query"].update(
        confidential=True
    ),
    "ran twice": lambda events: first(events, "round_started", 2)["searches"][0]["query"].update(
        text="Gull  Rock keeper"
    ),
    "though the run is private": lambda events: (
        _settings(private=True)(events),
        first(events, "request_sent").update(url="https://example.com/"),
    ),
}


@pytest.mark.parametrize("named", FORGERIES)
def test_a_forgery_is_named_though_every_track_is_covered(recorded, cli, db, named):
    events = events_of(db, recorded.id)
    FORGERIES[named](events)
    forge(db, events)
    assert named in problems(cli, recorded.id)


def test_only_a_kept_digest_shows_a_forgery_that_fits_throughout(recorded, cli, db):
    kept = cli("audit", recorded.id, "--verify", "--json").json["digest"]
    forge(db, json.loads(json.dumps(events_of(db, recorded.id)).replace("1871", "1917")))
    assert not problems(cli, recorded.id)
    assert "No event has the digest that you kept" in problems(cli, recorded.id, "--digest", kept)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("update rounds set decision = 'answer' where round = 1", "rounds.decision for round 1 is “answer”"),
        ("update runs set short_answer = '1917'", "runs.short_answer for the run is “1917”"),
        ("update requests set body = '' where service = 'model'", "requests.body for event"),
        ("delete from reading_failures", "reading_failures has lost its row"),
        ("delete from runs", "runs has lost its row"),
        ("delete from events", "Events 1 to"),
        ("insert into requests select run_id, 999, '', '', '', '', '', '' from runs", "no event accounts for"),
        ("update events set data = '{' where seq = 4", "Event 4 cannot be read"),
        ("update events set data = '[]' where seq = 1", "Event 1 cannot be read"),
        ("update events set data = x'ff00' where seq = 4", "Event 4 cannot be read"),
        ("update events set data = cast(x'fffe' as text) where seq = 4", "Event 4 cannot be read"),
        ("update events set type = 'later' where seq = 4", "Event 4 cannot be read"),
        ("update events set seconds = 'soon' where seq = 4", "Event 4 cannot be read"),
        ("update events set seq = 'x' where seq = 4", "Event 4 is missing"),
        ("update events set action = 'other' where seq = 4", "not its own"),
        ("update events set data = json_set(data, '$.keys[0]', 'x') where type = 'selected'", "cannot follow"),
        ("update events set data = json_set(data, '$.verdict.next_query', 9) where type = 'assessed'", "no earlier"),
    ],
)
def test_damage_is_named_and_never_crashes(recorded, cli, db, change, named):
    sql(db, change)
    ran = cli("audit", "--verify")
    assert ran.code == 1 and named in ran.out and f"Run {recorded.id} FAILS" in ran.out


def test_with_no_run_named_all_are_checked(recorded, cli, db, tmp_path):
    (tmp_path / "notes.txt").write_text("The light was first lit in 1874.")
    other = ask({"question": "When was the light first lit?", "sources": [{"docs": str(tmp_path / "notes.txt")}]})
    assert "Checked 2 runs and 1 tool call: all verified" in cli("audit", "--verify").out
    sql(db, f"update runs set rounds = 9 where run_id = '{other.run_id}'")
    ran = cli("audit", "--verify", "--json")
    assert ran.code == 1
    verified = {run["run_id"]: run["verified"] for run in ran.json["runs"]}
    assert (verified.pop(recorded.id), verified.pop(other.run_id), *verified.values()) == (True, False, True)
