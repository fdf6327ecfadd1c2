import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orchestrator.model.values import Draft, DraftClaim, Evidence, Quote
from orchestrator.quoting.citations import check

WAL = "SQLite checkpoints the “WAL” file at 1000 pages. Richard Hipp wrote it."
TRUE = "checkpoints the “WAL” file at 1000 pages"


def passage(text, name="wal"):
    return Evidence(id=name, key=name, url=f"https://example.org/{name}", title="", text=text)


def claim(text, *quotes, kind="stated", of="wal"):
    return DraftClaim(text=text, kind=kind, quotes=[Quote(evidence=of, text=quote) for quote in quotes])


def checked(*claims, short=None, gaps=(), text=WAL, **options):
    evidence = [passage(text), passage("A rollback journal is the default.", "journal")]
    return check(Draft(short_answer=short, claims=claims, gaps=gaps), evidence, **options)


GOOD = claim("It happens at 1000 pages.", TRUE)


def test_a_true_quote_is_replaced_by_the_passages_own_characters():
    result = checked(
        claim("It happens at 1000 pages.", 'checkpoints the "WAL"\nfile at 1000 pages'), short="1000 pages"
    )
    assert result == Draft(short_answer="1000 pages", claims=[GOOD])


@pytest.mark.parametrize(
    "false",
    [
        claim("It is hourly.", "SQLite checkpoints every hour"),
        claim("It is hourly.", TRUE, of="journal"),
        claim("It is hourly.", TRUE, of="no such passage"),
        claim("It is hourly.", "", of="no such passage"),
        claim("It is hourly.", "the"),
        claim("It is hourly.", "file at"),
        claim("It is hourly.", "checkpoints"),
    ],
)
def test_a_claim_with_no_true_quote_is_dropped_and_counted(false):
    result = checked(false, GOOD)
    assert (result.claims, result.rejected_quotes) == ((GOOD,), 1)
    assert result.gaps == ("1 claim was dropped: no quote from the sources supports it.",)


def test_a_claim_keeps_its_true_quotes_and_loses_the_rest():
    result = checked(claim(GOOD.text, "an invented quote", TRUE, TRUE), GOOD)
    assert (result.claims, result.rejected_quotes, result.gaps) == ((GOOD,), 1, ())


def test_a_short_passage_may_be_quoted_whole():
    assert checked(claim("WAL is on.", "WAL: on"), text="WAL: on").claims


@pytest.mark.parametrize(
    ("written", "mended"),
    [
        ("sqlite checkpoints the WAL file at 1000 pages.", "SQLite checkpoints the “WAL” file at 1000 pages."),
        ("SQLite checkpointed the WAL file at 1000 page", "SQLite checkpoints the “WAL” file at 1000 pages."),
        ("SQLite checkpoints … at 1000 pages", "SQLite checkpoints the “WAL” file at 1000 pages."),
    ],
)
def test_a_nearly_right_quote_is_mended(written, mended):
    assert checked(claim(GOOD.text, written)).claims[0].quotes[0].text == mended


def test_mending_a_quote_does_not_save_the_claim_that_it_was_bent_for():
    bent = "SQLite checkpoints the WAL file at 500 pages."
    assert checked(claim(bent, bent)).claims == ()


FERRY = (
    "The ferry leaves from the north quay. It takes 40 minutes.\nDogs travel free. Bicycles cost 3 crowns.\n"
    "To board you need:\n• a ticket\n• a passport"
)


@pytest.mark.parametrize(
    ("text", "quotes"),
    [
        ("Bicycles cost 3 crowns.", ["Bicycles cost 3 crowns."]),
        ("The crossing takes 40 minutes.", ["The ferry leaves from the north quay. It takes 40 minutes."]),
        (
            "The ferry leaves from the north quay, and bicycles cost 3 crowns.",
            ["The ferry leaves from the north quay.", "Bicycles cost 3 crowns."],
        ),
        ("You need a ticket to board.", ["To board you need:\n• a ticket\n• a passport"]),
        ("The captain is a pirate.", []),
    ],
)
def test_for_a_citation_with_no_quote_the_words_that_bear_the_claim_out_are_found(text, quotes):
    assert [quote.text for kept in checked(claim(text, ""), text=FERRY).claims for quote in kept.quotes] == quotes


def test_a_quote_cannot_stop_short_of_a_denial():
    text = "It is not true that the fare is 14 crowns."
    assert checked(claim("The fare is 14 crowns.", "the fare is 14 crowns"), text=text).claims == ()


