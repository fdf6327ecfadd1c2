"""A report: its plan, its sections, its one budget, and what a failure or a kill leaves of it."""

import json
import os
import signal
import sqlite3
from collections import Counter
from contextlib import closing, suppress

import pytest

import research
from research import runs
from tests.support import command, kiln
from tests.support.audited import sql
from tests.support.jev import Jev
from tests.support.kiln import OUTLINE, Engine, problems, said
from tests.support.model import StandInModel, honest


def plan(*sections, subjects=()):
    return {"subjects": list(subjects), "sections": [{"heading": h, "question": q} for h, q in sections]}


def test_an_outline_gives_a_run_for_each_section_and_one_list_of_references(tmp_path, db):
    outline = ["What does it cost?", "How many seats does it have?", "Who won the chess final?", "What is its price?"]
    result = research.report("The Team plan", outline=outline, **kiln.folder(tmp_path))

    cost, seats, chess, again = result.sections
    assert [section.heading for section in result.sections] == outline
    assert ("40 euros" in cost.claims[0].text, "25 seats" in said(seats)) == (True, True)
    assert (result.status, chess.status, chess.claims) == ("thin", "no_evidence", [])
    assert "Who won the chess final? Nothing was found." in result.gaps
    assert "40 euros" not in said(again) and "See “What does it cost?”" in again.note
    assert [source.n for source in result.sources] == list(range(1, len({s.url for s in result.sources}) + 1))
    assert result.sources[seats.claims[0].citations[0].source - 1].id == "team.md"
    assert result.claims and all(claim.text in said(cost) + said(seats) for claim in result.claims)
    assert research.resume(seats.run_id).parent == result.run_id
    assert problems(db, result.run_id) == []


def test_with_no_outline_and_no_model_the_sections_are_the_sources_headings(tmp_path, db):
    settings = kiln.folder(tmp_path)
    result = research.report("An overview of backups", **settings)

    by_heading = {section.heading: said(section) for section in result.sections}
    assert set(by_heading) == {"Backups", "Backup schedule", "Restoring a backup", "Backup encryption"}
    assert "kept for 14 days" in by_heading["Backup schedule"] and "14 days" not in by_heading["Backups"]
    assert (result.status, len(result.claims), problems(db, result.run_id)) == ("answered", 4, [])
    assert len(research.report("Backups", max_sections=2, **settings).sections) == 2
    assert research.report("The chess final", **settings).status == "no_evidence"


def test_a_model_plans_from_what_was_found_and_compares_in_a_table(tmp_path, server, db):
    model = StandInModel(server)
    model.queue(plan(("Price", "What price does the {subject} cost?"), subjects=["Team plan", "Solo plan"]))
    result = research.report("Team plan and Solo plan compared", model=model.spec, **kiln.folder(tmp_path))

    assert "25 seats" in str(model.tasks[0]["passages"])
    row = next(line for line in research.to_markdown(result).splitlines() if line.startswith("| Price"))
    _, _, team, solo, _ = row.split("|")
    assert ("40 euros" in team, "[1]" in team, "9 euros" in solo, "[2]" in solo) == (True,) * 4
    assert problems(db, result.run_id) == []


def test_a_model_that_cannot_plan_leaves_that_to_the_headings(tmp_path, server):
    model = StandInModel(server)
    model.queue("I would rather not.")
    result = research.report("Backups", model=model.spec, **kiln.folder(tmp_path))
    assert "Backup schedule" in [section.heading for section in result.sections]
    assert any("gave no plan" in gap for gap in result.gaps)


@pytest.mark.parametrize("with_model", [False, True])
def test_a_plan_made_from_confidential_text_reaches_no_public_source(tmp_path, serve, with_model):
    engine, model = Engine(serve()), StandInModel(serve())
    model.queue(plan(("Secret", "What is the Zanzibar takeover?")))
    memo = {"memo.md": "# Zanzibar takeover\n\nThe merger is planned for March, and nobody outside may know of it.\n"}
    sources = kiln.folder(tmp_path, memo)["sources"] + engine.settings["sources"]
    result = research.report("The merger", sources=sources, judge="lexical", model=model.spec if with_model else None)
    assert "planned for March" in said(result.sections[0])
    assert engine.queries == ["The merger"]


