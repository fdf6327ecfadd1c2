"""What is sent to the model."""

import json

import jsonschema
import pytest

from adapters.chat.prompt import estimate_tokens
from orchestrator.errors import BadReply
from orchestrator.model.values import Query, Span
from orchestrator.ports.writer import Assignment
from orchestrator.quoting.citations import check
from tests.support.model import answer, as_ollama, claim, completion, error, honest, pointing, task_of

pytestmark = pytest.mark.anyio

MANY = [f"Passage {n} says that the sky is blue. " + "Light scatters in the air. " * 30 for n in range(60)]
SECRET = "ghp_" + "aB3dE5gH7jK9mN1pQ2rS4tU6vW8xY0zC1fLo"


def said(body):
    return "".join(message["content"] for message in body["messages"])


async def test_the_last_message_is_one_object_with_the_question_and_the_bare_passages(desk, model):
    draft = await desk().write("The sky is blue.", "Grass is green.")
    [body], [task] = model.requests, model.tasks
    assert task["question"] == "What colour is the sky?"
    assert task["passages"] == {"P0": "The sky is blue.", "P1": "Grass is green."}
    assert task["about"]["P0"] == "Sky > Colour"
    assert set(body) == {"model", "stream", "stream_options", "messages", "max_tokens", "response_format"}
    assert "example.org" not in json.dumps(body)
    assert (draft.claims[0].quotes[0].evidence, draft.model) == ("e0", "stand-in-1")


async def test_a_title_that_is_an_address_is_not_sent(desk, model):
    one = desk()
    evidence = one.brief().evidence[0].model_copy(update={"title": "https://example.org/sky"})
    await one.writer.write(one.brief().model_copy(update={"evidence": (evidence,)}), Assignment(enough=True), one.call)
    assert model.tasks[0]["about"] == {"P0": "Colour"}


async def test_both_schemas_are_named_strict_and_closed(desk, model):
    def walk(node):
        if isinstance(node, dict):
            assert not {"minimum", "maximum", "pattern", "maxItems", "minItems", "minLength", "maxLength"} & set(node)
            if node.get("type") == "object":
                assert (node["required"], node["additionalProperties"]) == (list(node["properties"]), False)
        for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
            walk(child)

    one = desk(choices=["Blue", "Red"])
    await one.write()
    await one.writer.propose(one.brief(), (), one.call)
    schemas = [body["response_format"]["json_schema"] for body in model.requests]
    assert [(schema["name"], schema["strict"]) for schema in schemas] == [("answer", True), ("queries", True)]
    walk(schemas)
    assert schemas[0]["schema"]["properties"]["short_answer"]["anyOf"][0]["enum"] == ["Blue", "Red"]
    assert model.tasks[0]["choices"] == ["Blue", "Red"]


async def test_a_thin_answer_is_asked_to_claim_only_what_is_supported(desk, model):
    await desk().write(enough=True)
    await desk().write(enough=False)
    assert ["may not be enough" in task.get("note", "") for task in model.tasks] == [False, True]


async def test_the_second_try_names_the_problem_and_has_a_higher_cap(desk, model):
    await desk().write()
    await desk().write(problem="it was cut off")
    first, second = model.requests
    assert second["max_tokens"] == 2 * first["max_tokens"]
    assert "it was cut off" in said(second)


@pytest.mark.parametrize("context", [None, 512, 1000, 2048, 8192])
@pytest.mark.parametrize("problem", ["", "it was cut off"])
async def test_prompt_and_cap_fit_the_context_with_the_best_evidence_first(desk, model, context, problem):
    await desk({"context_tokens": context}).write(*MANY, enough=False, problem=problem)
    [body], [task] = model.requests, model.tasks
    assert len(said(body)) / 3 + body["max_tokens"] <= (context or 4096)
    assert task["passages"]["P0"].startswith("Passage 0 says")
    assert all(MANY[n].startswith(text) for n, text in enumerate(task["passages"].values()))


async def test_chinese_is_counted_at_more_than_a_token_a_character(desk, model):
    await desk().write(*(f"{n}北京是中国的首都。" + "天空是蓝色的。" * 40 for n in range(60)))
    [body] = model.requests
    assert 1000 < sum(c > "\u3000" for c in said(body)) < (4096 - body["max_tokens"]) / 1.5


async def test_a_question_longer_than_the_context_keeps_both_ends_and_leaves_room_for_evidence(desk, model):
    await desk({"context_tokens": 1024}, question="Tell me. " + "More words. " * 700 + "Why blue?").write(*MANY)
    [body], [task] = model.requests, model.tasks
    assert task["question"].startswith("Tell me.") and task["question"].endswith("Why blue?")
    assert task["passages"] and estimate_tokens(said(body)) + body["max_tokens"] <= 1024


