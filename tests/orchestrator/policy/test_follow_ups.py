"""What a follow-up is taken to mean."""

import pytest

from orchestrator.policy.follow_ups import spelled_out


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
