"""`model: ollama/NAME`, against a stand-in at `OLLAMA_HOST`."""

import asyncio
import time

import pytest

from adapters.chat import ollama
from orchestrator.errors import BadInput, StoodAside
from orchestrator.model.settings import Settings
from orchestrator.model.values import Query
from orchestrator.ports.writer import Assignment
from tests.support.model import PATH, answer, as_ollama, honest, pointing
from tests.support.server import Reply

pytestmark = pytest.mark.anyio

REMOTE = {"remote_host": "https://ollama.com:443"}


def named(name):
    return {"name": f"ollama/{name}", "base_url": None}


@pytest.mark.parametrize(
    ("written", "address"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8000", "http://127.0.0.1:8000"),
        (" 'gpu-box' ", "http://gpu-box:11434"),
        ("::1", "http://[::1]:11434"),
        ("https://example.org/ai/", "https://example.org/ai"),
        ("http://localhost:8000/v1", "http://localhost:8000"),
    ],
)
def test_its_address_is_read_as_ollama_reads_it(monkeypatch, written, address):
    monkeypatch.setenv("OLLAMA_HOST", written)
    assert ollama.address() == address


@pytest.mark.parametrize("written", ["box:port", "ftp://box", "me:hush@box"])
def test_an_address_that_is_none_is_bad_input(monkeypatch, written):
    monkeypatch.setenv("OLLAMA_HOST", written)
    with pytest.raises(BadInput, match="OLLAMA_HOST must be"):
        ollama.address()


async def test_the_name_is_all_the_set_up(desk, model, monkeypatch):
    as_ollama(model, monkeypatch, "smol")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-meant-for-another-0123456789")
    one = desk(named("smol"), budget={"usd": 0})
    assert (await one.write()).claims and (await one.write()).claims
    request = model.server.seen(PATH)[0]
    assert [request.json[key] for key in ("model", "temperature", "reasoning_effort")] == ["smol", 0, "none"]
    assert "Authorization" not in request.headers and len(model.server.seen("/api/tags")) == 1


async def test_with_a_base_url_the_name_goes_there_unchanged(desk, model):
    await desk({"name": "ollama/smol"}).write()
    assert [request.json["model"] for request in model.server.requests] == ["ollama/smol"]


async def test_a_name_that_is_not_there_gets_those_that_can_write(desk, model, monkeypatch):
    as_ollama(model, monkeypatch, "smol", "llama", minilm={"capabilities": ["embedding"]})
    one = desk(named("qwen"))
    with pytest.raises(BadInput, match=r"It has smol:latest, llama:latest\. .*ollama pull qwen"):
        await one.writer.prepare(one.call)


@pytest.mark.parametrize("name", ["alias", "glm:Cloud"])
async def test_a_model_that_runs_elsewhere_gets_nothing_private_or_confidential(desk, model, monkeypatch, name):
    as_ollama(model, monkeypatch, alias=REMOTE)
    private, one = desk(named(name), private=True), desk(named(name))
    with pytest.raises(BadInput, match=r"ollama\.com"):
        await private.writer.prepare(private.call)
    secret = one.brief().evidence[0].model_copy(update={"confidential": True})
    with pytest.raises(StoodAside, match=r"ollama\.com"):
        await one.writer.write(
            one.brief().model_copy(update={"evidence": (secret,)}), Assignment(enough=True), one.call
        )
    with pytest.raises(StoodAside):
        await one.writer.propose(one.brief(), (Query(text="falcon", origin="evidence", confidential=True),), one.call)
    assert model.requests == [] and (await one.write()).claims


async def test_an_ollama_on_any_port_is_asked_where_its_model_runs(desk, model, monkeypatch):
    as_ollama(model, monkeypatch, alias=REMOTE)
    private, one = desk({"name": "alias"}, private=True), desk({"name": "Alias"})
    with pytest.raises(BadInput, match=r"ollama\.com"):
        await private.writer.prepare(private.call)
    with pytest.raises(StoodAside):
        await one.writer.propose(one.brief(), (Query(text="falcon", origin="evidence", confidential=True),), one.call)
    assert model.requests == []


@pytest.mark.parametrize("tags", [Reply("no", 404), Reply("no", 501), Reply({"models": [{"name": "/m/a.gguf"}]})])
async def test_another_local_server_works_whatever_it_makes_of_that_question(desk, model, tags):
    model.server.routes["/api/tags"] = tags
    assert (await desk(private=True).write()).claims


@pytest.mark.parametrize(
    ("given", "seconds"),
    [
        ({"model": "ollama/smol"}, (240, 1200)),
        ({"model": "Ollama/smol", "budget": {"tokens": 9000}}, (240, 1200)),
        ({"model": {"name": "ollama/smol", "timeout": 120}, "budget": {"seconds": 300}}, (120, 300)),
        ({"model": "ollama/smol", "budget": {"seconds": None}}, (240, None)),
        ({"model": "gpt-4o-mini"}, (120, 300)),
    ],
)
async def test_a_cpu_gets_time_unless_the_user_says_otherwise_and_keeps_it_when_resumed(given, seconds):
    stored = Settings.model_validate_json(Settings(question="Why?", **given).model_dump_json())
    assert (stored.model.timeout, stored.budget.seconds) == seconds


async def test_requests_wait_here_for_their_turn(desk, model, monkeypatch):
    as_ollama(model, monkeypatch, "smol")
    seen = []

    def reply(body):
        time.sleep(0.05)
        seen.append(len(model.requests))
        return honest(body)

    model.otherwise = reply
    await asyncio.gather(*(desk(named("smol")).write() for _ in range(3)))
    assert seen == [1, 2, 3]


def sized(size):
    return {"details": {"parameter_size": size}}


@pytest.mark.parametrize(("size", "claims"), [("134.52M", 1), ("3.1B", 1), ("8.0B", 3), ("32B", 3), ("", 3)])
async def test_a_small_model_is_asked_for_one_claim_from_few_passages(desk, model, monkeypatch, size, claims):
    as_ollama(model, monkeypatch, smol=sized(size))
    await desk(named("smol")).write(*(f"The ferry number {n} sails at noon." for n in range(5)))
    schema = model.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["claims"]["maxItems"] == claims
    assert len(model.tasks[0]["passages"]) == (3 if claims == 1 else 5)


async def test_a_small_model_is_not_asked_where_the_judge_found_too_little(desk, model, monkeypatch):
    as_ollama(model, monkeypatch, smol=sized("3.1B"))
    draft = await desk(named("smol")).write(enough=False)
    assert not draft.claims and "not asked" in draft.gaps[0] and not model.requests


@pytest.mark.parametrize(
    ("size", "said", "kept"), [("3.1B", "at 12", "at 12"), ("3.1B", "Yes", None), ("8.0B", "Yes", "Yes")]
)
async def test_a_small_model_s_short_answer_counts_only_as_a_figure(desk, model, monkeypatch, size, said, kept):
    as_ollama(model, monkeypatch, smol=sized(size))
    model.queue(answer(pointing("The ferry sails at noon."), short=said))
    assert (await desk(named("smol")).write()).short_answer == kept


async def test_a_claim_that_the_schema_cut_off_ends_at_its_last_stop(desk, model, monkeypatch):
    as_ollama(model, monkeypatch, "smol")
    model.queue(answer(pointing(("The ferry sails at noon. It calls at " + "a pier, " * 50)[:400])))
    assert [claim.text for claim in (await desk(named("smol")).write()).claims] == ["The ferry sails at noon."]
