"""A real searx whose only engines are the test's own server. On Debian 12:

apt-get install --no-install-recommends searx
RESEARCH_LIVE_SEARX=/usr/share/doc/searx/examples/settings.yml pytest tests/live/test_searx.py
"""

import json
import os
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from adapters.sources.web.searxng import SearxngSource
from orchestrator.errors import ServiceError
from orchestrator.ports.source import Reading
from tests.support.server import Reply
from tests.support.web import FACT, local, page, search, text_of

SETTINGS = os.environ.get("RESEARCH_LIVE_SEARX", "")
pytestmark = [
    pytest.mark.live,
    pytest.mark.anyio,
    pytest.mark.skipif(not SETTINGS, reason="set RESEARCH_LIVE_SEARX to searx's example settings.yml"),
]


@pytest.fixture
def source(web, server, tmp_path, port, start):
    settings = YAML(typ="safe").load(Path(SETTINGS))
    settings["server"] |= {"port": port, "bind_address": "127.0.0.1", "secret_key": "only-for-this-test"}
    fields = {"results_query": "hits", "url_query": "url", "title_query": "title", "content_query": "text"}
    settings["engines"] = [
        {"name": name, "shortcut": name, "engine": "json_engine", "categories": "general", "enable_http": True}
        | {"search_url": f"{server.url}/{name}?q={{query}}", **fields}
        for name in ("one", "two")
    ]
    (tmp_path / "settings.yml").write_text(json.dumps(settings))
    server.routes |= {"/one": {"hits": []}, "/two": {"hits": []}, "/page": page()}
    start(["searx-run"], env=os.environ | {"SEARX_SETTINGS_PATH": str(tmp_path / "settings.yml")})
    return web.source(SearxngSource, {"searxng": f"http://127.0.0.1:{port}"})


async def test_results_empty_and_failed_are_kept_apart(source, server):
    assert (await search(source)).results == ()

    server.routes["/one"] = {"hits": [{"url": f"{server.url}/page", "title": "Skerry & 北京", "text": "First lit"}]}
    server.routes["/two"] = Reply(b"", 500)
    found = await search(source)
    assert [(result.title, result.snippet) for result in found.results] == [("Skerry & 北京", "First lit")]
    assert "two (" in found.note
    assert text_of(await source.read(Reading(found.results[0]), local())) == FACT

    server.routes["/one"] = Reply(b"", 429)
    with pytest.raises(ServiceError, match="did not answer") as failure:
        await search(source)
    print(failure.value)


async def test_words_that_look_like_commands_reach_every_engine_as_words(source, server):
    await search(source, "!!g !one ?two :de <3 lamp")
    assert sorted((request.path, request.query["q"]) for request in server.requests) == [
        ("/one", "g one two de 3 lamp"),
        ("/two", "g one two de 3 lamp"),
    ]
