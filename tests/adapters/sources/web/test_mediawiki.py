import asyncio
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.sources.web.mediawiki import MediawikiSource, WikipediaSource
from adapters.sources.web.mediawiki_queries import find
from orchestrator.errors import KeyRejected, ServiceError, Unreadable
from orchestrator.model.values import Result
from orchestrator.ports.source import Reading
from tests.support.calls import LoneCall
from tests.support.server import Reply, in_turn
from tests.support.web import FACT, search, text_of

TITLE = "Skerry Point (Ä & B?)"


def error(code, **headers):
    return Reply({"error": {"code": code, "info": "The wiki's words."}}, headers=headers)


def wiki(request, extracts=True, wikitext="Prose."):
    """Like a real one, it wants every word."""
    asked = request.query
    if "srsearch" in asked:
        holds = set(asked["srsearch"].lower().split()) <= set(FACT.lower().split())
        hit = {"title": TITLE, "snippet": 'The <span class="searchmatch">lamp</span> &quot;one&quot;'}
        return {"query": {"search": [hit] * holds, "general": {"articlepath": "/index.php/$1", "sitename": "Coast"}}}
    if asked["action"] == "parse":
        return {"parse": {"text": f"<div><p>{FACT}</p></div>"}}
    extract = {"extract": f"A lighthouse.\n\n\n== History ==\n\n=== Early ===\n{FACT}"} if extracts else {}
    return {"query": {"pages": [{"title": asked["titles"], **extract}], "export": f"<text>{wikitext}</text>"}}


@pytest.fixture
def source(web, server):
    server.routes["/api.php"] = wiki
    return web.source(MediawikiSource, {"mediawiki": f"{server.url}/api.php"})


async def first(source):
    return Reading((await search(source)).results[0])


