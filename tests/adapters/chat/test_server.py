"""How the model server's refusals and failures are met."""

import asyncio
import socket

import pytest

from adapters.chat.model import ChatModel
from adapters.http.addresses import check_private_mode
from adapters.http.client import Reply as Received
from adapters.writers.model import ModelWriter
from orchestrator.errors import BadInput, BadReply, KeyRejected, ServiceError, StoodAside
from orchestrator.model.settings import ModelSpec, Settings
from orchestrator.ports.writer import Assignment
from tests.support.model import PATH, completion, error, honest
from tests.support.server import Reply

pytestmark = pytest.mark.anyio

KEY = "sk-test-0123456789abcdefghij"
USE_THE_NEW_CAP = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'."


async def test_the_key_and_address_come_from_the_environment(desk, model, monkeypatch):
    await desk().write()
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{model.url}/")
    monkeypatch.setenv("WORKSPACE", "ws-1234")
    one = desk({"base_url": None, "header_env": {"anthropic-workspace-id": "WORKSPACE"}})
    await one.write()
    keyless, keyed = model.server.seen(PATH)
    assert "Authorization" not in keyless.headers
    assert (keyed.headers["Authorization"], keyed.headers["anthropic-workspace-id"]) == (f"Bearer {KEY}", "ws-1234")
    assert one.call.sent[0][0] == "model" and KEY not in str(one.call.sent)


@pytest.mark.parametrize(
    ("base", "address"),
    [
        ("http://localhost:8080/v1/chat/completions", "http://localhost:8080/v1/chat/completions"),
        ("https://example.org/ai/?api-version=1", "https://example.org/ai/chat/completions?api-version=1"),
    ],
)
def test_the_base_url_may_be_written_as_people_paste_it(base, address):
    assert ModelWriter(ChatModel(ModelSpec(name="m", base_url=base), http=None)).addresses == (address,)


@pytest.mark.parametrize(
    ("base", "named"), [("", "OPENAI_API_KEY"), ("localhost:11434", "OPENAI_BASE_URL"), ("http://a:hush@b", "password")]
)
def test_a_server_that_cannot_be_asked_is_bad_input_before_anything_is_spent(monkeypatch, base, named):
    monkeypatch.setenv("OPENAI_BASE_URL", base)
    with pytest.raises(BadInput, match=named) as raised:
        ModelWriter(ChatModel(ModelSpec(name="m"), http=None))
    assert "hush" not in str(raised.value)


@pytest.mark.parametrize(
    ("base", "parameters"),
    [
        (None, {"max_completion_tokens": 4096}),
        ("http://gpu-box:11434/v1", {"max_tokens": 1024}),
        ("https://openrouter.ai/api/v1", {"max_tokens": 4096, "provider": {"require_parameters": True}}),
    ],
)
async def test_each_known_server_is_asked_in_its_own_way(desk, monkeypatch, base, parameters):
    class Unconnected:
        async def send(self, *_, headers, json=None):
            self.body = json
            return Received(200, {}, b'{"choices": []}', "")

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    one, http = desk(), Unconnected()
    spec = ModelSpec(name="m", base_url=base, usd_per_million={"input": 0, "output": 0})
    with pytest.raises(BadReply):
        await ModelWriter(ChatModel(spec, http)).write(one.brief(), Assignment(enough=True), one.call)
    assert {k: v for k, v in http.body.items() if k.startswith(("max_", "provider"))} == parameters


@pytest.mark.parametrize(
    ("parameter", "refusal"),
    [
        ("max_tokens", error(400, USE_THE_NEW_CAP, param="max_tokens")),
        ("max_tokens", error(400, USE_THE_NEW_CAP)),
        ("stream_options", error(400, "Unrecognized request argument supplied: stream_options")),
        ("temperature", error(400, "Only the default (1) is supported.", param="temperature")),
        ("temperature", error(400, "`temperature` is deprecated for this model.")),
        ("reasoning_effort", error(400, '"smol" does not support thinking')),
        ("response_format", error(400, "This response_format type is unavailable now")),
        ("response_format", Reply({"object": "error", "message": "json_schema is not supported"}, 400)),
        ("response_format", Reply({"detail": [{"loc": ["body", "response_format"], "msg": "not allowed"}]}, 422)),
        ("response_format", error(500, "1 validation error: response_format.type")),
    ],
)
async def test_a_refused_parameter_is_dropped_or_renamed_once_and_remembered(desk, model, parameter, refusal):
    model.otherwise = lambda body: refusal if parameter in body else honest(body)
    one = desk({"temperature": 0, "reasoning_effort": "low"})
    assert (await one.write()).claims and (await one.write()).claims
    first, second, third = model.requests
    assert set(first) - set(second) == {parameter} and second == third
    assert second.get("max_tokens", second.get("max_completion_tokens")) == first["max_tokens"]
    assert '"claims"' in second["messages"][0]["content"]


