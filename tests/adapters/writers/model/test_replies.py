"""What is made of the model's reply."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.chat.completions import completion_in, failure_in
from adapters.http.client import Reply as Received
from adapters.writers.model.replies import read_answer, read_queries
from orchestrator.errors import BadReply
from orchestrator.model.values import Evidence
from orchestrator.quoting.citations import check
from tests.support.model import answer, claim, completion
from tests.support.server import Reply

SKY = Evidence(id="e0", key="k", url="u", title="", text="The sky is blue. It is wide.")
GOOD = json.dumps(answer(claim("It is blue.", "P0", "The sky is blue"), short="blue"))
MUSING = json.dumps(answer(claim("It is red.", "P0", "The sky is blue"), short="red"))


@pytest.mark.parametrize(
    "content",
    [
        f"<think>Perhaps {MUSING}</think>\n{GOOD}",
        f"{MUSING} or not?</think>{GOOD}",
        f"```json\n{GOOD}\n```",
        f"<think>hm</think>\n```\n{GOOD}\n```",
        f"Here is {{the}} answer:\n```JSON\n{GOOD}\n```\nAnything else?",
        f'\ufeff {{"answer": {GOOD}}}',
        GOOD.replace('"P0"', "0").replace("stated", "Stated").replace('"gaps": []', '"gaps": null, "more": 1'),
        GOOD.replace('"P0"', '"[p0]"').replace(', "gaps": []', ""),
    ],
)
def test_the_answer_is_read_from_behind_reasoning_fences_and_remarks(content):
    assert read_answer(content, {"P0": SKY}) == read_answer(GOOD, {"P0": SKY})


@pytest.mark.parametrize("cited", [[{"passage": "P0"}], [{"passage": "P0", "quote": None}], ["P0"], "P0", [0]])
def test_a_citation_may_only_name_its_passage(cited):
    content = json.dumps({"claims": [{"text": "It is wide.", "citations": cited}]})
    [kept] = check(read_answer(content, {"P0": SKY}), [SKY]).claims
    assert (kept.kind, kept.quotes[0].text) == ("stated", SKY.text)


def test_a_think_tag_inside_a_quote_is_part_of_the_quote():
    content = json.dumps(answer(claim("It ends so.", "P0", "ends with </think> always")))
    assert read_answer(f"```json\n{content}\n```", {"P0": SKY}).claims[0].quotes[0].text == "ends with </think> always"


@pytest.mark.parametrize("name", ["P1", "e0", "https://example.org", ""])
def test_a_passage_that_was_not_sent_cannot_be_cited(name):
    result = check(read_answer(GOOD.replace("P0", name), {"P0": SKY}), [SKY])
    assert (result.claims, result.rejected_quotes) == ((), 1)


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion(GOOD[:40], finish="length"), "cut off"),
        (completion(None, finish="length", reasoning=GOOD), "cut off"),
        (completion(GOOD[:-30]), "no JSON object"),
        (completion("", reasoning_content=GOOD), "empty"),
        (completion(f"<think>{GOOD}"), "still reasoning"),
        (completion(None, refusal="I cannot help"), "refused"),
        (completion(GOOD, finish="content_filter"), "filter"),
        (completion("The sky is blue."), "no JSON object"),
        (completion({"claims": "blue"}), "schema .claims"),
        (completion(GOOD.replace("stated", "guessed")), "claims.0.kind"),
        (completion(answer(*[claim("a", "P0", "b")] * 51)), "at most 50"),
        (completion('{"claims":' * 15_000), "no JSON object"),
        (completion(GOOD + " " * 200_000), "limit of 200,000"),
        (completion("x" * 8_000_001), "limit of 8 MB"),
        (Reply({"choices": []}), "no completion"),
    ],
)
async def test_an_unusable_reply_is_a_bad_reply_after_one_request(desk, model, reply, cause):
    model.queue(reply)
    with pytest.raises(BadReply, match=cause):
        await desk().write()
    assert len(model.requests) == 1


@pytest.mark.anyio
async def test_content_in_parts_is_read_without_its_reasoning(desk, model):
    model.queue(completion([{"type": "thinking", "text": MUSING}, {"type": "text", "text": GOOD}]))
    assert (await desk().write()).short_answer == "blue"


ANY_TEXT = st.text(st.characters(), max_size=20) | st.sampled_from(
    ["P0", "stated", "The sky is blue", "\ud800", "length"]
)


def json_with(*keys):
    leaves = st.none() | st.booleans() | st.integers() | st.floats() | ANY_TEXT
    return st.recursive(
        leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(keys), inner)
    )


def or_junk(strategy):
    return st.one_of(strategy, strategy, json_with("text", "quote"))


CITATIONS = st.lists(st.fixed_dictionaries({"passage": or_junk(ANY_TEXT), "quote": or_junk(ANY_TEXT)}), max_size=2)
CLAIMS = st.lists(st.fixed_dictionaries({"text": or_junk(ANY_TEXT), "citations": or_junk(CITATIONS)}), max_size=2)
ANSWERS = st.fixed_dictionaries(
    {"claims": CLAIMS}, optional=dict.fromkeys(["short_answer", "gaps", "queries"], or_junk(ANY_TEXT))
)
DAMAGED = st.builds(
    lambda at, cut, put: GOOD[:at] + put + GOOD[at + cut :],
    st.integers(0, len(GOOD)),
    st.integers(0, 9),
    ANY_TEXT | st.sampled_from(["</think>", "```", "{", '"', "\\ud800", "9" * 5000]),
)


@given(ANSWERS.map(json.dumps) | DAMAGED)
def test_any_content_gives_a_bad_reply_or_a_draft_that_can_be_stored_with_only_true_quotes(content):
    with suppress(BadReply):
        "".join(read_queries(content)).encode()
    with suppress(BadReply):
        result = check(read_answer(content, {"P0": SKY}), [SKY])
        assert type(result).model_validate_json(result.model_dump_json()) == result
        assert all(quote.text in SKY.text for kept in result.claims for quote in kept.quotes)


PARTS = json_with(
    *("message", "content", "finish_reason", "refusal", "error", "code", "type", "text", "metadata", "param", "cost"),
    *("prompt_tokens", "completion_tokens", "total_tokens", "prompt_tokens_details", "cached_tokens"),
)


@given(
    st.dictionaries(st.sampled_from(["choices", "usage", "error", "model"]), PARTS) | PARTS, st.sampled_from([200, 400])
)
def test_any_body_is_a_failure_or_a_completion_that_costs_nothing_negative(body, status):
    reply = Received(status, {}, json.dumps(body).encode(), "")
    if failure := failure_in(reply):
        assert failure.status >= 400 and failure.summary.isprintable()
    else:
        read = completion_in(reply)
        assert read.content or read.problem
        assert min(read.metered.input or 0, read.metered.output or 0, read.metered.usd or 0) >= 0


@pytest.mark.parametrize("form", ['"{}"', "“{}”", "„{}“", "«{}»"])
def test_quotation_marks_that_the_model_put_around_a_quote_are_not_part_of_it(form):
    content = json.dumps(answer(claim("It is blue.", "P0", form.format("The sky is blue"))))
    assert check(read_answer(content, {"P0": SKY}), [SKY]).claims[0].quotes[0].text == "The sky is blue"