@pytest.mark.anyio
class TestAWiki:
    async def test_a_question_finds_a_page_that_lacks_some_of_its_words(self, source, server):
        (result,) = (await search(source, "In which year did the beacon at Skerry Point begin operating?")).results
        assert result.url == f"{server.url}/index.php/Skerry_Point_(%C3%84_%26_B%3F)"
        assert (result.title, result.snippet, result.publisher) == (TITLE, 'The lamp "one"', "Coast")
        assert server.requests[0].query.items() >= {"formatversion": "2", "srwhat": "text", "maxlag": "5"}.items()

    async def test_nothing_for_any_of_the_words_is_an_empty_search(self, source):
        assert (await search(source, "Who breeds alpacas?")).results == ()

    async def test_a_page_is_one_extract_with_its_headings(self, source, server):
        reading = await first(source)
        opened = await source.read(reading, LoneCall())
        assert (opened.document.passages[-1].where, opened.document.passages[-1].text) == ("History > Early", FACT)
        assert await source.read(Reading(reading.result, again=True), LoneCall()) == opened
        assert [request.query.get("titles") for request in server.requests] == [None, TITLE]

    async def test_without_extracts_the_pages_html_is_read(self, source, server):
        server.routes["/api.php"] = lambda request: wiki(request, extracts=False)
        reading = await first(source)
        assert {text_of(await source.read(reading, LoneCall())) for _ in range(2)} == {FACT}
        assert [request.query["action"] for request in server.requests[1:]] == ["query", "parse", "parse"]

    async def test_a_page_with_a_table_is_read_as_html_since_an_extract_drops_it(self, source, server):
        server.routes["/api.php"] = lambda request: wiki(request, wikitext="{| class=wikitable")
        await source.read(await first(source), LoneCall())
        assert server.requests[-1].query["action"] == "parse"

    async def test_lag_is_waited_out_for_five_seconds_at_least(self, source, server, web):
        server.routes["/api.php"] = in_turn(error("maxlag", **{"Retry-After": "1"}), error("ratelimited"), wiki)
        assert (await search(source)).results
        assert web.waits[0] == 5

    @pytest.mark.parametrize(
        ("reply", "kind", "words"),
        [
            (error("search-text-disabled"), ServiceError, "The wiki's words"),
            (error("readapidenied"), KeyRejected, "header_env"),
            ("<!doctype html><title>Main Page</title>", ServiceError, "its api.php"),
            ({"batchcomplete": True}, ServiceError, "batchcomplete"),
        ],
    )
    async def test_an_error_sent_as_200_is_a_failure(self, source, server, reply, kind, words):
        server.routes["/api.php"] = reply
        with pytest.raises(kind, match=words):
            await search(source)
        assert len(server.requests) == 1

    @pytest.mark.parametrize(
        ("reply", "may_pass"),
        [
            (error("maxlag"), True),
            (Reply(b"", 503), True),
            ({"query": {"pages": [{"missing": True}]}}, False),
            ({"query": {"pages": {"-1": {"missing": ""}}}}, False),
            ([], False),
        ],
    )
    async def test_a_reading_is_one_attempt(self, source, server, reply, may_pass):
        reading = await first(source)
        server.routes["/api.php"] = reply
        with pytest.raises(Unreadable) as failure:
            await source.read(reading, LoneCall())
        assert (failure.value.may_pass, len(server.requests)) == (may_pass, 2)

    async def test_credentials_go_with_every_request(self, web, server, monkeypatch):
        monkeypatch.setenv("WIKI_TOKEN", "Bearer hunter2")
        server.routes["/api.php"] = wiki
        written = {"mediawiki": f"{server.url}/api.php", "header_env": {"Authorization": "WIKI_TOKEN"}}
        source = web.source(MediawikiSource, written)
        await source.read(await first(source), LoneCall())
        assert [request.headers["authorization"] for request in server.requests] == ["Bearer hunter2"] * 2

    async def test_wikipedia_takes_a_language_or_an_address_and_keeps_its_rate(self, web, server):
        assert web.source(WikipediaSource, "wikipedia").addresses == ("https://en.wikipedia.org/w/api.php",)
        assert web.source(WikipediaSource, {"wikipedia": "de"}).addresses == ("https://de.wikipedia.org/w/api.php",)
        server.routes["/api.php"] = wiki
        source = web.source(WikipediaSource, {"wikipedia": f"{server.url}/api.php"})
        found = [await search(source) for _ in range(12)]
        assert found[0].results[0].url.startswith(f"{server.url}/wiki/Skerry") and web.waits

    @pytest.mark.parametrize(("contact", "long_waits"), [("", 1), ("Ann's tool", 1), ("ann@example.org", 0)])
    async def test_wikipedia_gets_ten_requests_a_minute_with_no_contact(
        self, web, server, monkeypatch, contact, long_waits
    ):
        monkeypatch.setenv("RESEARCH_CONTACT", contact)
        server.routes["/api.php"] = wiki
        source = web.source(WikipediaSource, {"wikipedia": f"{server.url}/api.php"})
        for _ in range(11):
            assert max(web.waits, default=0) < 10
            await search(source)
        assert sum(wait > 10 for wait in web.waits) == long_waits

    async def test_wikimedias_sites_share_one_rate(self, web, monkeypatch):
        monkeypatch.setenv("RESEARCH_CONTACT", "ann@example.org")
        monkeypatch.setattr("adapters.http.pacing._taken", {})
        for language in ("sv", "fi") * 101:
            source = web.source(WikipediaSource, {"wikipedia": language})
            async with web.http.turn(LoneCall(), replace(source._service, per_minute=None), source.addresses[0]):
                pass
        assert len(web.waits) in (1, 2) and web.waits[0] > 10


def searches(query, hits, *, stems=True):
    """The searches made, and the titles found, on a wiki that gives `hits[search]`."""
    asked = []

    async def ask(words):
        asked.append(words)
        return tuple(Result(id=title, url=title) for title in hits.get(words, ""))

    return asked, "".join(result.id for result in asyncio.run(find(query, ask, stems_itself=stems)))


def test_names_come_first_and_a_word_that_finds_nothing_is_passed_over():
    hits = {"Angeles": "abcdefghij", "Angeles Los": "bcdefghijk", "Angeles Los population": "zc"}
    asked, found = searches("What is the approximate population of Los Angeles today?", hits)
    assert asked[0] == "approximate population Los Angeles today"
    assert asked[1:] == ["Angeles", "Angeles Los", "Angeles Los approximate", "Angeles Los population"]
    assert found == "zcbdefghij"


def test_a_wiki_that_knows_no_stems_is_asked_for_prefixes():
    assert searches("lighthouses", {}, stems=False)[0] == ["lighthouses", "lighthous*"]


@given(st.text('aZ9 -:"*~?!.北的é', max_size=60) | st.just("x" * 400 + " word" * 300), st.booleans())
def test_no_search_is_too_long_or_holds_an_operator(query, stems):
    asked, _ = searches(query, {}, stems=stems)
    assert len(asked) <= 6
    assert all(0 < len(words) <= 300 and not set(words) & set('-:"~?!') for words in asked)
