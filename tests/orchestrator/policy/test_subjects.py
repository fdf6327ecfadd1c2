import pytest

from orchestrator.model.document import Document, Passage
from orchestrator.policy.subjects import proper_names, unmentioned


def lacks(question, text, url="file:///docs/a.txt"):
    return unmentioned(question, url, "", Document("", (Passage(text),)), text)


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("What does the Acme plan cost in 2024?", ["Acme", "2024"]),
        ("Does version 3.37 read core.maxDepth or max_rows?", ["3.37", "core.maxDepth", "max_rows"]),
        ("Where can I keep 3 files of 2.5 metres?", []),
        ("Wie viele Tage Urlaub hat ein Mitarbeiter im Jahr?", []),
        ("Hi Team, I start on Monday: does Python 3.12 reach S3? Thanks, Maria", ["Python", "3.12", "S3"]),
        ("苹果iPhone的价格是多少？", ["iPhone"]),
        ("What Is The Price Of The Plan?", []),
    ],
)
def test_names_years_and_versions_are_told_from_plain_words(question, names):
    assert proper_names(question) == names


def test_a_document_about_another_vendor_lacks_the_name():
    assert lacks("What does the Acme plan cost?", "The Globex plan costs 9 dollars. Its pacmen are free.") == ("Acme",)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Acme", "ACME's plan"),
        ("GroundTruth", "Ground Truth"),
        ("MFA", "multi-factor authentication"),
        ("VPCs", "one VPC"),
        ("Policies", "the policy"),
        ("Zürich", "Zurich"),
    ],
)
def test_a_name_counts_however_it_is_written(name, text):
    assert lacks(f"Tell me about {name} now", text) == ()


@pytest.mark.parametrize(
    ("name", "text"),
    [("Java", "JavaScript"), ("2021", "order 120215"), ("3.1.4", "3.1.45"), ("SSO", "The system shall only log")],
)
def test_a_longer_word_or_a_chance_of_initials_is_no_mention(name, text):
    assert lacks(f"Tell me about {name} now", text) == (name,)


def test_a_name_in_the_name_of_the_file_counts():
    assert lacks("What does the Acme plan cost?", "It costs 9 dollars.", "file:///docs/acme_prices.txt") == ()
