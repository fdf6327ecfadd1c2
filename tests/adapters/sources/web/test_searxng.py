import pytest

from adapters.sources.web.searxng import SearxngSource
from orchestrator.errors import KeyRejected, ServiceError
from tests.support.calls import LoneCall
from tests.support.server import Reply, in_turn
from tests.support.web import search

pytestmark = pytest.mark.anyio
HIT = {"url": "https://a.example/", "title": "A"}


@pytest.fixture
def source(web, server):
    return web.source(SearxngSource, {"searxng": server.url})


async def test_a_403_is_not_retried_and_names_the_setting(source, server):
    server.routes["/search"] = Reply("<h1>Forbidden</h1>", 403)
    with pytest.raises(ServiceError, match=r"search\.formats"):
        await search(source)
    assert len(server.requests) == 1


async def test_silent_engines_are_an_outage_with_no_results_and_a_note_with_some(source, server):
    silent = {"unresponsive_engines": [["mojeek", "timeout"], ["bing", "Suspended: CAPTCHA"]]}
    server.routes["/search"] = in_turn({"results": []} | silent, {"results": [HIT]} | silent)
    with pytest.raises(ServiceError, match=r"mojeek \(timeout\), bing"):
        await search(source)
    found = await search(source)
    assert len(found.results) == 1 and "mojeek" in found.note


async def test_no_word_is_read_as_a_command(source, server):
    server.routes["/search"] = {"results": []}
    await search(source, "!!g what does !important do :de <3 ?wp in std::map?")
    assert server.requests[0].query == {"q": "g what does important do de 3 wp in std::map?", "format": "json"}
    assert "text/html" in server.requests[0].headers["accept"]


async def test_included_domains_are_asked_for_and_left_out_if_that_finds_nothing(source, server):
    server.routes["/search"] = in_turn({"results": []}, {"results": [HIT]})
    assert (await search(source, "lamp", LoneCall(include_domains=["a.example"]))).results
    assert [request.query["q"] for request in server.requests] == ["lamp site:a.example", "lamp"]


@pytest.mark.parametrize(("since", "span"), [("2026-01-15", "day"), ("2026-01-09", "week"), ("2026-01-08", "month")])
async def test_the_smallest_time_range_is_asked_for_and_left_out_if_that_finds_nothing(source, server, since, span):
    server.routes["/search"] = in_turn({"results": []}, {"results": [HIT | {"publishedDate": "2026-01-15T08:00:00"}]})
    assert (await search(source, "lamp", LoneCall(since=since))).results[0].date == "2026-01-15"
    assert [request.query.get("time_range") for request in server.requests] == [span, None]


async def test_an_instance_behind_a_login_gets_the_header_and_a_refusal_names_the_variable(web, server, monkeypatch):
    monkeypatch.setenv("SEARX_TOKEN", "Bearer hunter2")
    source = web.source(SearxngSource, {"searxng": server.url, "header_env": {"Authorization": "SEARX_TOKEN"}})
    server.routes["/search"] = Reply("Who is Bearer hunter2?", 401)
    with pytest.raises(KeyRejected, match=r"Who is \[secret\].*Check SEARX_TOKEN"):
        await search(source)
    assert server.requests[0].headers["authorization"] == "Bearer hunter2"
