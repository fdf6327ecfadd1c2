import pytest

from adapters.judges.local.verdicts import Candidate, Decision, decide
from adapters.models import store
from tests.support import checkpoints

RULES = (
    "The ferry sails every hour. Dogs are welcome on the ferry. Tickets cannot be refunded.",
    "Passengers must not:\n- smoke on deck;\n- feed the gulls.",
)


@pytest.fixture(scope="module")
def ask():
    entailer, ranker = checkpoints.real(store.ENTAILER), checkpoints.real(store.RANKER)

    def ask(question, choices=(), texts=RULES):
        passages = [Candidate(text, "Harbour ferry", "", ranker.score(question, text)) for text in texts]
        return decide(entailer, ranker, question, choices, passages)

    return ask


@pytest.mark.parametrize(
    ("question", "choices", "choice", "quote"),
    [
        ("Are dogs allowed on the ferry?", (), "yes", "Dogs are welcome on the ferry."),
        ("Can tickets be refunded?", (), "no", "Tickets cannot be refunded."),
        ("May passengers feed the gulls?", (), "no", RULES[1]),
        ("Tickets can be refunded", ("True", "False", "N/A"), "False", "Tickets cannot be refunded."),
        ("How often does the ferry sail?", ("every minute", "hourly"), "hourly", "The ferry sails every hour."),
    ],
)
def test_a_verdict_comes_with_the_words_that_decide_it(ask, question, choices, choice, quote):
    verdict = ask(question, choices).verdict
    assert (verdict.choice, RULES[verdict.passage][verdict.start : verdict.end]) == (choice, quote)


@pytest.mark.parametrize(
    ("question", "choices"), [("Does the ferry have a restaurant?", ()), ("What colour is the ferry?", ("red", "blue"))]
)
def test_silence_is_not_a_no(ask, question, choices):
    decision = ask(question, choices)
    assert decision.verdict is None
    assert decision.bearing < 0.5


def test_passages_that_say_opposite_things_give_no_verdict(ask):
    decision = ask("Can tickets be refunded?", texts=("Tickets can be refunded.", "Tickets cannot be refunded."))
    assert decision.verdict is None
    assert {span.passage for span in decision.spans} == {0, 1}


def test_nothing_is_decided_of_an_open_question_or_with_nothing_to_read(ask):
    assert ask("When does the ferry sail?") == ask("Is the ferry free?", texts=()) == Decision()


def test_clauses_far_from_the_question_are_not_read_once_one_decides_it(ask, monkeypatch):
    entailer, read = checkpoints.real(store.ENTAILER), set()
    weigh = entailer.weigh
    monkeypatch.setattr(entailer, "weigh", lambda text, claim: read.add(text) or weigh(text, claim))
    decision = ask("Can tickets be refunded?")
    assert (decision.verdict.choice, read) == ("no", {"Tickets cannot be refunded."})
    assert len(decision.spans) > 1
