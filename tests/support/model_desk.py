"""Fixtures for trying the model's writer with no run around it."""

import pytest

from adapters.chat.model import ChatModel
from adapters.http.client import Http, no_wait
from adapters.writers.model import ModelWriter
from orchestrator.model.values import Evidence
from orchestrator.ports.judge import Brief
from orchestrator.ports.writer import Assignment
from tests.support.calls import LoneCall
from tests.support.model import StandInModel


class Desk:
    """One writer and its call. `settings` are the question file's, and `spec` is added to its `model`."""

    def __init__(self, model, http, spec=None, **settings):
        self.call = LoneCall(**{"question": "What colour is the sky?", "model": model.spec | (spec or {})} | settings)
        self.progress = []
        self.writer = ModelWriter(ChatModel(self.call.settings.model, http, lambda *told: self.progress.append(told)))

    def brief(self, *passages, **more):
        evidence = [
            Evidence(id=f"e{n}", key=f"k{n}", url=f"https://example.org/{n}", title="Sky", where="Colour", text=text)
            for n, text in enumerate(passages or ["The sky is blue. It is wide."])
        ]
        return Brief(question=self.call.settings.question, evidence=evidence, **more)

    async def write(self, *passages, enough=True, problem=""):
        return await self.writer.write(self.brief(*passages), Assignment(enough=enough, problem=problem), self.call)


@pytest.fixture
def model(server):
    return StandInModel(server)


@pytest.fixture
async def desk(model):
    http = Http(sleep=no_wait)
    yield lambda spec=None, **settings: Desk(model, http, spec, **settings)
    await http.aclose()
