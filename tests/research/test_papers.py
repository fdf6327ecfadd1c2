"""Whole runs over the indexes of papers."""

import json

import pytest

import research
from orchestrator.model.values import Result
from orchestrator.policy.works import first_keys
from tests.support.command import research as command
from tests.support.papers import ABSTRACT, DOI, TITLE, article, articles, entry, feed, work, works
from tests.support.web import page

QUESTION = "By how many metres a year does the Skerry glacier retreat?"
UNHURRIED = {"per_minute": {"arxiv": 60_000}}


def ask(server, *kinds, **settings):
    sources = [{kind: server.url} for kind in kinds]
    return research.run(QUESTION, sources=sources, judge="lexical", limits=UNHURRIED, **settings)


def test_one_paper_in_three_indexes_is_one_source_with_all_that_they_know(server):
    server.routes["/works"] = works(work(is_retracted=True))
    server.routes["/search"] = articles(article(title="Another title, but the same DOI"))
    server.routes["/api/query"] = feed(entry(f'<link title="pdf" href="{server.url}/text"/>'))
    server.routes["/text"] = page("The Skerry glacier retreats by 14 metres a year, and by 20 in the south.")
    result = ask(server, "openalex", "europepmc", "arxiv")
    (source,) = result.sources
    assert (source.doi, source.retracted, source.abstract_only) == (DOI, True, False)
    assert "south" in result.claims[0].citations[0].quote and "has been retracted" in result.gaps[0]
    assert f"RETRACTED, A. Frost, arXiv, 2023-01-02, doi:{DOI}" in research.to_markdown(result)
    assert result.status == "thin" and "comes from a retracted paper" in research.to_markdown(result)
    assert command("audit", result.run_id, "--verify").returncode == 0


def test_an_abstract_is_evidence_that_is_marked_and_rechecked_with_the_index(server):
    server.routes["/works"] = works(work())
    result = ask(server, "openalex")
    assert result.status == "answered" and result.claims[0].citations[0].where == "Abstract"
    assert result.sources[0].abstract_only and "Only the abstract was read" in result.gaps[0]
    server.routes["/works"] = works(work("It was all a mistake."))
    assert [quote["state"] for quote in json.loads(command("recheck", result.run_id, "--json").stdout)["quotes"]] == [
        "gone"
    ]


def test_a_paper_that_a_later_round_finds_under_another_name_is_not_a_second_source(server):
    vague = "The Skerry glacier is cold."
    preprint = work(vague, id="https://openalex.org/W2", doi="10.48550/arXiv.2301.00001")
    server.routes["/works"] = lambda request: works(preprint if len(server.requests) > 1 else work(vague))
    result = ask(server, "openalex", candidate_queries=["Skerry glacier retreat metres"])
    assert result.rounds > 1 and [source.doi for source in result.sources] == [DOI]


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 1, 3), (0, 3, 2, 1)])
def test_results_are_one_work_by_way_of_a_third(order):
    names = [("a", ["doi"]), ("b", ["arxiv"]), ("c", ["doi", "arxiv"]), ("d", [])]
    first = first_keys(Result(id="", url="", key=names[n][0], aliases=names[n][1]) for n in order)
    assert [first[key] for key in "abcd"] == ["a", "a", "a", "d"]


def test_two_articles_with_one_title_and_author_stay_two(server):
    update = work("The Skerry glacier retreats by 15 metres a year.", id="https://openalex.org/W2", doi="10.1000/new")
    server.routes["/works"] = works(work(is_retracted=True), update)
    assert {source.doi: source.retracted for source in ask(server, "openalex").sources} == {
        DOI: True,
        "10.1000/new": False,
    }


def test_a_report_heads_a_paper_by_its_title_and_gives_a_retracted_one_no_section(server):
    other = {"id": "https://openalex.org/W2", "doi": "10.1000/x", "title": "Glacier retreat", "is_retracted": True}
    server.routes["/works"] = works(work(), work("Glacier retreat has stopped on all the isles, we find.", **other))
    server.routes["/search"] = articles(article(isOpenAccess="Y", pmcid="PMC1"))
    xml = f"<article><abstract><p>{ABSTRACT}</p></abstract><body><p>{ABSTRACT} So we think.</p></body></article>"
    server.routes["/PMC1/fullTextXML"] = xml.encode()
    result = research.report(
        "Glacier retreat", sources=[{"europepmc": server.url}, {"openalex": server.url}], judge="lexical"
    )
    assert [section.heading for section in result.sections] == [TITLE]
    assert [(source.publisher, source.abstract_only) for source in result.sources] == [("Journal of Ice", False)]