def test_a_failed_section_is_shown_as_that_and_the_rest_stand(server, db):
    engine = Engine(server)
    engine.refused = ["upload"]
    result = research.report("Old data", outline=OUTLINE, **engine.settings)
    assert (result.status, [s.status for s in result.sections]) == ("thin", ["answered", "paused", "answered"])
    assert "It failed" in result.sections[1].note and "403" in result.sections[1].note
    assert problems(db, result.run_id) == []


def test_when_every_section_fails_the_report_pauses_and_resumes_as_one(server, db):
    engine = Engine(server)
    engine.refused = [""]
    paused = research.report("Old data", outline=OUTLINE[::2], **engine.settings)
    assert paused.status == "paused" and paused.gaps[0].endswith(f"research resume {paused.run_id}")
    engine.refused = []
    result = research.resume(paused.sections[0].run_id)
    assert (result.run_id, result.status, problems(db, result.run_id)) == (paused.run_id, "answered", [])


def test_sections_share_pages_and_one_budget(serve):
    engine, model = Engine(serve()), StandInModel(serve())
    model.queue(plan(("Backups", OUTLINE[0]), ("Logs", OUTLINE[2])))
    result = research.report("What is kept?", model=model.spec, budget={"tokens": 3000}, **engine.settings)
    spent = [research.resume(section.run_id).usage.tokens for section in result.sections]
    assert all(spent) and sum(spent) < result.usage.tokens <= 3000
    assert (len(engine.server.seen("/backups")), len(engine.server.seen("/logs"))) == (1, 1)
    assert [run["tokens"] for run in json.loads(command.research("runs", "--json").stdout)] == [result.usage.tokens]
    sent = json.loads(command.research("audit", result.run_id, "--requests", "--json").stdout)
    assert sum(request["url"].endswith("/chat/completions") for request in sent) == len(model.requests)


def test_a_kill_after_each_finished_step_repeats_no_request(serve, db, monkeypatch):
    # One section's kills also cut what the other has under way, as often as their timing has it.
    monkeypatch.setattr(runs, "RULES", runs.RULES.model_copy(update={"starts": 40}))
    engine, model = Engine(serve()), StandInModel(serve())
    sections = plan(("Backups", OUTLINE[0]), ("Logs", OUTLINE[2]))
    model.otherwise = lambda body: sections if "outline" in str(body["response_format"]) else honest(body)
    done, again, result = set(), [], None

    def die(entry):
        step = (entry.run_id, getattr(entry.event, "action", None))
        if entry.type == "action_started" and step in done:
            again.append(step)
        if entry.type in ("searched", "page_read", "outlined", "written", "finished", "divided", "section_ended"):
            done.add(step)
            raise InterruptedError

    with suppress(InterruptedError):
        research.report("What is kept?", model=model.spec, budget={"tokens": 9000}, on_event=die, **engine.settings)
    with closing(sqlite3.connect(db)) as journal:
        (run_id,) = journal.execute("select run_id from runs").fetchone()
    for _ in range(40):
        with suppress(InterruptedError):
            result = result or research.resume(run_id, on_event=die)

    assert again == [] and len(done) >= 8
    assert ("14 days" in said(result.sections[0]), "90 days" in said(result.sections[1])) == (True, True)
    assert Counter(body["response_format"]["json_schema"]["name"] for body in model.requests)["outline"] == 1
    assert result.usage.tokens <= 9000 and problems(db, run_id) == []


