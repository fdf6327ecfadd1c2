import pytest
from hypothesis import given
from hypothesis import strategies as st

from orchestrator.quoting.quotes import locate


def found(quote, passage):
    place = locate(quote, passage)
    return place and passage[slice(*place)]


@pytest.mark.parametrize(
    ("quote", "own"),
    [
        ("the log is  reset", "the log\nis\u00a0reset"),
        ('it\'s "durable" - always...', "it’s “durable” — always…"),
        ("an efficient file", "an eﬃcient ﬁle"),
        ("Windräder drehen", "Windra\u0308der drehen"),
        ("checkpoint runs", "check\u00adpoint\u200b runs"),
        ("北京,人口2189万", "北京，人口 ２１８９ 万"),
        ("is -5 degrees", "is −5 degrees"),
        ('dit "non"', "dit « non »"),
    ],
)
def test_white_space_and_typographic_forms_are_ignored_and_the_passages_own_characters_come_back(quote, own):
    assert found(quote, f"So: {own} (see below).") == own
    assert found(own, f"So: {quote} (see below).") == quote


@pytest.mark.parametrize(
    ("quote", "passage"),
    [
        ("the Log is reset", "the log is reset"),
        ("about 102 metres", "about 10² metres"),
        ("about 10² metres", "about 102 metres"),
        ("holds H2O inside", "holds H₂O inside"),
        ("Windrader drehen", "Windräder drehen"),
        ("the limit is 1000", "the limit is 1,000"),
        ("the log ... reset", "the log is reset"),
        ("the log is reset.", "the log is reset only if"),
        ("", "anything"),
        (" \u200b\n", "any thing"),
    ],
)
def test_nothing_else_is_ignored(quote, passage):
    assert locate(quote, passage) is None


@pytest.mark.parametrize(
    ("quote", "passage"),
    [
        ("safe to delete", "It is unsafe to delete"),
        ("safe to delete", "It is un\u00adsafe to delete"),
        ("blocking calls", "It makes non-blocking calls"),
        ("readers can", "Now readers can’t write"),
        ("the limit is 100", "the limit is 1000 pages"),
        ("the limit is 1", "the limit is 1,000 pages"),
        ("the limit is 1,", "the limit is 1,000 pages"),
        ("5 seconds in all", "It takes 2.5 seconds in all"),
        ("5 degrees outside", "It is -5 degrees outside"),
        ("an area of 10", "an area of 10² metres"),
        ("returns SQLITE", "It returns SQLITE_BUSY"),
        ("go to the cafe", "go to the café"),
        ("go to the cafe", "go to the cafe\u0301"),
        ("see example.co", "see example.co.uk"),
        ("人口为218", "北京人口为2189万"),
    ],
)
def test_a_quote_may_not_begin_or_end_inside_a_word_or_number(quote, passage):
    assert locate(quote, passage) is None


@pytest.mark.parametrize(
    ("quote", "passage"),
    [
        ("是中国的首都", "北京是中国的首都和直辖市"),
        ("part of SQLite", "It is part of SQLite's core"),
        ("eau est froide", "L'eau est froide"),
        ("It ended in 1990.", "It ended in 1990.Then came more"),
        ("the writer waits", "Then—the writer waits—it ends"),
    ],
)
def test_a_quote_may_end_where_a_word_does(quote, passage):
    assert found(quote, passage) == quote


def test_a_whole_occurrence_is_found_after_a_partial_one():
    assert locate("is 100", "It is 1000, or is 100.") == (15, 21)


@given(st.lists(st.text(st.characters(categories=["L", "N", "P"]), min_size=1), min_size=1, max_size=12), st.data())
def test_any_run_of_a_passages_words_is_found_however_it_is_spaced(words, data):
    start = data.draw(st.integers(0, len(words) - 1))
    run = words[start : data.draw(st.integers(start + 1, len(words)))]
    assert locate("\n ".join(run), " ".join(words))
