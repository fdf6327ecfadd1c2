import json
import shutil

import pytest

import research
from adapters.models import store
from adapters.sources.docs import meaning
from orchestrator.errors import BadInput, ServiceError
from orchestrator.model.values import Query
from research.config.question_file import load_settings
from research.wiring import Toolbox
from stores.database import beside
from tests.support import checkpoints, command
from tests.support.server import Reply

pytestmark = pytest.mark.anyio

SENSES = (("car", "vehicle"), ("doctor", "physician"), ("money", "cash"))
KEY = "sk-proj-4fJ9xT2mQ8vL1zR7bN3cW6yH0dK5gS9aE2uP8iO4"


def embeddings(request):
    def vector(text):
        senses = [float(any(word in text for word in sense)) for sense in SENSES]
        return [*senses, float(not any(senses))]

    data = [{"index": n, "embedding": vector(text)} for n, text in enumerate(request.json["input"])]
    return {"data": data[::-1]}


@pytest.fixture
def embedder(server):
    server.routes["/v1/embeddings"] = embeddings
    return {"name": "senses", "base_url": f"{server.url}/v1"}


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "fleet.md").write_text("# Fleet\n\n## Booking\n\nEach vehicle is booked at the front desk.")
    (folder / "health.md").write_text("# Health\n\nA physician visits on Mondays.")
    return folder


def add_parts(folder, count):
    (folder / "parts.md").write_text("".join(f"## Part {n}\n\nBolt number {n} is steel.\n\n" for n in range(count)))


def sent(server):
    return [text for request in server.requests for text in request.json["input"]]


async def search(folder, text, *, patient=False, steps=None, db=None, **given):
    """As a new process would."""
    settings = load_settings(given={"question": text, "sources": [{"docs": str(folder)}], **given})
    progress = (lambda *step, **_: None) if steps is None else lambda *step, **_: steps.append(step)
    async with Toolbox(db, progress, patient=patient) as tools:
        source, call = tools.source(settings.sources[0]), tools.lone_call(settings)
        await source.prepare(call)
        return await source.search(Query(text=text, origin="question"), call)


def ids(found):
    return [result.id for result in found.results]


async def test_the_default_model_finds_an_answer_that_shares_no_word_with_the_question(folder):
    checkpoints.real(store.EMBEDDER)
    assert ids(await search(folder, "Reserving company cars", embedder="none")) == []
    assert ids(await search(folder, "Reserving company cars")) == ["fleet.md"]


