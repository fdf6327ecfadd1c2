import pytest

from adapters.models import store
from tests.support import checkpoints

FARE = "The fare is 14 crowns."


@pytest.fixture(scope="module")
def entailer():
    return checkpoints.real(store.ENTAILER)


def test_it_tells_what_follows_from_what_is_denied_and_what_is_not_said(entailer):
    assert entailer.weigh(FARE, "A ticket costs 14 crowns.").entailed > 0.9
    assert entailer.weigh(FARE, "The fare is not 14 crowns.").contradicted > 0.9
    assert entailer.weigh(FARE, "The fare was raised in May.").entailed < 0.1


def test_it_knows_the_order_of_words(entailer):
    assert entailer.weigh("Anna is taller than Ben.", "Ben is shorter than Anna.").entailed > 0.8
    assert entailer.weigh("Ben is taller than Anna.", "Ben is shorter than Anna.").entailed < 0.2


def test_a_text_longer_than_the_model_takes_is_judged_by_its_start(entailer):
    assert entailer.weigh(FARE + " The trams run all night." * 9000, FARE).entailed > 0.8
