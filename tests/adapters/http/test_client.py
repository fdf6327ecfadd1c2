import asyncio
import gzip
import tracemalloc
import zlib

import pytest

from adapters.http.client import Service
from orchestrator.errors import BadReply, ServiceError
from tests.support.calls import LoneCall
from tests.support.server import Reply, in_turn

pytestmark = pytest.mark.anyio
SERVICE = Service("searxng")
KEY = "sk-live-0123456789abcdef"


async def get(web, url, service=SERVICE, call=None, **more):
    return await web.http.send(call or LoneCall(), service, "GET", url, **more)


async def test_a_rate_limit_is_waited_out_for_as_long_as_the_service_asks(web, server):
    limited = Reply({"error": "slow down"}, 429, {"Retry-After": "7"})
    server.routes["/"] = in_turn(limited, limited, {"fine": True})
    assert (await get(web, server.url)).json() == {"fine": True}
    assert web.waits.count(7) == 2


async def test_one_runs_rate_limit_holds_back_the_others(web, server):
    server.routes["/"] = in_turn(Reply(b"", 429, {"Retry-After": "5"}), {})
    with pytest.raises(ServiceError):
        await get(web, server.url, Service("searxng", tries=1))
    await get(web, server.url)
    assert len(web.waits) == 1 and 0 < web.waits[0] <= 5


async def test_four_tries_are_made_and_the_last_failure_is_quoted(web, server):
    server.routes["/"] = in_turn(Reply(b"", 503), Reply(b"", 408), Reply(b"", 529), Reply({"error": "too many"}, 429))
    call = LoneCall()
    with pytest.raises(ServiceError, match=r"after 4 tries: HTTP 429 \(rate limit\): too many$"):
        await get(web, server.url, call=call)
    assert len(server.requests) == len(call.sent) == 4
    assert len(web.waits) == 3 and web.waits == sorted(web.waits)


@pytest.mark.parametrize("wait", ["86400", "1e999"])
async def test_a_huge_wait_ends_the_tries(web, server, wait):
    server.routes["/"] = Reply(b"", 429, {"Retry-After": wait})
    with pytest.raises(ServiceError, match=r"asks for a wait.*rate limit"):
        await get(web, server.url)
    assert (len(server.requests), web.waits) == (1, [])


async def test_no_wait_is_begun_that_would_pass_the_deadline(web, server):
    server.routes["/"] = Reply(b"", 503, {"Retry-After": "30"})
    with pytest.raises(ServiceError, match="503"):
        await get(web, server.url, Service("jev", deadline=20))
    assert len(server.requests) == 1


async def test_a_try_that_hangs_is_cut_short_and_repeated(web, server):
    server.routes["/"] = lambda request: server.closing.wait() and {}
    with pytest.raises(ServiceError, match="after 2 tries: timed out"):
        await get(web, server.url, Service("jev", timeout=0.1, tries=2))


async def test_a_server_that_is_down_is_said_to_be(web, server):
    server.close()
    with pytest.raises(ServiceError, match=f"{server.host} failed after 4 tries: could not connect"):
        await get(web, server.url)


@pytest.mark.parametrize("status", [302, 400, 401, 404])
async def test_redirects_and_client_errors_come_back_after_one_request(web, server, status):
    server.routes["/"] = Reply(b"", status, {"Location": "/elsewhere"})
    assert (await get(web, server.url)).status == status
    assert len(server.requests) == 1


async def test_a_request_is_recorded_before_it_is_sent_and_without_its_credentials(web, server):
    call, recorded = LoneCall(), []
    server.routes["/x"] = lambda request: recorded.extend(call.sent) or {}
    headers = {"Authorization": f"Bearer {KEY}"}
    await web.http.send(
        call, SERVICE, "POST", f"{server.url}/x?a=1", headers=headers, params={"b": 2}, json={"q": "北"}
    )
    assert recorded == [("searxng", "POST", f"{server.url}/x?a=1&b=2", '{"q":"北"}')]
    assert server.requests[0].json == {"q": "北"}