def test_a_process_that_is_killed_among_its_sections_is_resumed_with_no_request_repeated(serve, db, tmp_path):
    engine, model = Engine(serve()), StandInModel(serve())
    settings = engine.settings | {"outline": OUTLINE, "model": model.spec, "budget": {"tokens": 9000}}
    file = command.question_file(tmp_path, question="Old data", **settings)
    with command.stalled(model.server, "/v1/chat/completions", len(OUTLINE), "report", file):
        searched, opened = list(engine.queries), len(engine.server.requests)
    result = research.resume()
    assert (result.status, len(result.sections), problems(db, result.run_id)) == ("answered", 3, [])
    assert (engine.queries, len(engine.server.requests)) == (searched, opened) and result.usage.tokens <= 9000


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
@pytest.mark.parametrize(("kind", "outline"), [("run", []), ("report", OUTLINE[:1])])
def test_ctrl_c_is_not_held_against_the_step_that_it_stops(serve, db, tmp_path, kind, outline):
    engine, model = Engine(serve()), StandInModel(serve())
    file = command.question_file(tmp_path, question=OUTLINE[0], outline=outline, model=model.spec, **engine.settings)
    for nth, args in enumerate([(kind, file), ("resume",), ("resume",)], 1):
        with command.stalled(model.server, "/v1/chat/completions", nth, *args) as process:
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
    result = research.resume()
    assert (result.status, result.gaps, problems(db, result.run_id)) == ("answered", [], [])
    assert result.usage.tokens > 0 and len(model.server.seen("/v1/chat/completions")) == 4
    assert command.research("audit", result.run_id).stdout.count("interrupted: it was stopped on request\n") == 3


def test_verifying_finds_a_section_that_was_removed_and_a_summary_that_was_changed(tmp_path, db):
    result = research.report("Kiln", outline=OUTLINE[:2], **kiln.folder(tmp_path))
    edit = "update events set data = json_set(data, '$.result.claims[0].text', 'All is lost.')"
    removal = (f"delete from {table} where run_id = '{result.sections[1].run_id}'" for table in ("runs", "events"))
    sql(db, f"{edit} where run_id = '{result.run_id}' and type = 'finished'", *removal)
    found = " ".join(problems(db, result.run_id))
    assert "“All is lost.” is in no section" in found and "its own run is missing" in found


def test_a_question_with_parts_is_answered_part_by_part(tmp_path, db):
    settings = kiln.folder(tmp_path)
    result = research.run("How do the Team plan and the Solo plan differ on price?", **settings)
    assert [(s.subject, s.aspect) for s in result.sections] == [("Team plan", "price"), ("Solo plan", "price")]
    assert ("40 euros" in said(result), "9 euros" in said(result), result.status) == (True, True, "answered")
    assert problems(db, result.run_id) == []

    both = "How long are old backups kept, and what is the largest upload?"
    assert "14 days" in (text := said(research.run(both, **settings))) and "250 MB" in text
    assert research.run(both, max_rounds=1, **settings).sections == []
    assert research.run("When does a backup run? How long are old backups kept?", **settings).sections == []


def test_a_passage_that_only_has_the_words_of_both_subjects_settles_no_comparison(tmp_path):
    files = {
        "a.md": "# Backends\n\nThe difference between the apply and merge backends of kiln rebase is small.",
        "b.md": "# Joining\n\nKiln merge is the command that joins two lines of work.",
    }
    result = research.run("What is the difference between kiln merge and kiln rebase?", **kiln.folder(tmp_path, files))
    assert "joins two lines" in said(result.sections[0])


def test_sources_that_disagree_are_named_by_the_reports_own_numbers(tmp_path, db):
    policy = "# Travel policy\n\nValid from 1 March {}.\n\n## Meals\n\nThe daily meal allowance is {} euros.\n"
    files = kiln.MANUAL | {"travel-2021.md": policy.format(2021, 30), "travel-2024.md": policy.format(2024, 45)}
    outline = [OUTLINE[1], "What is the daily meal allowance?"]
    result = research.report("Kiln", outline=outline, **kiln.folder(tmp_path, files))
    (conflict,) = result.conflicts
    assert [result.sources[n - 1].id for n in conflict.sources] == ["travel-2024.md", "travel-2021.md"]
    assert "## Where the sources disagree" in research.to_markdown(result) and problems(db, result.run_id) == []


def test_with_jev_and_no_model_the_sections_come_from_the_pages_that_were_read(serve, db, monkeypatch):
    engine, jev = Engine(serve()), Jev(serve())
    for name, value in jev.env.items():
        monkeypatch.setenv(name, value)
    result = research.report("What is kept", **engine.settings | {"judge": "jev"})
    assert {section.heading: section.status for section in result.sections} == {
        "Backups": "answered",
        "Logs": "answered",
    }
    assert (result.screening, engine.queries, problems(db, result.run_id)) == ("jev+local", ["What is kept"], [])
