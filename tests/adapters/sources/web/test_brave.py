import pytest

from adapters.sources.web.brave import BraveSource
from orchestrator.errors import BadInput, KeyRejected, ServiceError
from tests.support.calls import LoneCall
from tests.support.server import Reply, in_turn
from tests.support.web import search

pytestmark = pytest.mark.anyio
PATH = "/res/v1/web/search"
NOTHING = {"type": "search", "query": {"original": "lamp"}}


def error(status, code, **headers):
    return Reply(
        {"type": "ErrorResponse", "error": {"status": status, "code": code, "detail": "Why."}}, status, headers
    )


@pytest.fixture
def source(web, server, monkeypatch):
    monkeypatch.setenv("BRAVE_SEARCH_API_KEY", "key-0123456789")
    return web.source(BraveSource, {"brave": server.url})


async def test_a_missing_key_is_bad_input(web, server):
    with pytest.raises(BadInput, match="BRAVE_API_KEY"):
        web.source(BraveSource, {"brave": server.url})


async def test_the_request_is_as_brave_wants_it_and_no_web_section_is_empty(source, server):
    server.routes[PATH] = NOTHING
    assert (await search(source, "lamp", LoneCall(exclude_domains=["a.example"]))).results == ()
    (request,) = server.requests
    assert request.headers["x-subscription-token"] == "key-0123456789"
    assert request.query.items() >= {"q": "lamp -site:a.example", "text_decorations": "false"}.items()


@pytest.mark.parametrize(
    ("status", "code"),
    [(422, "SUBSCRIPTION_TOKEN_INVALID"), (429, "QUOTA_LIMITED"), (429, "USAGE_LIMIT_EXCEEDED"), (402, "")],
)
async def test_a_wrong_key_or_a_spent_plan_is_one_request_and_names_the_variable(source, server, status, code):
    server.routes[PATH] = error(status, code)
    with pytest.raises(KeyRejected, match=r"BRAVE_SEARCH_API_KEY.*Why\."):
        await search(source)
    assert len(server.requests) == 1


async def test_a_bad_parameter_is_not_blamed_on_the_key(source, server):
    server.routes[PATH] = error(422, "VALIDATION")
    with pytest.raises(ServiceError) as failure:
        await search(source)
    assert not isinstance(failure.value, KeyRejected)


async def test_the_limit_for_a_second_is_waited_out_and_not_that_for_the_month(source, server, web):
    server.routes[PATH] = in_turn(error(429, "RATE_LIMITED", **{"X-RateLimit-Reset": "1, 1419704"}), NOTHING)
    await search(source)
    assert max(web.waits) == 1


async def test_dates_go_in_the_request_and_come_with_the_hits(source, server):
    server.routes[PATH] = {"web": {"results": [{"url": "https://a.example/", "page_age": "2025-03-11T17:00:00"}]}}
    assert (await search(source, "lamp", LoneCall(since="2025"))).results[0].date == "2025-03-11"
    assert server.requests[0].query["freshness"] == "2025-01-01to2026-01-15"
