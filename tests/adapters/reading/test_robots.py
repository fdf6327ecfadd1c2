import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.reading import robots
from adapters.reading.robots import Rules
from orchestrator.errors import Unreadable
from tests.support.server import Reply, in_turn
from tests.support.web import FACT, page, text_of

NONE = b"User-agent: *\nDisallow: /"


def verdict(text, path="/docs/a.pdf"):
    try:
        Rules(text.replace("; ", "\r\n")).check(f"https://a.example{path}")
    except Unreadable as error:
        return "disallowed" if error.keep_snippet else "no ai-input"
    return "allowed"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("User-agent: *; Disallow:", "allowed"),
        ("User-agent: *; Disallow: /; Allow: /docs", "allowed"),
        ("User-agent: *; Disallow: /docs; Allow: /docs", "allowed"),
        ("User-agent: *; Disallow: /*.pdf$ # heavy", "disallowed"),
        ("User-agent: *; Disallow: /%64ocs", "disallowed"),
        ("User-agent: *; Disallow: /Docs", "allowed"),
        ("User-agent: *; Allow: /; ; User-agent: *; Disallow: /docs", "disallowed"),
        ("User-agent: *; Disallow: /; User-agent: Research-Loop/1; Disallow:", "allowed"),
        ("USER-AGENT: research-loop; ; user-agent: other; disallow: /", "disallowed"),
        ("User-agent: research; Disallow: /", "allowed"),
        ("Disallow: /", "allowed"),
        ("User-agent: *; Content-Signal: search=yes,ai-train=no,use=reference; Allow: /", "allowed"),
        ("User-agent: *; content-signal: search=yes, AI-Input = No; Disallow: /", "no ai-input"),
        ("User-agent: other; Content-Signal: ai-input=no; User-agent: *; Allow: /", "allowed"),
        ("User-agent: *; Content-Signal: ai-input=no; User-agent: research-loop; Allow: /", "no ai-input"),
        ("User-agent: *; Content-Signal: ai-input=yes; User-agent: *; Content-Signal: ai-input=no", "no ai-input"),
        ("User-agent: *; Content-Signal: /blog/ ai-input=no", "allowed"),
        ("Content-Signal: ai-input=no", "no ai-input"),
    ],
)
def test_rules_are_read_as_rfc_9309_and_the_content_signals_policy_say(text, expected):
    assert verdict(text) == expected


FIELDS = st.sampled_from(["User-agent: *", "Allow:", "Disallow: /", "Content-Signal: /", "Content-Signal:ai-input", ""])


@given(st.lists(st.tuples(FIELDS, st.text("*$%/ #:=no\0é", max_size=6)).map("".join)), st.text("/%*?é2", max_size=8))
def test_any_file_gives_a_verdict(lines, path):
    assert verdict("\n".join(lines), f"/{path}") in ("allowed", "disallowed", "no ai-input")


@pytest.mark.anyio
async def test_the_file_is_fetched_once_for_a_site_and_again_after_a_day(web, server, monkeypatch):
    server.routes["/page/*"] = page()
    await asyncio.gather(*(web.read(f"{server.url}/page/{n}") for n in range(12)))
    assert len(server.seen("/robots.txt")) == 1
    tomorrow = robots.time.monotonic() + 24 * 3600 + 1
    monkeypatch.setattr(robots, "time", type("Clock", (), {"monotonic": lambda: tomorrow}))
    await web.read(f"{server.url}/page/0")
    assert len(server.seen("/robots.txt")) == 2


@pytest.mark.anyio
@pytest.mark.parametrize("reply", [Reply(NONE, 401), Reply(NONE, 403), Reply(b"", 301, {"Location": "/robots.txt"})])
async def test_a_file_that_is_not_to_be_had_forbids_nothing(web, server, reply):
    server.routes |= {"/robots.txt": reply, "/": page()}
    assert text_of(await web.read(server.url)) == FACT


@pytest.mark.anyio
@pytest.mark.parametrize("status", [429, 503])
async def test_an_outage_forbids_everything_while_it_lasts(web, server, status):
    server.routes |= {"/robots.txt": in_turn(Reply(b"", status), b""), "/": page()}
    with pytest.raises(Unreadable, match=r"robots\.txt") as error:
        await web.read(server.url)
    assert error.value.may_pass and not server.seen("/")
    assert text_of(await web.read(server.url)) == FACT


@pytest.mark.anyio
async def test_the_file_may_be_huge_start_with_a_mark_and_live_on_another_host(web, server, serve):
    other = serve()
    server.routes["/robots.txt"] = Reply(b"", 301, {"Location": f"{other.url}/rules"})
    other.routes["/rules"] = b"\xef\xbb\xbfUser-agent: *\n" + b"# padding\n" * 51_000 + b"Disallow: /\n" + b"#" * 10**6
    with pytest.raises(Unreadable, match="disallows"):
        await web.read(server.url)


@pytest.mark.anyio
async def test_each_hop_of_a_redirect_obeys_its_own_site(web, server, serve):
    other = serve()
    server.routes["/"], other.routes["/robots.txt"] = Reply(b"", 302, {"Location": other.url}), NONE
    with pytest.raises(Unreadable, match="disallows"):
        await web.read(server.url)
    assert not other.seen("/")


@pytest.mark.anyio
async def test_a_no_in_the_header_wins_and_nothing_is_kept(web, server):
    server.routes["/robots.txt"] = b"User-agent: *\nContent-Signal: ai-input=yes"
    server.routes["/"] = Reply(page(), headers={"Content-Signal": "search=yes, ai-input=no"})
    with pytest.raises(Unreadable, match="ai-input=no") as error:
        await web.read(server.url)
    assert not error.value.keep_snippet and await web.cache.get(server.url) is None
