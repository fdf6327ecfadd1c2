import pytest

from adapters.sources.web.tavily import TavilySource
from orchestrator.errors import BadInput, KeyRejected
from tests.support.calls import LoneCall
from tests.support.server import Reply
from tests.support.web import search

pytestmark = pytest.mark.anyio
KEY = "tvly-0123456789"


@pytest.fixture
def source(web, server, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", KEY)
    return web.source(TavilySource, {"tavily": server.url})


async def test_a_missing_key_is_bad_input(web, server):
    with pytest.raises(BadInput, match="TAVILY_API_KEY"):
        web.source(TavilySource, {"tavily": server.url})


async def test_the_request_names_its_size_its_depth_and_the_domains(source, server):
    server.routes["/search"] = {"results": [], "response_time": "0.4"}
    await search(source, "lamp", LoneCall(include_domains=["a.example"]))
    (request,) = server.requests
    assert (request.method, request.headers["authorization"]) == ("POST", f"Bearer {KEY}")
    assert request.json == {
        "query": "lamp",
        "max_results": 10,
        "search_depth": "basic",
        "include_domains": ["a.example"],
    }


@pytest.mark.parametrize("status", [401, 432, 433])
async def test_a_wrong_key_or_a_spent_plan_is_one_request_and_names_the_variable(source, server, status):
    server.routes["/search"] = Reply({"detail": {"error": f"Not for {KEY}."}}, status)
    with pytest.raises(KeyRejected, match=r"TAVILY_API_KEY.*Not for \[secret\]"):
        await search(source)
    assert len(server.requests) == 1


async def test_dates_go_in_the_request_and_come_with_the_hits(source, server):
    hit = {"url": "https://a.example/", "published_date": "Tue, 11 Mar 2025 17:00:00 GMT"}
    server.routes["/search"] = {"results": [hit]}
    assert (await search(source, "lamp", LoneCall(since="2025"))).results[0].date == "2025-03-11"
    assert server.requests[0].json["start_date"] == "2025-01-01" and "end_date" not in server.requests[0].json