@pytest.mark.parametrize("status", [200, 401])
async def test_a_credential_that_is_echoed_is_scrubbed(web, server, status):
    server.routes["/"] = Reply({"error": f"not {KEY}"}, status, {"X-Seen": KEY})
    reply = await get(web, server.url, headers={"Authorization": f"Bearer {KEY}"})
    assert (reply.json(), reply.headers["x-seen"]) == ({"error": "not [secret]"}, "[secret]")
    assert KEY not in repr(reply)


async def test_a_placeholder_key_may_be_a_word_of_a_good_reply(web, server):
    server.routes["/"] = {"text": "run ollama serve"}
    assert "ollama" in (await get(web, server.url, headers={"Authorization": "Bearer ollama"})).text


async def test_no_cookie_is_kept_no_netrc_is_read_and_we_say_who_we_are(web, server, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password hunter2")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("RESEARCH_CONTACT", "me@example.com\n")
    server.routes["/"] = Reply({}, headers={"Set-Cookie": "a=1"})
    await get(web, server.url)
    await get(web, server.url)
    headers = server.requests[1].headers
    assert "cookie" not in headers and "authorization" not in headers
    assert headers["user-agent"].startswith("research-loop/") and "(me@example.com)" in headers["user-agent"]


@pytest.mark.parametrize(
    ("encoding", "body"),
    [("gzip", gzip.compress(b"[1,") + gzip.compress(b"2]") + b"\0\0"), ("deflate", zlib.compress(b"[1,2]"))],
    ids=["gzip", "deflate"],
)
async def test_a_compressed_reply_is_read(web, server, encoding, body):
    server.routes["/"] = Reply(body, headers={"Content-Encoding": encoding})
    assert (await get(web, server.url)).json() == [1, 2]


@pytest.mark.parametrize(
    ("body", "cause"), [(b"plain", "damaged"), (gzip.compress(b"x" * 99)[:-9], "cut off")], ids="ab"
)
async def test_broken_compression_is_a_failure(web, server, body, cause):
    server.routes["/"] = Reply(body, headers={"Content-Encoding": "gzip"})
    with pytest.raises(ServiceError, match=cause):
        await get(web, server.url)


async def test_a_small_body_that_inflates_past_the_limit_is_refused_with_memory_flat(web, server):
    server.routes["/"] = Reply(gzip.compress(bytes(20_000_000)) * 20, headers={"Content-Encoding": "gzip"})
    await get(web, f"{server.url}/so-that-all-is-imported")
    tracemalloc.start()
    try:
        with pytest.raises(BadReply, match="over the limit of 2 MB"):
            await get(web, server.url)
        assert tracemalloc.get_traced_memory()[1] < 8_000_000
    finally:
        tracemalloc.stop()
    assert len(server.seen("/")) == 1


async def test_a_reply_with_no_end_is_refused_at_the_limit(web, server):
    server.routes["/"] = Reply(iter(lambda: bytes(65536), None))
    with pytest.raises(BadReply, match="too large"):
        await get(web, server.url)


async def test_runs_share_a_services_rate_and_the_setting_overrides_it(web, server):
    server.routes["/"] = {}
    slow = {"limits": {"per_minute": {"jev": 0.01}}}
    await asyncio.gather(*(get(web, server.url, Service("jev", 6000), LoneCall(**slow)) for _ in range(3)))
    assert [round(wait, -3) for wait in web.waits] == [6000, 12000]


async def test_private_mode_sends_nothing_to_another_host(web, server):
    web.names["api.example"] = ["127.0.0.1"]
    call = LoneCall(private=True)
    with pytest.raises(ServiceError, match="private: true"):
        await get(web, f"http://api.example:{server.server_port}/", call=call)
    assert (server.requests, call.sent) == ([], [])
