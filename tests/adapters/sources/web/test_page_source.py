"""What holds for every search engine that is asked over HTTP."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.sources.web.brave import BraveSource
from adapters.sources.web.page_source import search_url
from adapters.sources.web.queries import fit
from adapters.sources.web.replies import plain
from adapters.sources.web.searxng import SearxngSource
from adapters.sources.web.tavily import TavilySource
from orchestrator.errors import BadReply, BudgetSpent, ServiceError
from orchestrator.ports.source import Reading
from tests.support.calls import LoneCall
from tests.support.server import Reply, in_turn
from tests.support.web import FACT, page, search, text_of

LONG = "Our team has been going over " + " ".join(f"item{n}" for n in range(220)) + ". When was Skerry Point first lit?"
KEY = "key-0123456789"


class Engine:
    def __init__(self, kind, web, server):
        self.kind, self.server = kind, server
        source = {"searxng": SearxngSource, "brave": BraveSource, "tavily": TavilySource}[kind]
        self.source = web.source(source, {kind: server.url})

    def answers(self, route):
        self.server.routes["/res/v1/web/search" if self.kind == "brave" else "/search"] = route

    def listing(self, hits):
        if self.kind != "brave":
            return {"results": hits}
        return {"web": {"results": [{"description": hit.get("content"), **hit} for hit in hits]}}

    @property
    def asked(self):
        request = self.server.requests[-1]
        return request.json["query"] if self.kind == "tavily" else request.query["q"]


@pytest.fixture(params=["searxng", "brave", "tavily"])
def engine(request, web, server, monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", KEY)
    monkeypatch.setenv("TAVILY_API_KEY", KEY)
    return Engine(request.param, web, server)


@pytest.mark.anyio
class TestEveryEngine:
    async def test_a_hit_with_no_address_is_dropped_and_the_rest_are_plain_text(self, engine, web):
        hits = [{"url": f"https://a.example/{n}", "title": None} for n in range(10)]
        hits[0] |= {"title": "<b>Lit</b> &amp;\n kept", "content": "in <strong>1874</strong> " + "word " * 9000}
        hits[4]["url"] = None
        engine.answers(engine.listing(hits))
        call = LoneCall()
        first, *others = (await search(engine.source, call=call)).results
        assert (first.title, first.snippet[:12], len(others)) == ("Lit & kept", "in 1874 word", 8)
        assert len(first.snippet) <= 1000 and web.parsers.warmed
        assert [sent[0] for sent in call.sent] == [engine.kind] and KEY not in str(call.sent)

    async def test_no_hits_is_an_empty_search(self, engine):
        engine.answers(engine.listing([]))
        assert (await search(engine.source)).results == ()

    @pytest.mark.parametrize(
        "body", [{"error": "broken", "results": []}, {}, [], {"results": 1, "web": 1}, "<p>Hi", b""]
    )
    async def test_a_200_that_is_no_listing_is_a_failure(self, engine, body):
        engine.answers(body)
        with pytest.raises(BadReply):
            await search(engine.source)

    async def test_a_rate_limit_is_waited_out_or_named(self, engine):
        limited = Reply(b"", 429, {"Retry-After": "1"})
        engine.answers(in_turn(limited, limited, engine.listing([{"url": "https://a.example/"}]), limited))
        assert len((await search(engine.source)).results) == 1
        with pytest.raises(ServiceError, match="rate limit"):
            await search(engine.source)

    @pytest.mark.parametrize("engine", ["brave", "tavily"], indirect=True)
    async def test_a_paid_search_counts_against_the_budget(self, engine):
        engine.answers(engine.listing([]))
        call = LoneCall(budget={"usd": 0.009})
        await search(engine.source, call=call)
        with pytest.raises(BudgetSpent):
            await search(engine.source, call=call)
        assert call.usage.usd > 0 and len(engine.server.requests) == 1

    async def test_a_redirect_is_not_followed(self, engine):
        engine.answers(Reply(b"", 302, {"Location": f"{engine.server.url}/elsewhere"}))
        with pytest.raises(ServiceError, match="redirects to"):
            await search(engine.source)
        assert len(engine.server.requests) == 1

    async def test_a_long_question_is_made_to_fit_and_keeps_its_ask(self, engine):
        engine.answers(engine.listing([]))
        await search(engine.source, LONG)
        assert len(engine.asked) <= 400 and engine.asked.startswith("Skerry Point first lit")
        assert engine.kind != "brave" or len(engine.asked.split()) <= 50

    async def test_a_page_on_the_engines_own_host_is_read_without_its_key(self, engine):
        engine.answers(engine.listing([{"url": f"{engine.server.url}/page"}]))
        engine.server.routes["/page"] = page()
        (result,) = (await search(engine.source)).results
        assert text_of(await engine.source.read(Reading(result), LoneCall())) == FACT
        assert not [request for request in engine.server.requests[1:] if KEY in str(request.headers)]


@given(st.text("ab the?.。 \n北", min_size=1).filter(str.strip), st.integers(1, 30), st.integers(1, 5))
def test_any_query_fits_and_is_not_left_empty(query, characters, words):
    fitted = fit(query, characters, words)
    assert 0 < len(fitted) <= characters and len(fitted.split()) <= words


def test_what_only_looks_like_markup_is_kept():
    assert plain("a < b, <canvas>, &lt;b&gt; and ?x=1&copy=2", 99) == "a < b, <canvas>, <b> and ?x=1&copy=2"


@pytest.mark.parametrize("written", ["http://search/x", "http://search/x/", "http://search/x/search/"])
def test_a_services_address_may_be_its_base_or_the_whole(written):
    assert search_url(written) == "http://search/x/search"
