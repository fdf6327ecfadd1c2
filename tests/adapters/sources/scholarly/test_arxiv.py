import pytest

from adapters.sources.scholarly.arxiv import ArxivSource
from orchestrator.errors import BadReply
from orchestrator.ports.source import Reading
from tests.support import pdfs
from tests.support.calls import LoneCall
from tests.support.papers import ABSTRACT, DOI, entry, feed
from tests.support.web import local, search, text_of

pytestmark = pytest.mark.anyio
PATH = "/api/query"
ERROR = "<entry><id>http://arxiv.org/api/errors#x</id><summary>start must be an integer</summary></entry>"


@pytest.fixture
def source(web, server):
    return web.source(ArxivSource, {"arxiv": server.url})


@pytest.mark.parametrize("end", ["", "/", "/api", "/api/query"])
async def test_another_server_is_named_with_or_without_the_path(web, server, end):
    assert web.source(ArxivSource, {"arxiv": server.url + end}).addresses == (server.url + PATH,)


async def test_an_entry_becomes_a_result_whose_pdf_is_read(source, server):
    more = f"""<arxiv:doi>{DOI}</arxiv:doi><link title="pdf" href="{server.url}/pdf/2301.00001v2"/>
        <arxiv:comment>This paper has been withdrawn by the author</arxiv:comment>"""
    server.routes[PATH] = feed(entry(more))
    server.routes["/pdf/2301.00001v2"] = pdfs.drawn(pdfs.lines(72, 72, ABSTRACT))
    (paper,) = (await search(source)).results
    assert (paper.url, paper.snippet, paper.doi) == ("https://arxiv.org/abs/2301.00001v2", ABSTRACT, DOI)
    assert (paper.authors, paper.date, paper.retracted) == (("A. Frost",), "2023-01-02", True)
    read = await source.read(Reading(paper), local())
    assert (text_of(read), read.document.passages[0].where, read.abstract_only) == (ABSTRACT, "page 1", "")


async def test_each_word_has_a_prefix_and_none_is_an_operator(source, server):
    server.routes[PATH] = feed(entry())
    await search(source, 'glacier ANDNOT (au:"melt")?', LoneCall(since="2024"))
    words = "all:glacier AND all:andnot AND all:au AND all:melt"
    assert server.requests[0].query["search_query"] == f"{words} AND submittedDate:[202401010000 TO 202601152359]"


async def test_requests_are_three_seconds_apart_and_none_is_made_twice(source, server, web):
    server.routes[PATH] = feed(entry())
    for text in ("glacier", "melt", "glacier"):
        assert (await search(source, text)).results
    assert len(server.requests) == 2 and len(web.waits) == 1 and web.waits[0] <= 3


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        *((feed(ERROR, status=status), "start must be an integer") for status in (200, 400, 500)),
        (feed(total=12), "counted 12 papers"),
        (b"Rate exceeded.", "Rate exceeded"),
        ("<html><body>Down</body></html>", "no feed"),
    ],
)
async def test_a_failure_under_any_status_is_neither_a_paper_nor_an_empty_search(source, server, reply, said):
    server.routes[PATH] = reply
    with pytest.raises(BadReply, match=said):
        await search(source)
    assert len(server.requests) == 1