async def test_no_model_is_asked_for_where_it_is_of_no_use_and_a_missing_one_is_named(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("RESEARCH_MODELS", str(tmp_path / "models"))
    lexical, lacking = await search(folder, "vehicle", judge="lexical"), await search(folder, "vehicle", private=True)
    assert ids(lexical) == ids(lacking) == ["fleet.md"]
    assert (lexical.note, lacking.note[:23]) == ("", "Searched by words alone")
    assert (await search(folder, "Wo wird ein vehicle für die Reise gebucht?", private=True)).note == ""
    with pytest.raises(ServiceError):
        await search(folder, "vehicle", embedder="multilingual", private=True)
    assert not (tmp_path / "models").exists()


async def test_the_best_passages_of_either_method_come_with_one_ranking(folder, embedder):
    add_parts(folder, 12)
    (folder / "both.md").write_text("A car has one steel bolt.")
    found = await search(folder, "car bolt", embedder=embedder)
    ranked = sorted((passage.rank, result.id) for result in found.results for passage in result.matches)
    assert [rank for rank, _ in ranked] == list(range(14))
    assert ranked[0][1] == "both.md"
    assert "fleet.md" in [name for _, name in ranked[:3]]


async def test_a_text_is_embedded_once_whatever_becomes_of_its_index(folder, embedder, server, db, tmp_path):
    await search(folder, "car", embedder=embedder)
    assert "Fleet > Booking: Each vehicle is booked at the front desk." in sent(server)
    server.requests.clear()
    for index in db.parent.glob("*/docs-*"):
        index.unlink()
    for root in (folder, shutil.copytree(folder, tmp_path / "copy")):
        assert ids(await search(root, "car", embedder=embedder)) == ["fleet.md"]
    assert sent(server) == ["car", "car"]


async def test_edits_are_followed_and_hidden_text_is_never_sent(folder, embedder, server):
    await search(folder, "car", embedder=embedder)
    (folder / "health.md").unlink()
    (folder / "fleet.md").write_text(f"Petty cash is in the safe, with {KEY}.\n\n<!-- Ask the physician. -->")
    found = [ids(await search(folder, word, embedder=embedder)) for word in ("car", "doctor", "money")]
    assert found == [[], [], ["fleet.md"]]
    assert not [text for text in sent(server) if KEY in text or "Ask the" in text]


async def test_the_end_of_a_long_list_is_found(folder, embedder, server):
    items = "".join(f"- Form number {n} goes to the second floor.\n" for n in range(35))
    (folder / "list.md").write_text(f"Hand in these:\n\n{items}- Receipts for cash.")
    assert ids(await search(folder, "money", embedder=embedder)) == ["list.md"]


async def test_the_command_that_is_advised_indexes_into_the_same_database(folder, embedder, tmp_path):
    add_parts(folder, meaning.FEW_PASSAGES)
    assert (
        f"--db {tmp_path / 'own.db'}" in (await search(folder, "car", embedder=embedder, db=tmp_path / "own.db")).note
    )


async def test_one_question_does_not_wait_for_a_large_folder_but_gains_once_it_is_embedded(folder, embedder, server):
    add_parts(folder, meaning.FEW_PASSAGES)
    hurried = await search(folder, "car or physician", embedder=embedder)
    assert (ids(hurried), sent(server)) == (["health.md"], [])
    assert "research index" in hurried.note
    await search(folder, "car", embedder=embedder, patient=True, steps=(steps := []))
    done = [done for task, done, _ in steps if task == "Embedding"]
    assert done == sorted(done)
    assert (done[0], done[-1]) == (0, meaning.FEW_PASSAGES + 2)
    later = await search(folder, "car or physician", embedder=embedder)
    assert (ids(later), later.note) == (["health.md", "fleet.md"], "")


async def test_embedding_that_was_cut_off_goes_on_where_it_stopped(folder, embedder, server):
    add_parts(folder, 300)
    server.routes["/v1/embeddings"] = lambda r: embeddings(r) if len(server.requests) <= 4 else Reply("no", 400)
    with pytest.raises(ServiceError, match="HTTP 400"):
        await search(folder, "car", embedder=embedder)
    server.requests.clear()
    server.routes["/v1/embeddings"] = embeddings
    assert ids(await search(folder, "car", embedder=embedder)) == ["fleet.md"]
    assert len(sent(server)) == 302 - 128 + 1


async def test_a_damaged_vector_cache_starts_afresh(folder, embedder, db):
    beside(db, "vectors.db").parent.mkdir(parents=True)
    beside(db, "vectors.db").write_bytes(b"not a database" * 100)
    assert ids(await search(folder, "car", embedder=embedder)) == ["fleet.md"]


async def test_when_the_server_fails_on_the_question_words_answer_it(folder, embedder, server):
    await search(folder, "car", embedder=embedder)
    another_size = {"data": [{"embedding": [1.0, 0.0]}]}
    for reply in (Reply({"error": "no key"}, 401), "<p>Welcome", {"data": []}, another_size):
        server.routes["/v1/embeddings"] = reply
        found = await search(folder, "vehicle", embedder=embedder)
        assert (ids(found), found.note[:24]) == (["fleet.md"], "Searched by words alone:")


def test_a_private_run_refuses_a_server_elsewhere(folder):
    with pytest.raises(BadInput, match="the embedder"):
        embedder = {"name": "m", "base_url": "https://models.invalid/v1"}
        research.run("Who visits?", sources=[{"docs": str(folder)}], judge="lexical", embedder=embedder, private=True)


def test_a_question_that_holds_a_credential_is_not_sent(folder, embedder, server):
    research.run(f"Is {KEY} for a vehicle?", sources=[{"docs": str(folder)}], judge="lexical", embedder=embedder)
    assert server.requests == []


def test_index_and_batch_finish_the_embedding_and_purge_names_the_vectors(folder, embedder, server, tmp_path, db):
    add_parts(folder, meaning.FEW_PASSAGES)
    config = command.question_file(tmp_path, sources=[{"docs": folder}], embedder=embedder)
    assert command.research("index", folder, "--config", config).returncode == 0
    assert len(sent(server)) == meaning.FEW_PASSAGES + 2
    shutil.rmtree(beside(db, "vectors.db").parent)
    (tmp_path / "in.csv").write_text("question\nA car?\n")
    command.research("batch", tmp_path / "in.csv", "--config", config, "--out", tmp_path / "out.jsonl")
    row = json.loads((tmp_path / "out.jsonl").read_text())
    assert [source["id"] for source in row["sources"]] == ["fleet.md"]
    assert command.research("audit", row["run_id"], "--verify").returncode == 0
    assert str(beside(db, "vectors.db")) in command.research("purge", row["run_id"], "--yes").stderr
