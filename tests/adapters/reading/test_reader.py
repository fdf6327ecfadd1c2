import asyncio
import gzip
import time
from contextlib import closing

import pytest

from adapters.formats.pool import Parsers
from adapters.reading.attempt import Access
from adapters.reading.reader import PageReader
from orchestrator.errors import Unreadable
from stores.caches.page_cache import PageCache
from tests.support.calls import LoneCall
from tests.support.server import Reply, in_turn
from tests.support.web import FACT, local, page, text_of

pytestmark = pytest.mark.anyio


def moved(to):
    return Reply(b"", 302, {"Location": to})


async def failure(reading):
    with pytest.raises(Unreadable) as error:
        await reading
    return error.value


async def test_markdown_is_asked_for_first_and_every_request_is_recorded(web, server):
    markdown = f"---\ntitle: Skerry Point\n---\n\n# History\n\n{FACT}\n".encode()
    server.routes["/a_(b)"] = Reply(markdown, headers={"Content-Type": "text/markdown"})
    call, url = local(), f"{server.url}/a_(b)?x=1&y=%2F"
    opened = await web.read(f"{url}#history", call)
    assert (opened.url, opened.document.title, text_of(opened)) == (url, "Skerry Point", FACT)
    assert server.requests[1].target == "/a_(b)?x=1&y=%2F"
    assert server.requests[1].headers["accept"].startswith("text/markdown")
    assert call.sent == [("robots", "GET", f"{server.url}/robots.txt", ""), ("page", "GET", url, "")]


@pytest.mark.parametrize(
    ("body", "kind", "word"),
    [
        (f'<html><meta charset="gbk"><p>北京是中国的首都。{FACT}</p>'.encode("gbk"), "text/html", "北京"),
        (page(f"Die Windräder drehen sich. {FACT}").encode("latin-1"), "text/html; charset=iso-8859-1", "Windräder"),
        (page(f"Die Windräder drehen sich. {FACT}").encode(), "application/octet-stream", "Windräder"),
    ],
    ids=["gbk in meta", "latin-1", "utf-8 unnamed"],
)
async def test_text_arrives_intact_in_any_encoding(web, server, body, kind, word):
    server.routes["/download"] = Reply(body, headers={"Content-Type": kind})
    assert word in text_of(await web.read(f"{server.url}/download"))


async def test_pages_are_parsed_in_a_worker_process(web, server):
    server.routes["/"] = page()
    web.reader = PageReader(web.http, web.cache, parsers := Parsers())
    try:
        assert text_of(await web.read(server.url)) == FACT
    finally:
        await parsers.aclose()


@pytest.mark.parametrize(("status", "may_pass"), [(404, False), (403, False), (304, False), (429, True), (503, True)])
async def test_a_failure_is_one_request_and_says_whether_it_may_pass(web, server, status, may_pass):
    server.routes["/"] = Reply(b"" if status == 304 else b"a stranger's words", status)
    error = await failure(web.read(server.url))
    assert (error.may_pass, error.keep_snippet, len(server.seen("/"))) == (may_pass, True, 1)
    assert str(status) in str(error) and "stranger" not in str(error)


async def test_a_sites_retry_after_delays_the_next_attempt_or_rules_it_out(web, server):
    server.routes["/"] = in_turn(Reply(b"", 429, {"Retry-After": "3"}), Reply(b"", 429, {"Retry-After": "3600"}))
    assert (await failure(web.read(server.url))).may_pass
    assert not (await failure(web.read(server.url))).may_pass
    assert len(web.waits) == 1 and web.waits[0] <= 3


async def test_a_challenge_or_a_redirect_to_a_login_is_not_a_page(web, server):
    server.routes["/challenge"] = page("Checking your browser before accessing the site.", "Just a moment...")
    server.routes["/private"] = moved("/users/sign_in?next=private")
    server.routes["/users/sign_in"] = page("Kirjaudu sisään jatkaaksesi tämän sivun lukemista palvelussa.", "Tili")
    assert "challenge" in str(await failure(web.read(f"{server.url}/challenge")))
    assert "login wall" in str(await failure(web.read(f"{server.url}/private")))


@pytest.mark.parametrize("stall", ["silent", "dripping", "robots", "parse"])
async def test_the_deadline_covers_the_whole_attempt(web, server, stall):
    def drip():
        while not server.closing.wait(0.02):
            yield b"x"

    def silent(request):
        return server.closing.wait() and b""

    server.routes["/"] = {"silent": silent, "dripping": Reply(drip())}.get(stall, page())
    if stall == "robots":
        server.routes["/robots.txt"] = silent
    if stall == "parse":
        web.parsers.parse = lambda *_, **__: asyncio.Event().wait()
    error = await failure(web.read(server.url, local(read_timeout=0.2)))
    assert error.may_pass and "read_timeout" in str(error)


async def test_a_page_that_inflates_past_the_limit_is_refused_for_good(web, server):
    server.routes["/"] = Reply(gzip.compress(bytes(1_000_000)) * 500, headers={"Content-Encoding": "gzip"})
    error = await failure(web.read(server.url))
    assert not error.may_pass and "25 MB" in str(error)


