"""A model on an OpenAI-compatible server. It is sent every passage and query, with credentials masked."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, FiniteFloat, ValidationError

from adapters.http.client import Http, Reply, Service
from adapters.http.model_server import KEY, ModelServer
from orchestrator.errors import BadReply, KeyRejected, ServiceError
from orchestrator.masking import mask_credentials
from orchestrator.model.settings import EmbedderSpec
from orchestrator.ports.call import Call
from orchestrator.ports.embedder import Vector

_AT_ONCE = 32
"""Texts in a request: the least that common servers take."""
_CHARACTERS = 1200
"""Some servers refuse more than 512 tokens, and do not cut."""


class _Item(BaseModel):
    index: int = 0
    embedding: list[FiniteFloat]


class _Embeddings(BaseModel):
    data: list[_Item]


class ServerEmbedder:
    def __init__(self, spec: EmbedderSpec, http: Http) -> None:
        self._spec, self._http = spec, http
        self._server = ModelServer(spec.name, spec.base_url, "/embeddings", spec.header_env)
        self._service = Service("embedder", timeout=spec.timeout, deadline=spec.timeout, max_bytes=10_000_000)
        self.name = f"{spec.name} at {self._server.url}"
        self.addresses = self._server.addresses

    async def embed(self, texts: Sequence[str], call: Call) -> list[Vector]:
        vectors: list[Vector] = []
        for start in range(0, len(texts), _AT_ONCE):
            sent = [mask_credentials(text)[:_CHARACTERS] for text in texts[start : start + _AT_ONCE]]
            body = {"model": self._spec.name, "input": sent, "encoding_format": "float"}
            server = self._server
            reply = await self._http.send(call, self._service, "POST", server.url, headers=server.headers, json=body)
            vectors += self._read(reply, len(sent))
        return vectors

    def _read(self, reply: Reply, count: int) -> list[Vector]:
        who = f"the embedder '{self._spec.name}'"
        if reply.status in (401, 403):
            raise KeyRejected(f"{who} wants other credentials, from {KEY} or its header_env ({reply.summary})")
        if not reply.ok:
            raise ServiceError(f"{who} answered {reply.summary}; check its name and base_url, which often ends in /v1")
        try:
            items = sorted(_Embeddings.model_validate_json(reply.text).data, key=lambda item: item.index)
        except ValidationError:
            items = []
        if len(items) != count or len({len(item.embedding) for item in items}) != 1 or not items[0].embedding:
            raise BadReply(f"{who} did not give a vector for each text; check its base_url")
        return [np.array(item.embedding, np.float32) for item in items]
