import pytest

from adapters.judges.local.verdicts import is_polar
from adapters.judges.local.verdicts.statements import answered_with, statement


@pytest.mark.parametrize(
    ("question", "affirmed", "denied"),
    [
        ("Are shared lockers allowed?", "Shared lockers are allowed.", "Shared lockers are not allowed."),
        ("can I bring my dog", "You can bring your dog.", "You cannot bring your dog."),
        ("Do you keep logs?", "We keep logs.", "We do not keep logs."),
        ("Does the night bus carry bikes?", "The night bus carries bikes.", "The night bus does not carry bikes."),
        (
            "Must the tenant notify the owner?",
            "The tenant must notify the owner.",
            "The tenant need not notify the owner.",
        ),
        ("Isn’t the ferry free?", "The ferry is free.", "The ferry is not free."),
        ("In winter, is there a ferry?", "In winter, there is a ferry.", "In winter, there is not a ferry."),
        ("I lost it. Will it be replaced?", "It will be replaced.", "It will not be replaced."),
        ("I want to know whether keys are kept", "Keys are kept.", "Keys are not kept."),
        ("Keys are kept, aren't they?", "Keys are kept.", "Keys are not kept."),
        ("Keys are rotated. (Y/N)", "Keys are rotated.", "Keys are not rotated."),
        ("True or false: dogs are not allowed", "Dogs are not allowed.", "Dogs are allowed."),
    ],
)
def test_a_question_becomes_a_statement_and_its_denial(question, affirmed, denied):
    made = statement(question)
    assert (made.affirmed, made.denied) == (affirmed, denied)


@pytest.mark.parametrize(
    "question",
    [
        "What is the fare?",
        "When is the ferry free?",
        "Can you tell me the fare?",
        "Is the ferry red or green?",
        "Is there a fee, and how much is it?",
        "Is there a fee? Who pays it?",
        "Oslo, is the capital of which country?",
        "May 2020 timetable",
        "Do not disturb mode",
        "The ferry is free.",
        "Ist die Fähre kostenlos?",
        "Was kostet die Fähre?",
        "Is it",
        "(Y/N)",
        "?",
        "",
    ],
)
def test_what_yes_or_no_would_not_answer_is_not_polar(question):
    assert not is_polar(question)


@pytest.mark.parametrize(
    ("question", "choices", "expected"),
    [
        ("How often are keys rotated?", ["once a year", "daily"], "Keys are rotated once a year."),
        ("Which team owns the rota?", ["Support", "Sales"], "Support owns the rota."),
        ("What is the default colour?", ["dark red", "green"], "Dark red is the default colour."),
        ("Which cipher does the vault use?", ["AES", "DES"], "The vault uses AES."),
        ("Is the ferry red or green?", ["green", "red"], "The ferry is green."),
        ("Backup frequency", ["daily", "weekly"], "Backup frequency: daily."),
    ],
)
def test_a_choice_takes_the_place_of_what_is_asked(question, choices, expected):
    assert answered_with(question, choices[0], choices) == expected
