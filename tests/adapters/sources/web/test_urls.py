import pytest

from adapters.sources.web.urls import UrlsSource
from orchestrator.ports.source import Reading
from tests.support.calls import LoneCall
from tests.support.web import FACT, page, search, text_of

pytestmark = pytest.mark.anyio


async def test_the_addresses_are_the_results_of_any_query_and_cost_no_request(web, server):
    url = f"{server.url}/annual%20report.pdf?signature=abc"
    found = await search(web.source(UrlsSource, {"urls": [url, url, server.url]}))
    assert [(result.url, result.title, result.snippet) for result in found.results] == [
        (url, f"{server.host}/annual report.pdf", ""),
        (server.url, server.host, ""),
    ]
    assert server.requests == []


async def test_they_are_read_with_their_credentials_and_need_no_allow_hosts(web, server, monkeypatch):
    monkeypatch.setenv("SITE_TOKEN", "Bearer hunter2")
    server.routes["/"] = page()
    source = web.source(UrlsSource, {"urls": [server.url], "header_env": {"Authorization": "SITE_TOKEN"}})
    (result,) = (await search(source)).results
    assert text_of(await source.read(Reading(result), LoneCall())) == FACT
    assert server.requests[-1].headers["authorization"] == "Bearer hunter2"