async def test_runs_that_meet_the_same_refusal_at_once_all_get_their_answer(desk, model):
    model.otherwise = lambda body: error(400, USE_THE_NEW_CAP) if "max_tokens" in body else honest(body)
    one = desk()
    assert all(draft.claims for draft in await asyncio.gather(*(one.write() for _ in range(5))))


async def test_a_model_with_no_system_role_gets_the_instructions_from_the_user(desk, model):
    model.queue(error(400, "System role not supported"))
    assert (await desk().write()).claims
    assert [message["role"] for message in model.requests[1]["messages"]] == ["user", "assistant", "user"]


async def test_no_request_is_ever_made_without_a_cap(desk, model):
    model.otherwise = error(400, "max_tokens and max_completion_tokens are not supported")
    with pytest.raises(ServiceError, match="not supported"):
        await desk({"cap_parameter": "max_completion_tokens"}).write()
    assert [[k for k in body if "max_" in k] for body in model.requests] == [["max_completion_tokens"], ["max_tokens"]]


@pytest.mark.parametrize(
    "reply",
    [
        error(401, f"Incorrect API key provided: {KEY}"),
        error(200, "No auth credentials found", code=401),
        Reply("<h1>Forbidden</h1>", 403),
        error(402, "Insufficient credits", code=402),
        error(429, "You exceeded your quota", type="insufficient_quota"),
        error(429, "You exceeded your quota", code="insufficient_quota"),
        error(400, "Your credit balance is too low to access the API.", type="invalid_request_error"),
        Reply({"code": "Client specified an invalid argument", "error": "Incorrect API key provided: sk***"}, 400),
        Reply([{"error": {"code": 400, "message": "API key not valid.", "status": "INVALID_ARGUMENT"}}], 400),
        Reply([{"error": {"code": 429, "details": [{"violations": [{"quotaId": "RequestsPerDayPerModel"}]}]}}], 429),
        error(429, "No credit", code="credit_balance_exhausted"),
        error(429, "No billing", code="billing_not_active"),
        error(429, "Over", code="organization_usage_limit_exceeded"),
        error(429, "Over", code="project_spend_limit_exceeded"),
    ],
)
async def test_a_rejected_key_or_spent_quota_is_one_request_and_names_the_variable(desk, model, monkeypatch, reply):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    model.otherwise = reply
    with pytest.raises(KeyRejected, match="OPENAI_API_KEY") as raised:
        await desk().write()
    assert len(model.requests) == 1 and KEY not in str(raised.value)


@pytest.mark.parametrize(
    "reply",
    [
        error(429, "busy just now", code="rate_limit_exceeded"),
        error(402, "busy just now", headers={"Retry-After": "0"}),
        error(409, "busy just now"),
        error(529, "busy just now"),
        error(400, "busy just now", headers={"x-should-retry": "true"}),
        Reply(b"busy just now", 503),
        error(200, "busy just now", code=502),
        Reply("<h1>We are busy just now</h1>"),
        Reply({"message": "busy just now"}),
        Reply({"choices": [{"finish_reason": "error", "error": {"message": "busy just now"}}]}),
    ],
)
async def test_a_passing_failure_is_retried_and_a_lasting_one_quotes_the_server(desk, model, reply):
    model.queue(reply, reply)
    assert (await desk().write()).claims
    model.otherwise = reply
    with pytest.raises(ServiceError, match="busy just now") as raised:
        await desk().write()
    assert len(model.requests) == 3 + 4 and not isinstance(raised.value, BadReply)


