"""With no model and no outline: which headings become sections, what they quote, and what sums them up."""

import pytest

import research
from orchestrator.model.document import Document, Passage
from orchestrator.model.family import Spot
from orchestrator.policy.reports.spots import take
from orchestrator.text.headings import Subject, outline
from tests.support import kiln
from tests.support.kiln import Engine, said
from tests.support.server import Reply

MORE = "The operator checks the outcome on the console afterwards, and writes it down in the book. " * 4


def headings(result):
    return [section.heading for section in result.sections]


def test_a_chapter_brings_in_its_parts_and_a_page_that_repeats_the_words_does_not(tmp_path, db):
    files = {
        "ch.md": f"# Chapter 4. Backup and Restore\n\nThere are two ways to keep the store safe. {MORE}",
        "dump.md": f"# 4.1. Text Dumps\n\nA text dump is a file of commands that rebuild the store. {MORE}",
        "copy.md": f"# 4.2. Copying Files\n\nCopying the files needs the server to be stopped. {MORE}",
        "other.md": f"# 5.1. Fonts\n\nA font is chosen for each report that is printed. {MORE}",
        "release-notes.md": "# Release notes\n\n## Backup and recovery\n\n"
        + "Fixed backup and recovery of logs. " * 30,
    }
    settings = kiln.folder(tmp_path, files)
    result = research.report("Backup and recovery", **settings)
    assert headings(result) == ["Backup and Restore", "Text Dumps", "Copying Files"]
    assert result.claims[1].text == "A text dump is a file of commands that rebuild the store."
    assert kiln.problems(db, result.run_id) == []
    short = research.report("Backup and recovery", max_sections=2, **settings)
    assert any(gap.startswith("The sources also have: Copying Files.") for gap in short.gaps)


def test_a_procedure_is_quoted_whole_under_one_name(tmp_path):
    steps = "".join(f"{n}. Turn valve {n} to the left. {MORE[:270]}\n" for n in range(1, 11))
    text = f"# Draining\n\nHowever, see Section 9 first. Draining is the way to empty the tank. Do this:\n\n{steps}"
    result = research.report("Draining", **kiln.folder(tmp_path, {"a.md": text}))
    assert len(result.sections[0].claims) > 3 and "valve 10" in said(result.sections[0])
    assert said(result) == "Draining is the way to empty the tank."
    assert research.to_markdown(result).count("— [1]") == 1


@pytest.mark.parametrize(
    ("opening", "gist"),
    [
        (
            "There are two ways of draining:\n\n- by pump\n- by hand\n",
            "There are two ways of draining:\n• by pump\n• by hand",
        ),
        ("Draining is started from the console with:\n\n```\ndrain now\n```\n", "with:\ndrain now"),
        (f"Draining a tank is done in two steps:\n\n1. {MORE}\n2. Stop.\n", "Draining a tank is done in two steps"),
        ("Draining is the way to empty the tank; see Section 9 for more.", "Draining is the way to empty the tank"),
        (f"This document is on draining, and is old. {MORE * 2}\n\nDraining is how a tank is emptied.", "is emptied."),
    ],
)
def test_a_summary_is_a_statement_that_stands_alone(tmp_path, db, opening, gist):
    result = research.report("Draining", **kiln.folder(tmp_path, {"a.md": f"# Draining\n\n{opening}\n\n{MORE}"}))
    assert result.claims[0].text.endswith(gist) and kiln.problems(db, result.run_id) == []


def test_a_passage_in_a_text_on_something_else_is_quoted_with_what_it_leans_on_and_nothing_from_afar():
    texts = ("Tanks are painted blue.", MORE, "The flush command empties a tank.", "That last command is for draining.")
    passages = tuple(Passage(f"{text} {MORE}", "Tanks > Upkeep") for text in texts)
    spot = Spot(key="k", title="Tanks", path=("Upkeep",), found=(texts[3],))
    assert [each.text for each in take([spot], "k", Document("Tanks", passages))] == [p.text for p in passages[2:]]


def test_a_line_of_an_outline_quotes_from_under_the_heading_that_has_its_words(tmp_path, db):
    files = {
        "a.md": f"# Draining\n\nIts cost is low, at cost.\n\n## Cost Factors\n\nWe pay by the hour. {MORE}",
        "b.md": f"# Painting\n\n## Cost\n\nPaint is dear. {MORE}",
    }
    result = research.report(
        "Draining", outline=["Cost", "Who pays for draining in Peru?"], **kiln.folder(tmp_path, files)
    )
    assert headings(result) == ["Cost", "Who pays for draining in Peru?"]
    assert said(result.sections[0]).startswith("We pay by the hour.") and kiln.problems(db, result.run_id) == []


def test_a_web_page_is_planned_from_all_its_headings_and_fetched_once(server):
    engine, parts = Engine(server), ["Schedule", "Storage", "Encryption", "Costs", "References"]
    body = "".join(f"<h2>{part}</h2><p>{part} is settled by the owner of the store. {MORE}</p>" for part in parts)
    page = f"<title>Backups - Kiln</title><main><h1>Backups</h1><p>A backup is a copy of the store. {MORE}</p>{body}"
    server.routes["/backups"] = Reply(page.encode(), headers={"content-type": "text/html"})
    assert headings(research.report("Backups", **engine.settings)) == ["Backups", *parts[:4]]
    assert (engine.queries, len(server.seen("/backups"))) == (["Backups"], 1)


@pytest.mark.parametrize(
    ("topic", "better", "worse"),
    [
        ("Indexes", "Chapter 11. Indexes", "Index Access Method Functions"),
        ("Backup and recovery", "Recovery", "Progress of a Backup on a Standby"),
        ("Undoing changes", "How to undo a change", "Changes"),
        ("Branches", "kiln-branch(1)", "kiln-filter-branch(1)"),
    ],
)
def test_a_heading_names_a_topic_best_with_all_of_it_and_nothing_else(topic, better, worse):
    subject = Subject(topic, brand="kiln")
    assert subject.named_by(better) > 1.5 * subject.named_by(worse) > 0


def test_a_defined_term_and_a_lead_in_are_no_headings():
    passages = (
        Passage("Do this:\n1. Stop.", "Tool > Description", kinds="ti"),
        Passage("2. Start.", "Tool > Description > Do this", kinds="i"),
        Passage("--all\nTakes all.", "Tool > Options > --all", kinds="dt"),
        Passage("It may fail.", "page 2 > Tool > Pitfalls"),
    )
    assert outline(Document("tool.pdf", passages)) == ("Tool", [(), (), (), ("Pitfalls",)])
