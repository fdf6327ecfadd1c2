import asyncio

from hypothesis import given
from hypothesis import strategies as st

from adapters.writers.extractive import ExtractiveWriter
from orchestrator.model.values import Evidence, Span
from orchestrator.policy.extent import PARAGRAPH
from orchestrator.ports.judge import Brief
from orchestrator.ports.writer import Assignment
from tests.support.calls import LoneCall


def write(texts, marked=(), confidence=0.0, question="When was the tower built?"):
    """`marked` holds the words that a judge marked in each text."""
    evidence = [Evidence(id=f"e{n}", key=str(n), url="", title="", text=text, score=1) for n, text in enumerate(texts)]
    spans = [
        Span(evidence=piece.id, start=(at := piece.text.index(words)), end=at + len(words), confidence=confidence)
        for piece, words in zip(evidence, marked, strict=False)
    ]
    brief = Brief(question=question, evidence=evidence)
    return asyncio.run(ExtractiveWriter().write(brief, Assignment(enough=False, spans=spans), LoneCall()))


def test_a_sure_span_is_the_short_answer_and_its_whole_sentence_the_claim():
    draft = write(["Tarn is old. The tower was built in 1874. Gulls nest there."], ["1874"], 0.9)
    assert (draft.short_answer, draft.claims[0].text) == ("1874", "The tower was built in 1874.")


def test_an_unsure_span_is_no_short_answer():
    assert write(["The tower was built in 1874."], ["1874"], 0.3).short_answer is None


def test_a_sentence_that_points_back_brings_the_one_before():
    text = "The tower stands on Gull Rock. It was built in 1874."
    assert write([text], ["1874"]).claims[0].text == text


def test_the_same_words_are_quoted_once_and_the_first_quote_is_never_replaced():
    short, long = "Refunds are allowed.", "No refunds are allowed on sale items."
    assert [claim.text for claim in write([long, short], ["allowed", "allowed"]).claims] == [long]
    assert write([short, long], ["allowed", "allowed"]).claims[0].text == short


def test_a_second_quote_must_say_something_new():
    first = "The tower was built in 1874."
    assert len(write([first, "In 1874 the tower was built."]).claims) == 1
    assert len(write([first, "The tower was built again, of granite, after the great fire."]).claims) == 2


def test_what_has_no_bearing_is_not_quoted():
    assert write(["Gulls eat fish."]).claims == ()


def test_a_quote_does_not_end_on_the_run_in_heading_of_the_next_paragraph():
    (claim,) = write([f"The tower was built in 1874.\nGulls. They nest {'here and there ' * 40}."]).claims
    assert claim.text == "The tower was built in 1874."


def test_a_cut_sentence_says_so():
    (claim,) = write([f"{'long ' * 200}built in 1874 {'long ' * 200}."], ["1874"]).claims
    assert (claim.text[:2], claim.text[-2:]) == ("… ", " …")
    assert "built in 1874" in claim.quotes[0].text


@given(
    st.lists(st.sampled_from(["tower ", "built", ". ", "It ", "\n", ":", "塔。", "x" * 300]), min_size=1).map("".join)
)
def test_every_quote_stands_in_its_passage_and_is_short(text):
    for claim in (*write([text]).claims, *write([text], [text[len(text) // 2 :]]).claims):
        assert claim.quotes[0].text in text
    for claim in write([text]).claims:
        assert len(claim.quotes[0].text) <= 3 * PARAGRAPH