async def test_runs_share_the_cap_on_a_host_and_waiting_for_it_fails_no_page(web, server):
    inside, crowds = [], []

    def slow(request):
        inside.append(1)
        crowds.append(len(inside))
        time.sleep(0.1)
        inside.pop()
        return page()

    server.routes["/page/*"] = slow
    await web.read(f"{server.url}/page/first")
    calls = [local(limits={"per_host": 2}, read_timeout=1.5) for _ in range(36)]
    opened = await asyncio.gather(*(web.read(f"{server.url}/page/{n}", call) for n, call in enumerate(calls)))
    assert (len(opened), max(crowds)) == (36, 2)


async def test_a_private_address_is_refused_unless_the_user_named_it(web, server):
    server.routes["/"] = page()
    call = LoneCall(model={"name": "m", "base_url": server.url})
    error = await failure(web.read(server.url, call))
    assert "allow_hosts" in str(error) and not error.may_pass
    assert (server.requests, call.sent) == ([], [])
    assert await web.read(server.url, LoneCall(sources=[{"searxng": f"{server.url}/searx"}]))


@pytest.mark.parametrize("to", ["{other}/", "file:///nothing", "http://[bad"])
async def test_a_redirect_is_held_to_the_same_rules(web, server, serve, to):
    other = serve()
    server.routes["/"] = moved(to.format(other=other.url))
    error = await failure(web.read(server.url, LoneCall(allow_hosts=[server.host])))
    assert "redirect" in str(error) and not error.may_pass
    assert other.requests == []


async def test_redirects_are_followed_but_not_for_ever(web, server):
    server.routes |= {"/old/a": moved("../new"), "/new": page(), "/loop": moved("/loop")}
    assert (await web.read(f"{server.url}/old/a")).url == f"{server.url}/new"
    assert "redirects more than" in str(await failure(web.read(f"{server.url}/loop")))


REFRESH = '<meta http-equiv="refresh" content="0; url=/real">'


@pytest.mark.parametrize(
    "moving",
    [
        REFRESH,
        "<META CONTENT='5;URL=real?a=1&amp;b=2' HTTP-EQUIV=Refresh><p>We have moved.",
        """<meta http-equiv="refresh" content="0; url='/real'">""" + page("Old words. " * 100),
        Reply("", headers={"Refresh": "0;url=/real"}),
    ],
)
async def test_a_refresh_is_a_redirect(web, server, moving):
    server.routes |= {"/": moving, "/real": page()}
    opened = await web.read(server.url)
    assert text_of(opened) == FACT and opened.url in (f"{server.url}/real", f"{server.url}/real?a=1&b=2")


@pytest.mark.parametrize(
    "tag",
    [
        f"<noscript>{REFRESH}</noscript>",
        f"<!-- {REFRESH} -->",
        REFRESH.replace("0;", "5;"),
        REFRESH.replace("/real", "/"),
        REFRESH.replace("/real", "app://open"),
        '<meta http-equiv="refresh" content="60">',
    ],
)
async def test_a_page_that_a_person_would_get_to_read_is_not_left(web, server, tag):
    server.routes["/"] = f"<html><head>{tag}</head><p>{FACT * 8}"
    assert FACT in text_of(await web.read(f"{server.url}/")) and len(server.requests) == 2


async def test_a_refresh_is_held_to_the_rules_of_a_redirect(web, server, serve):
    other = serve()
    server.routes |= {"/": REFRESH, "/real": REFRESH.replace("/real", "/"), "/out": REFRESH.replace("/real", other.url)}
    call = LoneCall(allow_hosts=[server.host])
    assert "private address" in str(await failure(web.read(f"{server.url}/out", call))) and not other.requests
    assert "more than 10" in str(await failure(web.read(server.url)))


async def test_a_cookie_goes_back_to_its_host_and_lasts_for_one_attempt(web, server):
    def gate(request):
        if request.headers["cookie"] == "back=/article/of/the/day":
            return moved(f"http://localhost:{server.server_port}/article/of/the/day")
        return Reply(b"", 302, {"Location": "/", "Set-Cookie": "back=/article/of/the/day; Path=/"})

    server.routes |= {"/": gate, "/article/*": page()}
    for _ in range(2):
        assert text_of(await web.read(server.url, LoneCall(allow_hosts=["127.0.0.1", "localhost"]))) == FACT
    assert [bool(request.headers["cookie"]) for request in server.seen("/")] == [False, True] * 2
    assert not any(request.headers["cookie"] for request in server.seen("/article/*"))


async def test_a_cookie_that_is_not_ascii_goes_back_too(web, server):
    server.routes |= {"/": Reply(b"", 302, {"Location": "/real", "Set-Cookie": "town=Köln"}), "/real": page()}
    assert text_of(await web.read(server.url)) == FACT and server.requests[-1].headers["cookie"].startswith("town=K")


