"""Every test gets a database of its own, no keys or proxies from the environment, and loopback servers on request."""

import os

import pytest
from hypothesis import settings

import adapters  # noqa: F401 (it switches off the telemetry of libraries that tests import themselves)
from tests.support.server import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

OUTSIDE = (
    "RESEARCH_CONFIG",
    "RESEARCH_CONTACT",
    "RESEARCH_LOG",
    "RESEARCH_VECTORS",
    "TYPESAFE_",
    "OPENAI_",
    "OLLAMA_",
    "BRAVE_",
    "TAVILY_",
    "OPENALEX_",
    "TEMPORAL_",
    "DDGS_",
    "FORCE_COLOR",
)


@pytest.fixture(autouse=True)
def db(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(OUTSIDE) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    path = tmp_path / "data" / "research.db"
    monkeypatch.setenv("RESEARCH_DB", str(path))
    return path


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def serve():
    """Call it for each server that the test needs."""
    servers = []

    def start():
        servers.append(Server())
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def server(serve):
    return serve()