@pytest.mark.parametrize(
    ("reply", "kind", "message"),
    [
        (error(404, "model 'stand-in' not found"), ServiceError, "not found; check the model's name"),
        (Reply(b"", 301, {"Location": "/elsewhere"}), ServiceError, "base_url"),
        (error(400, "something else"), ServiceError, "something else"),
        (error(500, "broken", headers={"x-should-retry": "false"}), ServiceError, "broken"),
        (error(400, "This model's maximum context length is 64 tokens"), ServiceError, "model.context_tokens"),
        (error(403, "flagged", metadata={"reasons": ["violence"]}), BadReply, "content filter"),
    ],
)
async def test_a_failure_that_will_not_pass_says_what_to_do(desk, model, reply, kind, message):
    model.otherwise = reply
    with pytest.raises(kind, match=message) as raised:
        await desk({"context_tokens": 800}).write()
    assert len(model.server.requests) == 1 and isinstance(raised.value, BadReply) == (kind is BadReply)


async def test_a_model_that_never_stops_meets_a_deadline_and_is_not_asked_again(desk, model):
    def drip():
        while not model.server.closing.wait(0.05):
            yield b" "

    model.queue(Reply(drip()), completion("{}"))
    with pytest.raises(StoodAside, match=r"timed out.*model\.timeout"):
        await desk({"timeout": 0.5}).write()
    assert len(model.requests) == 1


async def test_a_local_server_that_is_not_running_is_said_to_need_starting(desk):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ServiceError, match="takes no connection; start it"):
            await desk({"base_url": f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"}).write()


async def test_a_web_page_in_place_of_a_completion_points_at_the_base_url(desk, model):
    model.otherwise = Reply("<title>Chat</title>")
    with pytest.raises(ServiceError, match="base_url"):
        await desk().write()


@pytest.mark.parametrize("cloud", ["gpt-oss:120b-cloud", "glm:Cloud", "glm: CLOUD "])
def test_private_mode_refuses_a_cloud_model_behind_a_local_server(cloud):
    def check(name):
        for address in ChatModel(ModelSpec(name=name, base_url="http://localhost:8000/v1"), None).server.addresses:
            check_private_mode(address, Settings(question="Why?", private=True), "the model")

    check("cloud-atlas:20b")
    with pytest.raises(BadInput, match=r"ollama\.com"):
        check(cloud)


async def test_a_server_with_a_key_of_its_own_does_not_get_the_other(desk, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("AZURE_KEY", "azure-0123456789")
    await desk({"header_env": {"api-key": "AZURE_KEY"}}).write()
    [request] = model.server.requests
    assert request.headers["api-key"] == "azure-0123456789" and KEY not in str(request.headers)


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        (error(400, "Could not finish the message because max_tokens or model output limit was reached"), "cut off"),
        (error(400, "Failed to generate JSON.", code="json_validate_failed", failed_generation="{"), "schema"),
    ],
)
async def test_a_400_for_what_the_model_wrote_is_a_bad_reply_that_is_paid_for(desk, model, refusal, cause):
    model.queue(refusal)
    one = desk()
    with pytest.raises(BadReply, match=cause):
        await one.write()
    assert one.call.usage.tokens > 0 and (await one.write()).claims
    assert {"max_tokens", "response_format"} <= set(model.requests[1])


async def test_thinking_that_used_up_the_cap_is_turned_off(desk, model):
    model.queue(completion(None, finish="length", reasoning="Let me think."))
    one = desk()
    with pytest.raises(BadReply):
        await one.write()
    await one.write()
    assert [body.get("reasoning_effort") for body in model.requests] == [None, "none"]


@pytest.mark.parametrize(
    "said", [{"details": [{"@type": "google.rpc.RetryInfo", "retryDelay": "170.25s"}]}, {"message": "Retry in 170s."}]
)
async def test_a_wait_that_is_given_in_the_body_is_heeded(desk, model, said):
    model.otherwise = Reply([{"error": {"code": 429} | said}], 429)
    with pytest.raises(ServiceError, match="asks for a wait of 170 s"):
        await desk({"base_url": model.url}).write()
    assert len(model.requests) == 1
