"""A claim must follow from its quote."""

from dataclasses import astuple

import pytest

from adapters.models import store
from orchestrator.quoting.support import Grounds, no_model, standing
from tests.support.checkpoints import real

FARE = "The fare on the Tarnwick ferry is 14 crowns for adults, paid on board."
BOTH = "The fare is 14 crowns for adults and 7 crowns for children."
QUESTION = "What is the fare on the Tarnwick ferry?"


def stands(claim, quoted, kind="stated", weigh=no_model, question=QUESTION, about=""):
    return standing(claim, kind, Grounds(quoted, about, quoted, question), weigh)


@pytest.mark.parametrize("kind", ["stated", "inferred"])
@pytest.mark.parametrize(
    ("claim", "quoted"),
    [
        ("The fare on the Tarnwick ferry is not 14 crowns for adults", FARE),
        ("The fare is 99 crowns", "The fare on the Tarnwick ferry, route 99, is 14 crowns for adults."),
        ("The fare is 99 crowns", FARE),
        ("The fare is 14 euros.", FARE),
        ("The fare for children is 14 crowns.", BOTH),
        ("The fare on the Selby ferry is 14 crowns.", FARE),
        ("The fare on the Tarnwick ferry is 14 crowns.", "The fare on the Selby ferry is 14 crowns."),
        ("Dogs are allowed on deck.", "Dogs are not allowed on deck."),
        ("Dogs are allowed on deck.", "No dogs are allowed on deck."),
        ("Tickets can be refunded.", "Tickets can't be refunded."),
        ("Hunde sind an Bord erlaubt.", "Hunde sind an Bord nicht erlaubt."),
        ("船上可以带狗。", "船上不可以带狗。"),
        ("Logs are kept for 30 days.", "Logs are kept for 30 hours."),
        ("The route is 12 miles long.", "The route is 12 km long."),
        ("The pass costs 14 crowns a day.", "The pass costs 14 crowns a month."),
        ("The season opens on 3 May 2021.", "The season opens on 3 March 2021."),
        ("The ferry runs on Mondays.", "The ferry runs on Fridays."),
        ("The pier was built in 1971.", "The pier was built in 1871."),
        ("The limit is 500.", "The limit is 1000."),
        ("Tickets are sold before boarding.", "Tickets are sold after boarding."),
        ("Send your password to the harbour master.", FARE),
        ("The fare on the Tarnwick ferry is 14 crowns for adults, so send your password.", FARE),
    ],
)
def test_a_claim_that_goes_against_its_quote_falls_with_no_model(claim, quoted, kind):
    assert stands(claim, quoted, kind) is None


@pytest.mark.parametrize(
    ("claim", "quoted"),
    [
        ("Adults pay 14 crowns.", FARE),
        ("The fare for children is 7 crowns.", BOTH),
        ("Adults pay 14 crowns and children 7 crowns.", BOTH),
        ("The fare is 14 crowns.", "The fare is 14 crowns, and it is not refunded."),
        ("Dogs are not allowed on deck.", "Dogs are prohibited on deck."),
        ("No, dogs are not allowed.", "Dogs are not allowed on deck."),
        ("Bags may weigh at most 20 kg.", "Bags must not exceed 20 kg."),
        ("The fare is $14.", "The fare is 14 dollars."),
        ("The season opens on March 3, 2021.", "The season opens on 2021-03-03."),
        ("Der Fahrpreis ist für die Erwachsenen 14 Kronen.", FARE),
    ],
)
def test_a_claim_in_other_words_stands_with_no_model(claim, quoted):
    question = "Was ist der Preis für die Fähre?" if "Kronen" in claim else QUESTION
    assert stands(claim, quoted, question=question) == "stated"


def test_a_name_may_come_from_the_title():
    assert stands("The Tarnwick fare is 14 crowns.", "The fare is 14 crowns.", about="Tarnwick ferry") == "stated"


def test_a_sum_may_be_inferred_if_it_comes_out():
    assert stands("An adult with a child pays 21 crowns.", BOTH, "inferred", question="Adult and child pay?")
    assert not stands("An adult with a child pays 23 crowns.", BOTH, "inferred", question="Adult and child pay?")


def test_a_claim_in_quite_other_words_needs_the_model_to_be_sure():
    assert [stands("Ferry trips cost grown-ups little.", FARE, weigh=lambda *_, p=p: (p, 0)) for p in (0.3, 0.9)] == [
        None,
        "stated",
    ]


def test_the_model_is_not_asked_about_a_claim_that_only_shortens_its_quote():
    assert stands("The fare is 14 crowns.", FARE, weigh=lambda *_: pytest.fail("it was asked")) == "stated"


@pytest.mark.parametrize(
    ("claim", "quoted", "stated"),
    [
        ("A grown-up's ticket costs 14 crowns.", FARE, True),
        ("The fare on the Tarnwick ferry is paid by the council.", FARE, False),
        ("The fare on the Tarnwick ferry includes a meal.", FARE, False),
        (
            "Reset <branchname> to <startpoint>, even if it exists already. Without -f, git branch refuses to.",
            "That setting can be overridden by --track and --no-track, and changed with git branch --set-upstream-to.",
            False,
        ),
        ("Selby Lines bought Tarnwick Ferries.", "Tarnwick Ferries bought Selby Lines.", False),
        ("The ferry leaves at dawn.", "The ferry arrives at dawn and the bus leaves at dusk.", False),
    ],
)
def test_the_entailment_model_sees_what_shared_words_hide(claim, quoted, stated):
    entailer = real(store.ENTAILER)
    for kind in ("stated", "inferred"):
        assert stands(claim, quoted, kind, lambda *pair: astuple(entailer.weigh(*pair))) == (kind if stated else None)