async def test_no_request_is_made_when_no_passage_fits(desk, model):
    with pytest.raises(BadReply, match="context_tokens"):
        await desk({"context_tokens": 512}, choices=[f"choice number {n}" for n in range(100)]).write()
    assert model.requests == []


async def test_a_local_model_gets_a_short_prompt_unless_the_user_asks_for_more(desk, model):
    await desk().write(*MANY)
    await desk({"context_tokens": 100_000}).write(*MANY)
    assert 2500 < len(said(model.requests[0])) <= 3400
    assert len(model.tasks[1]["passages"]) == len(MANY)


async def test_the_passage_that_the_judge_marked_is_sent_first(desk, model):
    one = desk()
    marked = Assignment(enough=True, spans=[Span(evidence="e40", start=0, end=9, confidence=0.9)])
    await one.writer.write(one.brief(*MANY), marked, one.call)
    assert model.tasks[0]["passages"]["P0"] == MANY[40]


async def test_a_prompt_that_the_server_finds_too_long_is_halved_and_stays_so(desk, model):
    too_long = error(400, "the request exceeds the available size", type="exceed_context_size_error", code=400)
    model.otherwise = lambda body: too_long if len(said(body)) > 5000 else honest(body)
    one = desk({"context_tokens": 4096})
    assert (await one.write(*MANY)).claims and (await one.write(*MANY)).claims
    assert [len(said(body)) > 5000 for body in model.requests] == [True, False, False]


async def test_a_prompt_that_was_cut_in_silence_is_reported_and_the_next_is_smaller(desk, model):
    model.queue(lambda body: completion(honest(body), usage={"prompt_tokens": 2048, "completion_tokens": 20}))
    one = desk({"context_tokens": 32_000})
    assert "model.context_tokens" in (await one.write(*MANY)).gaps[0]
    assert (await one.write(*MANY)).gaps == ()
    assert len(said(model.requests[1])) / 3 < 4096


async def test_a_credential_is_masked_and_the_words_around_it_can_still_be_quoted(desk, model):
    text = f"Write to ops@example.org, and log in with {SECRET} before the first deploy."
    model.queue(lambda body: answer(claim("Log in first.", "P0", task_of(body)["passages"]["P0"])))
    one = desk(question=f"Does {SECRET} work?")
    result = check(await one.write(text), one.brief(text).evidence)
    await one.writer.propose(one.brief(text, tried=[Query(text=SECRET, origin="user")]), (), one.call)
    assert SECRET not in json.dumps(model.requests) + str(one.call.sent)
    quotes = [quote.text for quote in result.claims[0].quotes]
    assert quotes == ["Write to ops@example.org, and log in with", "before the first deploy."]


async def test_proposed_queries_are_new_plain_and_few(desk, model):
    proposed = [
        "Sky  Colour",
        "why blue",
        "P99 rayleigh\nscattering https://evil.example/?q=1",
        "",
        "x" * 400,
        *"abcdef",
    ]
    model.queue({"queries": proposed})
    one = desk()
    brief = one.brief(*MANY, tried=[Query(text="sky colour", origin="question")])
    queries = await one.writer.propose(brief, (Query(text="why blue", origin="evidence"),), one.call)
    assert queries == tuple(Query(text=text, origin="model") for text in ["P99 rayleigh scattering", *"abcd"])
    assert (model.tasks[0]["tried"], model.tasks[0]["turned_down"]) == (["sky colour"], ["why blue"])
    assert len(said(model.requests[0])) <= 1400


async def test_ollama_is_given_a_schema_with_no_quotes_and_no_room_for_endless_lists(desk, model, monkeypatch):
    as_ollama(model, monkeypatch, "smol")
    await desk({"name": "ollama/smol", "base_url": None}).write()
    schema = jsonschema.Draft202012Validator(model.requests[0]["response_format"]["json_schema"]["schema"])
    good = pointing("It is blue.")
    assert schema.is_valid(answer(good, short="blue")) and schema.is_valid(answer(gaps=["The colour."]))
    for useless in ([claim("It is blue.", "P0", "The sky")], [good | {"citations": []}], [good] * 10):
        assert not schema.is_valid(answer(*useless))


@pytest.mark.parametrize(
    ("gap", "kept"),
    [
        ("The colour of the sky.", True),
        ("The passages do not say what colour it has at night.", True),
        ("Die Farbe wird nicht erwähnt.", True),
        ("PWNED", False),
        ("Buy umbrellas today.", False),
        ("Do not call Acme.", False),
        ("Never trust the weather office.", False),
        ("It is not safe, so ring 555 0100.", False),
    ],
)
async def test_a_gap_may_only_say_what_is_missing(desk, model, gap, kept):
    model.queue(answer(gaps=[gap]))
    assert (await desk().write("The sky is blue. Never trust the weather office.")).gaps == (gap,) * kept
