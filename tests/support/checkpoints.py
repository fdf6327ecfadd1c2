"""Tiny models with random weights, a hub on loopback that serves them, and the real models where they can be had."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import save

from adapters.models import store
from orchestrator.errors import ServiceError

WIDTH, HEADS, LAYERS = 32, 2, 2


def real(checkpoint):
    """Downloads it on first use, as a run would."""
    try:
        return checkpoint.get(download=True)
    except ServiceError as error:
        pytest.skip(f"{checkpoint.name} is not to be had: {error}")


def real_models():
    return store.Models(real(store.RANKER), real(store.READER), real(store.EMBEDDER))


def weights(kind):
    random = np.random.default_rng(0)
    shapes = {f"embeddings.{table}_embeddings": (600, WIDTH) for table in ("word", "position", "token_type")}
    shapes["embeddings.LayerNorm"] = (WIDTH,)
    for layer in range(LAYERS):
        dense = ("attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense")
        for name in (*dense, "intermediate.dense", "output.dense"):
            shapes[f"encoder.layer.{layer}.{name}"] = (WIDTH, WIDTH)
        for name in ("attention.output", "output"):
            shapes[f"encoder.layer.{layer}.{name}.LayerNorm"] = (WIDTH,)
    shapes = {f"{kind.removeprefix('xlm-')}.{name}": shape for name, shape in shapes.items()}
    shapes |= {"bert.pooler.dense": (WIDTH, WIDTH), "classifier": (1, WIDTH)} if kind == "bert" else {}
    shapes |= {"qa_outputs": (2, WIDTH)} if kind == "roberta" else {}
    shapes |= {"classifier.dense": (WIDTH, WIDTH), "classifier.out_proj": (1, WIDTH)} if kind == "xlm-roberta" else {}
    made = {}
    for name, shape in shapes.items():
        made[f"{name}.weight"] = random.normal(len(shape) == 1, 0.15, shape).astype(np.float32)
        made[f"{name}.bias"] = random.normal(0, 0.1, shape[0]).astype(np.float32)
    return made


def files(kind):
    config = {"model_type": kind, "num_hidden_layers": LAYERS, "num_attention_heads": HEADS, "layer_norm_eps": 1e-5}
    vocabulary = {"type": "WordLevel", "vocab": {"?": 0, "wal": 1}, "unk_token": "?"}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}, "model": vocabulary}
    return {
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "model.safetensors": save(weights(kind)),
    }


class Hub(ThreadingHTTPServer):
    """Serves the tiny models under the real ones' names."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _HubHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {
            f"/{checkpoint.repository}/resolve/{checkpoint.revision}/{name}": content
            for checkpoint, kind in ((store.RANKER, "bert"), (store.READER, "roberta"), (store.EMBEDDER, "bert"))
            for name, content in files(kind).items()
        }
        self.fetched = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _HubHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        content = self.server.files.get(self.path, b"")
        self.send_response(200 if content else 404)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
        self.send_header("X-Repo-Commit", self.path.split("/")[-2])
        self.end_headers()
        return content

    def do_GET(self):
        self.server.fetched.append(self.path)
        self.wfile.write(self.do_HEAD())
