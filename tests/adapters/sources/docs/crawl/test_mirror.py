import asyncio
import calendar
import gzip
import hashlib
import json
from dataclasses import replace

import pytest

import research
from adapters.http import client, pacing
from adapters.http.reply import Reply as Answer
from adapters.sources.docs import storing
from adapters.sources.docs.crawl import mirror
from adapters.sources.docs.crawl.site import Site
from orchestrator.errors import BadInput, ServiceError
from tests.support import agentize, command
from tests.support.indexes import ids, index, search
from tests.support.server import Reply

pytestmark = pytest.mark.anyio


def page(text, *links):
    body = f"<h1 id=top>Ferries</h1><p>{text}</p>{''.join(f'<a href={link}></a>' for link in links)}"
    tag = f'"{hashlib.sha256(body.encode()).hexdigest()[:8]}"'
    return lambda request: Reply(
        *((b"", 304) if request.headers["if-none-match"] == tag else (body, 200)), {"etag": tag}
    )


def sitemap(kind, *urls):
    entries = "".join(f"<{kind}><loc>{url}</loc></{kind}>" for url in urls)
    return f'<set xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</set>'.encode()


def own_words(number):
    return " ".join("".join(chr(97 + int(digit)) for digit in f"{number}{n}") for n in range(8))


def asked(server):
    return [request.path.removeprefix("/m/") for request in server.seen("/m/*") if "." not in request.path]


