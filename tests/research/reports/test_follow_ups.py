"""A follow-up knows what it points back to, and searches only for what the run before it had not read."""

import pytest

import research
from research.audit import purge
from stores.journal import Journal
from tests.support import kiln
from tests.support.command import question_file
from tests.support.kiln import Engine, problems, said
from tests.support.papers import work, works


def test_it_keeps_the_settings_and_knows_what_it_means(tmp_path, monkeypatch):
    first = research.run("How many seats does the Solo plan have?", **kiln.folder(tmp_path))
    monkeypatch.setenv("RESEARCH_CONFIG", str(question_file(tmp_path, sources=[{"docs": "elsewhere"}])))
    second = research.run("What does it cost?", follow=first.run_id[:6])
    third = research.run("And what about the Team plan?", follow=second.run_id)

    assert (second.parent, second.question) == (first.run_id, "What does it cost?")
    assert "9 euros" in second.claims[0].text and "40 euros" in third.claims[0].text
    assert "Read as: What does Team plan cost?" in research.to_markdown(third)


def test_it_searches_only_for_what_is_missing(server, db):
    engine = Engine(server)
    first = research.run("How long are backups kept?", **engine.settings | {"top_k": 1})
    server.requests.clear()
    known = research.run("Are they encrypted?", follow=first.run_id)
    assert ("AES" in said(known), known.status, server.requests) == (True, "answered", [])

    new = research.run("What is the largest upload allowed by Kiln?", follow=known.run_id)
    assert "250 MB" in said(new) and engine.queries[0] == new.question
    assert problems(db, known.run_id) == problems(db, new.run_id) == []


def test_a_name_from_confidential_evidence_goes_to_no_public_source(tmp_path, server):
    engine = Engine(server)
    docs = kiln.folder(tmp_path, {"memo.md": "The audit is led by Zelda Quill. Zelda Quill sits in Oslo.\n"})
    first = research.run("Who leads the audit?", **docs)
    private = research.run("Where does she sit?", follow=first.run_id)
    assert private.read_as == "Where does Zelda Quill sit?"

    for earlier in (first, private):
        research.run("How old is she?", follow=earlier.run_id, sources=docs["sources"] + engine.settings["sources"])
    assert engine.queries and not any(word in query for query in engine.queries for word in ("Zelda", "Oslo"))


def test_the_period_is_kept_and_a_new_one_holds_for_the_pages_that_are_taken_over(tmp_path):
    fee = "---\ndate: {}-02-01\n---\n# Mooring {}\n\nThe mooring fee is {} euros. The mooring deposit is {}0 euros.\n"
    files = {f"{year}.md": fee.format(year, year, year % 100, year % 100) for year in (2019, 2022, 2025)}
    first = research.run("How much is the mooring fee?", since=2021, **kiln.folder(tmp_path, files))
    kept, narrowed = (
        research.run("And the mooring deposit?", follow=first.run_id, **more) for more in ({}, {"until": 2023})
    )
    assert [{source.id for source in run.sources} for run in (kept, narrowed)] == [{"2022.md", "2025.md"}, {"2022.md"}]
    report = research.report("Mooring", follow=first.run_id, since=2024)
    assert [source.id for source in report.sources] == ["2025.md"]


def test_a_retracted_paper_stays_retracted_in_a_report_and_in_what_follows_it(server, db):
    server.routes["/works"] = works(work(is_retracted=True))
    report = research.report("The Skerry glacier", sources=[{"openalex": server.url}], judge="lexical")
    server.routes["/works"] = works()
    followed = research.run("By how many metres a year does it retreat?", follow=report.run_id)
    for run in (report, followed):
        assert "14 metres" in research.to_markdown(run) and "RETRACTED" in research.to_markdown(run)
        assert (run.status, [source.retracted for source in run.sources], problems(db, run.run_id)) == (
            "thin",
            [True],
            [],
        )


@pytest.mark.parametrize("gone", [0, 1])
def test_purging_either_run_leaves_the_other_whole(server, db, gone):
    first = research.run("How long are backups kept?", **Engine(server).settings)
    both = [first, research.run("Are they encrypted?", follow=first.run_id)]
    journal = Journal(db)
    purge.carry_out(journal, purge.plan(journal, [both.pop(gone).run_id]))
    journal.close()
    (kept,) = both
    assert (kiln.run_ids(db), research.resume(kept.run_id), problems(db, kept.run_id)) == ({kept.run_id}, kept, [])


def test_only_a_finished_run_can_be_followed(server):
    engine = Engine(server)
    engine.refused = [""]
    paused = research.run("How long are backups kept?", **engine.settings)
    with pytest.raises(research.BadInput, match="no answer to follow yet"):
        research.run("And logs?", follow=paused.run_id, **engine.settings)
    with pytest.raises(research.BadInput, match="No run"):
        research.run("And logs?", follow="zzzz", **engine.settings)


def test_after_a_report_only_a_question_that_names_one_of_its_headings_goes_without_the_topic(tmp_path):
    text = "# Backups\n\nA backup is a copy of the whole store.\n\n## Restoring the Dump\n\nFeed the backup in again."
    run_id = research.report("Backups", **kiln.folder(tmp_path, {"a.md": text})).run_id
    assert not research.run("How do I restore a dump?", follow=run_id).read_as
    assert research.run("What are the default settings?", follow=run_id).read_as.endswith("(Backups)")
