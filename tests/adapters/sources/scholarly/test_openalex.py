import pytest

from adapters.sources.scholarly.openalex import OpenalexSource
from orchestrator.errors import BadReply, KeyRejected, ServiceError, Unreadable
from orchestrator.ports.source import Reading
from tests.support.calls import LoneCall
from tests.support.papers import ABSTRACT, DOI, work, works
from tests.support.server import Reply, in_turn
from tests.support.web import local, page, search, text_of

pytestmark = pytest.mark.anyio
KEY = "oa-key-0123456789"


@pytest.fixture
def source(web, server, monkeypatch):
    monkeypatch.setenv("OPENALEX_API_KEY", KEY)
    return web.source(OpenalexSource, {"openalex": server.url})


async def opened(source, server, record, call=None):
    server.routes["/works"] = works(record)
    (paper,) = (await search(source)).results
    return await source.read(Reading(paper), call or local())


async def test_a_work_becomes_a_result_with_its_abstract_in_order(source, server):
    server.routes["/works"] = works(work(is_retracted=True))
    (paper,) = (await search(source)).results
    assert (paper.snippet, paper.doi, paper.url) == (ABSTRACT, DOI, f"https://doi.org/{DOI}")
    assert (paper.authors, paper.date, paper.retracted) == (("Ada Frost", "Bo Winter"), "2023-05-04", True)


@pytest.mark.parametrize("odd", [None, 7, "x", [None], {"a": None}])
async def test_any_field_but_the_id_may_be_missing_or_odd(source, server, odd):
    server.routes["/works"] = works(dict.fromkeys(work(locations=0), odd) | {"id": "https://openalex.org/W1"}, None)
    assert [paper.url for paper in (await search(source)).results] == ["https://openalex.org/W1"]


async def test_a_query_holds_no_syntax_and_an_empty_search_is_made_again_with_fewer_words(source, server):
    server.routes["/works"] = in_turn(works(), works(work()))
    call = LoneCall(since="2020", until="2024-02")
    assert (await search(source, 'How fast does the "Skerry" glacier* move?', call)).results
    assert [request.query["search"] for request in server.requests] == ["fast skerry glacier move", "skerry glacier"]
    assert server.requests[0].query["filter"] == "from_publication_date:2020-01-01,to_publication_date:2024-02-29"


async def test_the_key_is_sent_and_neither_recorded_nor_quoted(source, server):
    server.routes["/works"] = lambda request: Reply({"error": f"Bad request {request.target}"[-99:]}, 400)
    call = LoneCall()
    with pytest.raises(ServiceError, match=r"api_key=\[secret\]"):
        await search(source, call=call)
    assert server.requests[0].query["api_key"] == KEY and KEY not in str(call.sent)


@pytest.mark.parametrize("headers", [{"retry-after": 7200}, {"x-ratelimit-remaining-usd": "0"}])
async def test_too_fast_is_tried_again_and_a_spent_day_is_not(source, server, headers):
    server.routes["/works"] = in_turn(Reply({"error": "Too fast"}, 403), Reply({"error": "Limit"}, 429, headers))
    with pytest.raises(KeyRejected, match="midnight UTC"):
        await search(source)
    assert len(server.requests) == 2


@pytest.mark.parametrize("body", [{"error": "Invalid", "message": "why"}, {"meta": {}}, works({}), "<p>Down</p>"])
async def test_a_failure_sent_as_200_is_no_empty_search(source, server, body):
    server.routes["/works"] = body
    with pytest.raises(BadReply):
        await search(source)


async def test_the_open_access_text_is_read_without_the_key(source, server):
    server.routes["/text"] = page("The stakes were read each August.")
    read = await opened(source, server, work(open_access={"oa_url": f"{server.url}/text"}))
    assert (text_of(read), read.abstract_only) == ("The stakes were read each August.", "")
    assert server.seen("/text")[0].query == {}


@pytest.mark.parametrize(("reply", "why"), [(Reply("No", 403), "HTTP 403"), (page(ABSTRACT), "holds little more")])
async def test_a_text_that_does_not_open_or_is_only_the_abstract_is_said_to_be(source, server, reply, why):
    server.routes["/text"] = reply
    read = await opened(source, server, work(best_oa_location={"pdf_url": f"{server.url}/text"}))
    assert text_of(read) == ABSTRACT and why in read.abstract_only


async def test_a_text_at_a_private_address_is_not_fetched_on_the_indexs_word(source, server, serve):
    other = serve()
    read = await opened(source, server, work(best_oa_location={"pdf_url": f"{other.url}/a.pdf"}), LoneCall())
    assert "private address" in read.abstract_only and not other.requests


async def test_a_paper_with_neither_text_nor_abstract_is_unreadable(source, server):
    with pytest.raises(Unreadable, match="no abstract"):
        await opened(source, server, work(""))