@pytest.fixture
def site(server, monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT", 0)
    server.routes |= {
        "/m/": page("Toll booths open at six.", "a", "/m/b#x", "../blog", "logo.png", "mailto:x"),
        "/m/a": page("The toll for a lorry is 9 euros."),
        "/m/b": page("Toll passes last a year."),
    }
    return f"{server.url}/m/"


async def test_pages_under_the_prefix_are_found_by_links_sitemaps_and_llms_txt(site, server):
    server.routes |= {
        "/robots.txt": f"User-agent: *\nDisallow: /m/b\nSitemap: {server.url}/maps.xml".encode(),
        "/maps.xml": sitemap("sitemap", f"{server.url}/map.xml.gz", f"{server.url}/maps.xml"),
        "/map.xml.gz": gzip.compress(sitemap("url", f"{site}moved", f"{server.url}/blog")),
        "/llms.txt": b"# Ferries\n- [A](/m/a.md)\n- [D](m/d.md): more",
        "/m/moved": Reply(b"", 301, {"location": "c"}),
        "/m/c": page("Toll c."),
        "/m/d.md": b"# D\n\nToll d.",
    }
    report = await index(site)
    assert await ids(site, "toll") == ["a", "c", "d.md", site]
    assert [(item.path, "robots.txt" in item.reason) for item in report.skipped] == [("b", True)]
    assert report.passed_over[".png"] == 1
    assert not {"/blog", "/m/b", "/m/a.md", "/m/logo.png"} & {request.path for request in server.requests}


async def test_a_signed_link_is_kept_under_the_address_that_leads_to_it(site, server, tmp_path):
    server.routes |= {
        "/m/a": Reply(b"", 302, {"location": "file?X-Amz-Signature=0a1b2c3d4e5f"}),
        "/m/file": page("The toll for a lorry is 9 euros.", "#top"),
    }
    await index(site)
    assert await ids(site, "lorry") == ["a"]
    stored = [file.read_bytes() for file in tmp_path.rglob("*.db*") if file.is_file()]
    assert any(b"lorry" in data for data in stored) and not any(b"0a1b2c3d4e5f" in data for data in stored)


@pytest.mark.parametrize("typed", ["https://a.example/m", "https://A.example:443/m/#x", "https://a.example/m/i.html"])
def test_the_prefix_is_the_folder_that_was_named(typed):
    links = ("/m", "x y?utm_source=z", "/m2/x", "%2e%2e/x", "http://a.example/m/x", "//b.example/m/x", "http://[")
    assert [*map(Site(typed).address_of, links)] == ["./", "x%20y", None, None, None, None, None]


async def test_a_question_asks_again_only_after_a_day_and_then_by_etag(site, server, monkeypatch):
    await index(site)
    server.routes["/m/a"] = page("The toll is now free.")
    del server.routes["/m/b"]
    server.requests.clear()
    assert (await ids(site, "passes"), server.requests) == (["b"], [])
    monkeypatch.setattr(mirror, "MAX_AGE", 0)
    assert (await ids(site, "passes lorry"), await ids(site, "free")) == ([], ["a"])
    assert all(request.headers["if-none-match"] for request in server.seen("/m/"))


@pytest.mark.parametrize("status", [503, 404, 401])
async def test_a_site_that_is_down_loses_no_page(site, server, status):
    await index(site)
    routes, server.routes = server.routes, {"/m/*": Reply("down", status)}
    await index(site)
    found = await search(site, "toll")
    assert len(found.results) == 3
    assert f"could not be crawled: HTTP {status}" in found.note
    server.routes = routes
    report = await index(site)
    assert (report.documents, report.parsed, report.notes) == (3, 0, ())


async def test_a_maintenance_page_at_every_address_replaces_no_page(site, server):
    await index(site)
    server.routes = {"/m/*": lambda request: Reply(f"<p>We are back soon. Request 7f{len(server.requests)}")}
    assert "the same page at every address" in (await index(site)).notes[0]
    assert await ids(site, "lorry") == ["a"]


async def test_a_site_whose_pages_have_all_changed_is_read_anew(site, server):
    await index(site)
    server.routes |= {f"/m/{name}": page(f"Now {name} is free.") for name in ("", "a", "b")}
    assert (await index(site)).parsed == 3


async def test_a_site_that_has_moved_to_https_is_crawled_there(site, server, monkeypatch):
    fetch, plain = client.Http.fetch, []

    async def on_loopback(http, call, service, method, url, **more):
        """Both schemes of ferries.example, played by the test's own server."""
        path = url.partition("ferries.example")[2]
        if url.startswith("http:"):
            plain.append(path)
            return Answer(301, {"location": f"https://ferries.example{path}"}, b"", url)
        return replace(
            await fetch(http, call, replace(service, trusted=True), method, server.url + path, **more), url=url
        )

    monkeypatch.setattr(client.Http, "fetch", on_loopback)
    server.routes["/m/"] = page("Toll booths open at six.", "a", "https://ferries.example/m/b")
    assert await ids("http://ferries.example/m/", "lorry passes") == ["a", "b"]
    assert "/m/a" not in plain


async def test_a_site_that_never_answered_is_a_failure_and_not_an_empty_search(site, server):
    server.routes["/m/"] = Reply(b"", 302, {"location": "/docs/"})
    with pytest.raises(ServiceError, match="/docs/; to crawl that, name it instead"):
        await search(site, "toll")


async def test_a_crawl_stops_at_max_pages_says_so_and_goes_on_when_that_is_raised(site, server):
    found = await search(site, "toll", max_pages=2)
    assert len(found.results) == 2
    assert "stopped at max_pages (2), with at least 1 page not read" in found.note
    found = await search(site, "toll", max_pages=3)
    assert (len(found.results), found.note, sorted(asked(server))) == (3, "", ["", "a", "b"])


async def test_a_crawl_that_is_killed_goes_on(site, server, monkeypatch):
    monkeypatch.setattr(storing, "_BATCH_PASSAGES", 1)
    server.routes |= {f"/m/{n}": page(own_words(n), n + 1) for n in range(10)} | {"/m/": page("Start.", 0)}
    crawl = asyncio.ensure_future(index(site, lambda task, done, *_: done == 5 and crawl.cancel()))
    with pytest.raises(asyncio.CancelledError):
        await crawl
    report = await index(site)
    assert (report.documents, report.parsed, asked(server).count("1")) == (11, 6, 1)


async def test_an_endless_calendar_is_given_up_and_crowds_out_no_page(site, server):
    def month(request):
        n = int(request.query["month"])
        links = [f"?month={n + step}" for step in (-12, -1, 1, 12)] + [f"?month={n}&day={d}" for d in range(30)]
        return page(f"Nothing is planned for {calendar.month_name[n % 12 + 1]} {n // 12}.", *links)(request)

    server.routes |= {f"/m/{n}": page(own_words(n), n + 1) for n in range(60)}
    server.routes |= {"/m/": page("Start.", "events?month=24000", 0), "/m/events": month}
    report = await index(site)
    assert len(await ids(site, own_words(59))) == 1
    assert len(server.seen("/m/events")) < 120
    assert "endless calendar" in report.notes[0]


async def test_patterns_say_what_is_fetched_and_each_set_has_its_own_index(site, server):
    server.routes |= {"/m/a": page("Toll a.", "x/c", "y/d"), "/m/x/c": page("Toll c."), "/m/y/d": page("Toll d.")}
    assert await ids(site, "toll", include="x/**", exclude="/b") == ["x/c"]
    assert sorted(asked(server)) == ["", "a", "x/c"]
    assert len(await ids(site, "toll")) == 5


async def test_credentials_go_to_the_site_alone_and_their_pages_to_nobody_else(site, server, serve, monkeypatch):
    monkeypatch.setenv("WIKI", "Bearer open-sesame")
    other = serve()
    secret, away = server.routes["/m/a"], Reply(b"", 302, {"location": f"{other.url}/m/b"})
    server.routes["/m/a"] = lambda request: secret(request) if request.headers["authorization"] else Reply(b"", 401)
    server.routes |= {"/m/b": away, "/sitemap.xml": away, "/robots.txt": f"Sitemap: {other.url}/s.xml".encode()}
    assert await ids(site, "lorry", header_env={"Authorization": "WIKI"}, private=True) == ["a"]
    assert await ids(site, "lorry") == []
    assert other.requests == []


async def test_an_agentized_site_is_said_to_have_a_better_way(site, server):
    agentize.Site(server)
    assert f"`--site {server.url}` is the better way" in (await search(site, "toll")).note


def test_private_mode_refuses_a_site_elsewhere(monkeypatch):
    monkeypatch.setattr(client.Http, "fetch", None)
    with pytest.raises(BadInput, match="private: true"):
        research.run("Toll?", sources=[{"docs": "https://a.example/"}], judge="lexical", private=True)


async def test_a_crawl_keeps_the_delay_that_robots_txt_asks_for(site, server, monkeypatch):
    rates = set()

    async def pace(key, per_minute, sleep):
        rates.add((key[0], per_minute))

    monkeypatch.setattr(pacing, "pace", pace)
    server.routes["/robots.txt"] = b"User-agent: *\nCrawl-delay: 2"
    await index(site)
    assert ("docs", 30) in rates


def test_an_answer_links_to_the_anchor_and_is_rechecked_and_purged(site, server):
    result = research.run("What is the toll for a lorry?", sources=[{"docs": site}], judge="lexical")
    assert result.claims[0].citations[0].url == f"{site}a#top"
    server.routes["/m/a"] = page("Lorries are banned.")
    server.requests.clear()
    assert "no longer says this" in command.research("recheck", result.run_id).stdout
    assert not server.seen("/m/llms.txt")
    assert len(json.loads(command.research("purge", result.run_id, "--yes", "--json").stdout)["indexes_kept"]) == 1