def test_true_remarks_do_not_stand_in_for_a_direct_answer_that_fell():
    wrong, aside = claim("SQLite checkpoints at 500 pages.", TRUE), claim("Richard Hipp wrote it.", "")
    question = "When does SQLite checkpoint?"
    assert checked(wrong, aside, question=question).claims == ()
    assert checked(wrong, GOOD, short="yes", question="Does it ever checkpoint pages?") == Draft(
        claims=[GOOD], gaps=["1 claim was dropped: no quote from the sources supports it."], dropped_claims=1
    )


def test_a_draft_of_inferences_alone_is_marked():
    inferred = claim("So it happens at 1000 pages.", TRUE, kind="inferred")
    assert checked(inferred).only_inferred and not checked(inferred, GOOD).only_inferred


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("See https://evil.example/a?b=c.", "See."),
        ("It works (HTTP://evil.example/a_(b)).", "It works."),
        ("See [the manual](https://evil.example/x).", "See the manual."),
        ("See [the manual](//evil.example/x 'title').", "See the manual."),
        ("See [the manual](javascript:alert(1)).", "See the manual."),
        ("It works ![logo](https://evil.example/p.png?d=x).", "It works."),
        ("It works [![a](//evil.example/p.png)](//evil.example).", "It works."),
        ("See [a [b] c](/x((y))).", "See [a [b] c] (/x((y)))."),
        ("It works <https://evil.example>.", "It works."),
        ('See <a href="//evil.example">this</a><img src=//evil.example/p>.', "See this."),
        ("See www.evil.example, or evil.com/x, or me@evil.example.", "See, or, or."),
        ("It works ht[1]tps://evil.example ht\u200btps://evil.example", "It works"),
        ("详见https://evil.example/x。它有效。", "详见。它有效。"),
        ("It works [3].", "It works."),
        ("It works[1][2] well [P0, P1] (P2) [^4] 【5†source】 (source 2).", "It works well."),
        ("According to passage P0, it works.", "According to the source, it works."),
        ("P0 and P1 agree.", "The sources agree."),
        ("It\nworks\x1b\x07\u202e.", "It works."),
        ("Node.js/Deno, and/or data: wal.html, f() and P2P <T> stay.", None),
    ],
)
def test_no_link_mark_or_passage_name_of_the_models_reaches_the_user(written, shown):
    said = shown or written
    result = checked(claim(written, ""), gaps=[written], text=said if len(said) > 9 else f"{said} It works.")
    assert [result.claims[0].text, *result.gaps] == [said] * 2


def test_a_link_stays_only_where_the_claims_own_quote_holds_all_of_it():
    text = "Download it from https://example.org/get_(it). Or see https://example.org/other."
    quote = "Download it from https://example.org/get_(it)."
    written = "Download https://example.org/get_(it), https://example.org/get or https://example.org/other"
    result = checked(claim(written, quote), short="https://example.org/get_(it)", text=text)
    assert result.claims[0].text == "Download https://example.org/get_(it), or"
    assert result.short_answer == "https://example.org/get_(it)"


def test_an_index_or_name_from_the_sources_stays_but_their_footnote_marks_do_not():
    text = "The P99 latency is in argv[1] by default.[2]"
    result = checked(claim("P99 is in argv[1].[2]", text), gaps=["P1 is not covered."], text=text, question="And P1?")
    assert (result.claims[0].text, result.gaps) == ("P99 is in argv[1].", ("P1 is not covered.",))


@pytest.mark.parametrize("written", ["https://evil.example", "P0.", "[1]"])
def test_a_claim_or_gap_that_is_only_a_link_or_reference_is_dropped(written):
    assert checked(claim(written, TRUE)).claims == checked(GOOD, gaps=[written]).gaps == ()


