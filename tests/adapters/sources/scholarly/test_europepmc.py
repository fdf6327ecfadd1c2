import pytest

from adapters.sources.scholarly.europepmc import EuropepmcSource
from orchestrator.errors import BadReply
from orchestrator.ports.source import Reading
from tests.support.calls import LoneCall
from tests.support.papers import ABSTRACT, EUROPEPMC, TITLE, article, articles
from tests.support.web import search, text_of

pytestmark = pytest.mark.anyio
PATH = f"{EUROPEPMC}/search"
JATS = b"""<!DOCTYPE article PUBLIC "-//NLM//DTD JATS//EN" "JATS-archivearticle1.dtd">
<article xmlns:xlink="http://www.w3.org/1999/xlink"><front><article-meta>
<abstract><p>We tracked it.</p></abstract></article-meta></front>
<body><sec><title>Methods</title><sec><title>Stakes</title>
<p>We set <italic>forty</italic> stakes<!-- unseen --> in the <ext-link xlink:href="x">ice</ext-link>.</p></sec></sec>
<sec><title>Results</title><table-wrap><table><thead><tr><th>Year</th><th>Retreat</th></tr></thead>
<tbody><tr><td>2020</td><td>14 m</td></tr></tbody></table></table-wrap></sec></body>
<back><ref-list><ref>Another paper on glaciers</ref></ref-list></back></article>"""


@pytest.fixture
def source(web, server):
    return web.source(EuropepmcSource, {"europepmc": server.url + EUROPEPMC})


async def test_a_record_becomes_a_result_with_no_markup(source, server):
    server.routes[PATH] = articles(article(commentCorrectionList={"commentCorrection": [{"type": "Retraction in"}]}))
    (paper,) = (await search(source, "Do I need vitamin D?", LoneCall(since="2020", until="2024"))).results
    assert (paper.title, paper.snippet) == (TITLE, f"Results: {ABSTRACT}")
    assert (paper.authors, paper.date, paper.retracted) == (("A. M. Frost", "B. Winter"), "2023", True)
    asked = server.requests[0].query
    assert (asked["query"], asked["resultType"]) == (
        "need vitamin d AND FIRST_PDATE:[2020-01-01 TO 2024-12-31]",
        "core",
    )


@pytest.mark.parametrize(("body", "said"), [({"errCode": 404, "errMsg": "Bad page"}, "Bad page"), ({}, "hitCount")])
async def test_an_error_sent_as_200_is_no_empty_search(source, server, body, said):
    server.routes[PATH] = body
    with pytest.raises(BadReply, match=said):
        await search(source)


async def test_an_open_article_is_read_by_section_without_its_references_and_only_once(source, server):
    server.routes[PATH] = articles(article(isOpenAccess="Y", pmcid="PMC9"))
    server.routes[f"{EUROPEPMC}/PMC9/fullTextXML"] = JATS
    (paper,) = (await search(source)).results
    read = await source.read(Reading(paper), LoneCall())
    assert [(passage.where, passage.text) for passage in read.document.passages] == [
        ("Abstract", "We tracked it."),
        ("Methods > Stakes", "We set forty stakes in the ice."),
        ("Results", "Year: 2020 | Retreat: 14 m"),
    ]
    assert await source.read(Reading(paper, again=True), LoneCall()) == read and len(server.requests) == 2


async def test_an_article_whose_xml_is_broken_gives_its_abstract(source, server):
    server.routes[PATH] = articles(article(isOpenAccess="Y", pmcid="PMC9"))
    server.routes[f"{EUROPEPMC}/PMC9/fullTextXML"] = JATS[:300]
    read = await source.read(Reading((await search(source)).results[0]), LoneCall())
    assert ABSTRACT in text_of(read) and "not XML" in read.abstract_only