async def test_a_signed_link_that_a_redirect_leads_to_is_opened_and_kept_nowhere(web, server):
    signed = "/file?X-Amz-Signature=0a1b2c3d4e5f&X-Amz-Expires=60"
    server.routes |= {"/latest": moved(signed), "/file": page()}
    opened = await web.read(f"{server.url}/latest", call := local())
    assert (text_of(opened), opened.url, server.requests[-1].target) == (FACT, f"{server.url}/latest", signed)
    assert call.sent[-1][2].endswith("/file?X-Amz-Signature=[token]&X-Amz-Expires=60")
    assert not any(b"0a1b2c3d4e5f" in file.read_bytes() for file in web.file.parent.glob("pages.db*"))


async def test_a_page_marked_no_store_is_read_and_leaves_the_file_with_its_older_copy(web, server):
    unkept = Reply(page("The tide turns at noon on Gull Rock."), headers={"Cache-Control": "private, No-Store"})
    server.routes["/"] = in_turn(page(), unkept)
    await web.read(server.url)
    assert "Gull Rock" in text_of(await web.read(server.url))
    assert "Gull Rock" in text_of(await web.read(server.url, again=True)) and len(server.seen("/")) == 2
    assert not any(b"Gull Rock" in file.read_bytes() for file in web.file.parent.glob("pages.db*"))
    with closing(PageCache(web.file)) as later:
        assert await later.get(server.url) is None


async def test_no_redirect_leads_to_a_banned_address_or_an_excluded_domain(web, server):
    server.routes |= {"/a": moved("/bad?utm_source=x"), "/b": moved(f"http://localhost:{server.server_port}/bad")}
    banned = await failure(web.read(f"{server.url}/a", banned=frozenset({f"{server.url}/bad"})))
    call = LoneCall(allow_hosts=["127.0.0.1", "localhost"], exclude_domains=["localhost"])
    excluded = await failure(web.read(f"{server.url}/b", call))
    assert (banned.keep_snippet, excluded.keep_snippet, server.seen("/bad")) == (False, False, [])


async def test_credentials_go_to_the_named_origin_and_no_other(web, server, serve):
    other = serve()
    server.routes["/"], other.routes["/"] = moved(other.url), page()
    await web.read(server.url, access=Access((server.url,), {"X-Token": "hunter2"}))
    assert server.seen("/")[0].headers["x-token"] == "hunter2"
    assert [request.headers["x-token"] for request in other.requests] == [None, None]


async def test_what_was_read_with_credentials_is_not_served_without_them(web, server):
    server.routes["/"] = lambda r: Reply(page(), headers={"ETag": '"1"'}) if r.headers["x-token"] else Reply(b"", 401)
    await web.read(server.url, access=Access((server.url,), {"X-Token": "hunter2"}))
    assert "401" in str(await failure(web.read(server.url, again=True)))
    assert "if-none-match" not in server.requests[-1].headers


@pytest.mark.parametrize(("given", "asked"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")])
async def test_a_cached_page_is_revalidated(web, server, given, asked):
    server.routes["/"] = in_turn(Reply(page(), headers={given: "v1"}), Reply(b"", 304), page(f"Rebuilt. {FACT}"))
    first, second, third = [await web.read(server.url) for _ in range(3)]
    assert first == second and "Rebuilt" in text_of(third)
    assert [request.headers[asked] for request in server.seen("/")] == [None, "v1", "v1"]


async def test_unchanged_bytes_are_not_parsed_again(web, server):
    server.routes["/"] = page()
    assert await web.read(server.url) == await web.read(server.url)
    assert (len(server.seen("/")), web.parsers.parsed) == (2, 1)


async def test_a_page_that_the_run_has_opened_needs_no_request_unless_the_cache_lost_it(web, server):
    server.routes["/"] = page()
    assert await web.read(server.url) == await web.read(server.url, again=True)
    assert len(server.seen("/")) == 1
    web.cache.forget([server.url])
    assert text_of(await web.read(server.url, again=True)) == FACT


async def test_runs_that_want_one_page_at_once_share_one_fetch_and_its_failure(web, server):
    server.routes |= {"/": page(), "/down": Reply(b"", 503)}
    assert len(set(await asyncio.gather(*(web.read(server.url) for _ in range(20))))) == 1
    errors = await asyncio.gather(*(failure(web.read(f"{server.url}/down")) for _ in range(5)))
    assert all(error.may_pass for error in errors)
    assert [request.path for request in server.requests] == ["/robots.txt", "/", "/down"]


async def test_a_run_gains_no_allowance_by_sharing(web, server):
    server.routes["/"] = page()
    allowed, refused = await asyncio.gather(web.read(server.url), failure(web.read(server.url, LoneCall())))
    assert text_of(allowed) == FACT and "private address" in str(refused)


async def test_when_the_run_that_fetches_is_cancelled_another_takes_over(web, server):
    server.routes["/"] = in_turn(lambda request: server.closing.wait() and b"", page())
    first, second = (asyncio.create_task(web.read(server.url)) for _ in range(2))
    while not server.seen("/"):
        await asyncio.sleep(0.01)
    first.cancel()
    assert text_of(await second) == FACT
