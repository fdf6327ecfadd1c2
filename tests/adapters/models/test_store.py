import json
import os
import socket
import subprocess
import sys

import pytest

from adapters.models import store
from orchestrator.errors import ServiceError
from tests.support.checkpoints import Hub

pytest.importorskip("onnxruntime")

# In a process of its own, because the hub's client reads its address when it is imported.
LOAD = """
import json, sys
from adapters.models import store
from orchestrator.errors import ServiceError
steps = []
try:
    models = store.load(lambda *step: steps.append(step), download=True)
    outcome = {"score": models.ranker.score("wal", "wal")}
except ServiceError as error:
    outcome = {"error": str(error)}
print(json.dumps(outcome | {"steps": steps, "heavy": [m for m in ("onnx", "huggingface_hub") if m in sys.modules]}))
"""


@pytest.fixture
def hub():
    server = Hub()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def start(tmp_path):
    def start(url):
        env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        env |= {"HF_ENDPOINT": url, "HF_HOME": str(tmp_path / "hf"), "RESEARCH_MODELS": str(tmp_path / "models")}
        return subprocess.Popen([sys.executable, "-c", LOAD], env=env, stdout=subprocess.PIPE)

    return start


def outcome(process):
    return json.loads(process.communicate(timeout=60)[0])


def test_two_processes_download_once_and_later_ones_need_no_network(hub, start, tmp_path):
    first, second = map(outcome, [start(hub.url), start(hub.url)])
    later = outcome(start(hub.url))
    assert first["score"] == second["score"] == later["score"]
    assert sorted(path for path in hub.fetched if "/resolve/" in path) == sorted(hub.files)
    ended = [task for task, done, total, unit in first["steps"] + second["steps"] if done == total and unit == "bytes"]
    assert sorted(ended) == [
        f"Downloading {model.repository}" for model in (store.RANKER, store.READER, store.EMBEDDER)
    ]
    assert (later["steps"], later["heavy"]) == ([], [])
    assert not list((tmp_path / "models").glob("*.partial"))


def test_a_damaged_download_is_an_error_and_the_next_try_starts_afresh(hub, start, tmp_path):
    path = next(path for path in hub.files if path.endswith("safetensors"))
    whole, hub.files[path] = hub.files[path], hub.files[path][:1000]
    assert store.RANKER.repository in outcome(start(hub.url))["error"]
    assert not store.RANKER.folder(tmp_path / "models").exists()
    hub.files[path] = whole
    assert "score" in outcome(start(hub.url))


def test_with_no_network_the_error_names_the_model(start):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        error = outcome(start(f"http://127.0.0.1:{deaf.getsockname()[1]}"))["error"]
    assert f"{store.RANKER.repository} could not be downloaded" in error


def test_where_no_download_is_allowed_the_error_names_no_path(tmp_path, monkeypatch):
    monkeypatch.setenv("RESEARCH_MODELS", str(tmp_path))
    with pytest.raises(ServiceError, match=r"is not on this machine.*research doctor") as raised:
        store.load(download=False)
    assert str(tmp_path) not in str(raised.value)


def test_a_model_damaged_on_disk_says_which_folder_to_delete(tmp_path, monkeypatch):
    monkeypatch.setenv("RESEARCH_MODELS", str(tmp_path))
    for checkpoint in (store.RANKER, store.READER, store.EMBEDDER):
        checkpoint.folder(tmp_path).mkdir()
        (checkpoint.folder(tmp_path) / "model.onnx").write_bytes(b"cut off")
    with pytest.raises(ServiceError, match="delete its folder"):
        store.load(download=False).ranker.score("a question", "a text")
