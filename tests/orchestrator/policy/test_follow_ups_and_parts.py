"""What a follow-up is taken to mean, and which questions have parts."""

import pytest

from orchestrator.policy.follow_ups import spelled_out
from orchestrator.policy.reports.parts import parts_of


@pytest.mark.parametrize(
    ("before", "asked", "meant"),
    [
        ("What is the default of wal_buffers?", "Can I change it?", "Can I change wal_buffers?"),
        ("What does git stash do?", "How do I undo it?", "How do I undo git stash?"),
        ("Savepoints", "How do I release one?", "How do I release Savepoints?"),
        ("How does autovacuum work?", "and how do I turn it off?", "How do I turn autovacuum off?"),
        ("How do I create a branch?", "What is its name?", "What is branch’s name?"),
        ("How long are backups kept?", "Where are they stored?", "Where are backups stored?"),
        ("How long are backups kept?", "What about logs?", "How long are logs kept?"),
        ("What was the revenue of Acme in 2023?", "And 2024?", "What was the revenue of Acme in 2024?"),
        ("When was Ada Brook born?", "And Hugo Vance?", "When was Hugo Vance born?"),
        ("When was Ada Brook born?", "Where did she study?", "Where did Ada Brook study?"),
        ("What does git stash do?", "What are the options?", "What are the options? (git stash)"),
        ("What does git stash do?", "Is it possible to sign a Git tag?", "Is it possible to sign a Git tag?"),
        (
            "What is WAL?",
            "Can I dump a large database while it is busy?",
            "Can I dump a large database while it is busy?",
        ),
        ("What is WAL?", "Does Acme encrypt its data?", "Does Acme encrypt its data?"),
        ("What is WAL?", "What happens when it is full?", "What happens when WAL is full?"),
        ("What does git stash do?", "Why?", "Why? (What does git stash do?)"),
    ],
)
def test_a_follow_up_is_spelled_out(before, asked, meant):
    assert spelled_out(asked, before) == meant


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        ("What is the difference between a tag and a branch?", ["What is a tag?", "What is a branch?"]),
        *(
            (question, ["What is the notice period of Acme?", "What is the notice period of Globex?"])
            for question in (
                "Compare the notice period of Acme and Globex",
                "Compare the notice period at Acme with the notice period at Globex.",
                "Compare Acme's and Globex's notice period",
                "Compare Acme's notice period with Globex's notice period",
                "How does the notice period of Acme compare to that of Globex?",
                "How does the notice period differ between Acme and Globex?",
                "What is the difference between the notice period of Acme and Globex?",
            )
        ),
        (
            "Compare the loss of Acme and Globex in 2023",
            [f"What is the loss of {s} in 2023?" for s in ("Acme", "Globex")],
        ),
        (
            "Compare the fee and term of Bo and Cy",
            [f"What is the {a} of {s}?" for s in ("Bo", "Cy") for a in ("fee", "term")],
        ),
        ("Compare Bank of Acme and Globex", ["What is Bank of Acme?", "What is Globex?"]),
        ("Compare the Bank of Acme and Globex", ["What is the Bank of Acme?", "What is Globex?"]),
        ("Compare the rent of Oslo and the size of Rome", ["What is the rent of Oslo?", "What is the size of Rome?"]),
        ("Compare Alpha with Beta on price", ["What is the price of Alpha?", "What is the price of Beta?"]),
        ("What is a tag, and how is it signed?", ["What is a tag?", "How is tag signed?"]),
        ("Who built the light, and where was he born?", []),
        ("Which is taller, Gull Rock or Tern Point?", []),
        ("When and where was the light built?", []),
        ("What are the terms and conditions?", []),
    ],
)
def test_only_a_question_whose_parts_stand_alone_has_parts(question, parts):
    assert [part.question for part in parts_of(question)] == parts


def test_two_subjects_share_a_last_word_only_where_the_sources_use_it_for_both():
    def subjects(read):
        return [part.subject for part in parts_of("Compare peer and trust authentication", read)]

    assert subjects("Peer authentication asks the kernel.") == ["peer authentication", "trust authentication"]
    assert subjects("A peer needs no authentication.") == ["peer", "trust authentication"]