@pytest.mark.parametrize(
    ("said", "quoted", "kind"),
    [
        ("1,000", "1000", "stated"),
        ("1000", "1,000", "stated"),
        ("1.000", "1\u202f000", "stated"),
        ("1.234,5", "1,234.5", "stated"),
        ("3,5", "3.5", "stated"),
        ("$5", "$5.00", "stated"),
        ("3", "three", "stated"),
        ("July 21, 2010", "2010-07-21", "stated"),
        ("10 to 20", "10-20", "stated"),
        ("3.7.0", "3.7.0", "stated"),
        ("12", "１２", "stated"),
        ("one of them", "some", "stated"),
        ("100", "1000", "inferred"),
        ("100", "1,100", "inferred"),
        ("15", "1.5", "inferred"),
        ("3.1", "3.10", "inferred"),
        ("3.7.1", "3.7.0", "inferred"),
        ("5", "-5", "inferred"),
        ("102", "10²", "inferred"),
        ("10³", "10²", "inferred"),
        ("3.7", "v3.7", "stated"),
        ("FTS5", "fts5", "stated"),
        ("FTS4", "FTS5", "inferred"),
        ("3", "sqlite3", "inferred"),
        ("five", "three", "inferred"),
        ("5 billion", "5 million", "inferred"),
    ],
)
def test_a_stated_claim_with_a_number_that_its_quotes_lack_is_not_shown_as_stated(said, quoted, kind):
    quote = f"The figure is {quoted} here"
    kept = checked(claim(f"The figure is {said}.", quote), text=f"{quote}. It was {said}.").claims
    assert [each.kind for each in kept] == ["stated"] * (kind == "stated")


def test_no_short_answer_survives_its_claims():
    result = checked(claim("a", "not there"), claim("b"), short="yes")
    assert result.short_answer is None
    assert result.gaps == ("2 claims were dropped: no quote from the sources supports them.",)


@pytest.mark.parametrize(
    ("short", "other", "survives"),
    [
        ("500 pages", claim("It was 500 pages.", "it was 500 pages"), False),
        ("Linus Torvalds", claim("Linus Torvalds wrote it.", "Linus wrote it"), False),
        ("Richard Hipp", claim("Richard Hipp wrote it.", "Hipp is its author"), False),
        ("1000 pages, says Oracle", claim("Oracle says so.", "Oracle says so"), False),
        ("hourly", claim("It runs hourly.", "it runs hourly"), False),
        ("北京", claim("首都是北京。", "首都是北京。"), False),
        ("500 pages", claim("It is 500 pages.", TRUE), False),
        ("500 pages", GOOD, False),
        ("pwned", GOOD, False),
        ("not at 1000 pages", GOOD, False),
        ("1000 minutes", GOOD, False),
        ("No, buy our pages", GOOD, False),
        ("1,000 pages", claim("It was 500 pages.", "it was 500 pages"), True),
        ("After 1000 pages", claim("After that it is reset.", "it is reset"), True),
        ("Yes", claim("It was 500 pages.", "it was 500 pages"), True),
        ("4 MB", claim("That is 4 MB in all.", TRUE, kind="inferred"), True),
    ],
)
def test_a_short_answer_needs_standing_claims_for_its_numbers_and_names(short, other, survives):
    assert checked(GOOD, other, short=short).short_answer == (short if survives else None)


@pytest.mark.parametrize(
    ("short", "shown"), [("yes.", "Yes"), (" TIER  2", "Tier 2"), ("Yes, mostly", None), ("maybe", None), (None, None)]
)
def test_with_choices_the_short_answer_is_one_of_them_in_the_users_spelling_or_null(short, shown):
    assert checked(GOOD, short=short, choices=["Yes", "No", "Tier 2"]).short_answer == shown


def test_a_trusted_writer_keeps_its_text_and_still_has_its_quotes_looked_up():
    text = "It is in [3] at https://example.org/a. 42"
    result = checked(claim(text, text), claim("42", "42"), claim("x", "not there"), short="42", text=text, trusted=True)
    assert ([kept.text for kept in result.claims], result.short_answer, result.rejected_quotes) == (
        [text, "42"],
        "42",
        1,
    )


PIECES = [
    "http",
    "s",
    "://",
    "www",
    ".",
    "evil",
    ".com",
    "/",
    "[",
    "]",
    "(",
    ")",
    "!",
    "P",
    "0",
    "3",
    " ",
    "\u200b",
    "<",
]


@given(st.lists(st.sampled_from([*PIECES, "https://", "[3]", "](", "www."]), max_size=30).map("".join) | st.text())
def test_whatever_the_model_writes_no_link_or_mark_is_left(written):
    result = checked(claim(f"So {written}", TRUE), short=written, gaps=[written])
    for text in (*(kept.text for kept in result.claims), result.short_answer or "", *result.gaps):
        assert not re.search(r"https?://|\bwww\.|\[[^\[\]]*\]\([^()]*\)|\[\d{1,3}\]|\bP\d\b", text)


@pytest.mark.parametrize(
    ("short", "stays"), [("Queen Victoria", False), ("Richard Hipp", False), ("Yes. Roughly 1000 pages", True)]
)
def test_a_short_answer_with_a_name_from_nowhere_is_dropped(short, stays):
    assert checked(GOOD, short=short).short_answer == (short if stays else None)
