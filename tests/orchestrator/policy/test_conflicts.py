"""Sources that disagree are both quoted, the newer first. Those that only seem to are left alone."""

import pytest

import research
from adapters.formats.parse import parse
from orchestrator.model.values import Draft, DraftClaim, Evidence, Quote
from orchestrator.policy.conflicts import reconcile
from orchestrator.policy.conflicts.age import edition
from tests.support import command
from tests.support.disagreements import AGREE, DISAGREE


def evidence_of(files):
    documents = {name: parse(text.encode(), name=name) for name, text in files.items()}
    return [
        Evidence(
            id=f"{name} {n}",
            key=name,
            url=f"file:///docs/{name}",
            title=document.title,
            text=passage.text,
            where=passage.where,
            kinds=passage.kinds,
            date=document.date,
            edition=edition(name, document),
        )
        for name, document in documents.items()
        for n, passage in enumerate(document.passages)
    ]


def answered(question, files, quoting=0, short=None):
    """Reconcile a draft that quotes the end of one of the files."""
    evidence = evidence_of(files)
    piece = [piece for piece in evidence if piece.key == list(files)[quoting]][-1]
    claim = DraftClaim(text=piece.text, quotes=(Quote(evidence=piece.id, text=piece.text),))
    return reconcile(Draft(short_answer=short, claims=(claim,)), evidence, question)


def quoted(draft):
    return [quote.evidence.rpartition(" ")[0] for claim in draft.claims for quote in claim.quotes]


@pytest.mark.parametrize("quoting", [0, 1])
@pytest.mark.parametrize("case", DISAGREE)
def test_both_are_quoted_and_the_one_to_go_by_comes_first(case, quoting):
    question, files = DISAGREE[case]
    draft = answered(question, files, quoting)
    (conflict,) = draft.conflicts
    assert quoted(draft) == [name.rpartition(" ")[0] for name in conflict.evidence] == list(files)[::-1]
    assert "Nothing shows" not in conflict.text


@pytest.mark.parametrize("quoting", [0, -1])
@pytest.mark.parametrize("case", AGREE)
def test_two_things_do_not_disagree(case, quoting):
    assert not answered(*AGREE[case], quoting).conflicts


@pytest.mark.parametrize(
    ("case", "quoting", "short", "stays"),
    [
        ("years in the titles", 0, "25 days", False),
        ("years in the titles", 1, "28 days", True),
        ("years in the titles", 1, "25", False),
        ("a negation", 0, "yes", False),
        ("a negation", 1, "no", True),
    ],
)
def test_a_short_answer_stays_only_if_the_newer_gave_it(case, quoting, short, stays):
    assert answered(*DISAGREE[case], quoting, short).short_answer == (short if stays else None)


def test_with_nothing_to_tell_their_age_by_there_is_no_short_answer():
    files = {"a.md": "# Handbook\n\nThe trial lasts 14 days.", "b.md": "# FAQ\n\nThe trial lasts 30 days."}
    draft = answered("How long does the trial last?", files, short="14 days")
    assert draft.short_answer is None
    assert draft.conflicts[0].text == "Handbook says “14 days”, but FAQ says “30 days”. Nothing shows which is newer."


def test_a_later_version_leads_even_where_no_value_tells_them_apart():
    files = {
        "archive/travel.md": "# Travel\n\nLong flights are booked in business class.",
        "travel.md": "# Travel\n\nLong flights are booked in economy class.",
    }
    draft = answered("In which class are long flights booked?", files, short="business")
    assert (quoted(draft), draft.short_answer) == (["travel.md", "archive/travel.md"], None)


@pytest.mark.parametrize(
    ("name", "text", "mark"),
    [
        ("a.md", "# Fees\n\nThis policy has been superseded by the new one.", "superseded"),
        ("fees_old.md", "# Fees\n\nEntry is free.", "archived"),
        ("a.md", "# Fees\n\n**DRAFT** - not for circulation", "a draft"),
        ("a.md", "# Draft beer\n\nOld casks are replaced by new ones.", ""),
        ("git-archive.md", "# git-archive\n\nCreate an archive of files.", ""),
    ],
)
def test_an_answer_from_a_marked_document_says_so(name, text, mark):
    gaps = answered("What are the fees?", {name: text}).gaps
    assert gaps == ((f"Fees is marked as {mark}, so it may not hold today.",) if mark else ())


def test_a_run_shows_the_conflict_with_its_dates_and_verifies(tmp_path):
    question, files = DISAGREE["a name"]
    (docs := tmp_path / "docs").mkdir()
    for name, text in files.items():
        (docs / name).write_text(text, encoding="utf-8")
    result = research.run(question, sources=[{"docs": str(docs)}], judge="lexical")
    sources = result.sources
    assert result.conflicts[0].sources == [1, 2]
    assert [(s.id, s.date, s.cited) for s in sources] == [("b.md", "2024-06-04", True), ("a.md", "2020-05-01", True)]
    assert "Tom Lindqvist" in result.claims[0].text
    assert command.research("audit", "--verify").returncode == 0
