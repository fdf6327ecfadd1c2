"""Whole runs on Agentized sites."""

import asyncio
import threading
from collections import Counter

import pytest

import research
from research import runs
from research.config.question_file import load_settings
from research.wiring import Toolbox
from tests.support.agentize import DISCOVERY, RESOURCES, SEARCH, Site
from tests.support.command import question_file
from tests.support.jev import Jev
from tests.support.model import StandInModel, answer, claim
from tests.support.server import Reply, in_turn

QUESTION = "How often is an API key rotated?"


def ask(*sources, **settings):
    return research.run(QUESTION, sources=list(sources), **{"judge": "lexical"} | settings)


def costs(site):
    return tuple(len(site.seen(path)) for path in (DISCOVERY, SEARCH, RESOURCES, "/*"))


@pytest.fixture
def site(server):
    return Site(server)


def test_a_first_question_costs_one_discovery_one_search_and_the_reads_and_the_next_no_discovery(site):
    first = ask(site.source)
    assert (first.status, costs(site)) == ("answered", (1, 1, 1, 3))
    assert (ask(site.source).claims, costs(site)) == (first.claims, (1, 2, 2, 5))
    assert site.server.requests[-1].headers["If-None-Match"]


def test_the_resource_is_read_and_its_canonical_page_is_cited_but_never_crawled(site):
    result = ask(site.source)
    (source,) = result.sources
    assert (source.id, source.url, source.publisher) == ("docs:api-keys", site.canonical("docs:api-keys"), "Acme Docs")
    assert "/agents/" not in result.model_dump_json() and not site.seen("/pages/*")


def test_what_the_source_states_is_told_apart_from_inference(serve, site):
    model, quote = StandInModel(serve()), "rotated every 90 days"
    model.queue(answer(claim("It is rotated every 90 days.", "P0", quote), claim("That is 4 a year.", "P0", quote)))
    assert [each.kind for each in ask(site.source, model=model.spec).claims] == ["stated", "inferred"]


def test_at_most_three_resources_are_read_for_a_search(site):
    site.pages = {f"p{n}": f"# Keys {n}\n\nAn API key of kind {n} is rotated often." for n in range(9)}
    ask(site.source, max_rounds=1)
    assert costs(site)[:3] == (1, 1, 3)


def test_a_resource_that_fails_is_retried_once(site):
    site.server.routes[RESOURCES] = in_turn(Reply({}, 503), site.resource)
    assert (ask(site.source).sources[0].read, len(site.seen(RESOURCES))) == (True, 2)


def test_a_miss_earns_one_deliberate_retry_and_then_the_site_rests(serve, site, monkeypatch):
    topics = ["alpha", "bravo", "charlie", "delta"]
    other = Site(serve(), {name: f"# {name}\n\nThe {name} key." for name in topics} | {"k": "# K\n\nIt is rotated."})
    site.pages = {}
    Jev(serve(), enough=0.1).install(monkeypatch)
    assert ask(site.source, other.source, judge="jev", candidate_queries=topics, max_rounds=4).rounds == 4
    assert [request.json["query"] for request in site.seen(SEARCH)] == [QUESTION, "alpha"]


def test_independent_intents_and_several_sites_are_searched_separately_and_in_parallel(serve):
    sites, together = [Site(serve()), Site(serve())], threading.Barrier(4, timeout=10)
    for site in sites:
        site.server.routes[SEARCH] = lambda request, site=site: (together.wait(), site.search(request))[1]
    ask(*(site.source for site in sites), queries=["keys rotated", "single sign-on"], max_rounds=1)
    for site in sites:
        assert sorted(request.json["query"] for request in site.seen(SEARCH)) == ["keys rotated", "single sign-on"]
    assert not together.broken


def test_scores_are_never_compared_across_sites(serve):
    loud, quiet = (Site(serve(), {f"p{n}": "# Keys\n\nA key is rotated." for n in range(3)}) for _ in range(2))
    loud.server.routes[SEARCH] = {"results": [loud.result(name, 9000) for name in loud.pages]}
    quiet.server.routes[SEARCH] = {"results": [quiet.result(name, 0.001) for name in quiet.pages]}
    ask(loud.source, quiet.source, top_k=2, max_rounds=1)
    assert (len(loud.seen(RESOURCES)), len(quiet.seen(RESOURCES))) == (1, 1)


@pytest.mark.anyio
async def test_fifty_questions_at_once_cost_one_discovery(site):
    asked = (research.arun(f"{QUESTION} ({n})", sources=[site.source], judge="lexical") for n in range(50))
    assert all(result.claims for result in await asyncio.gather(*asked))
    assert len(site.seen(DISCOVERY)) == 1


def test_a_site_that_is_not_agentized_is_said_to_be_so_with_what_to_do(server):
    result = ask({"agentize": server.url})
    assert result.status == "paused" and len(server.requests) == 1
    assert all(words in result.gaps[0] for words in ("Agentize not detected", "404", "'urls'", "research resume"))


def test_a_site_that_wants_credentials_is_said_to_do_so_and_the_others_answer(serve, site):
    closed = Site(serve(), protected=True)
    result = ask({"agentize": closed.url}, site.source)
    assert result.status == "answered" and len(closed.server.requests) == 1
    assert any("requires credentials" in gap and "header_env" in gap for gap in result.gaps)


@pytest.mark.anyio
async def test_two_sites_and_a_folder_are_credited_claim_by_claim_and_resume_at_every_step(
    serve, tmp_path, monkeypatch
):
    facts = {
        "Acme Docs": "At Acme an API key is rotated every 90 days.",
        "Globex Intranet": "Globex staff must have each API key rotated monthly.",
        "handbook.md": "The Initech API key gets rotated on Fridays, by the night shift.",
    }
    acme = Site(serve(), {"docs:keys": f"# Keys\n\n{facts['Acme Docs']}"}, version="0.1")
    globex = Site(serve(), {"k/1": f"# Keys\n\n{facts['Globex Intranet']}"}, name="Globex Intranet", protected=True)
    globex.install(monkeypatch)
    (tmp_path / "manuals").mkdir()
    (tmp_path / "manuals" / "handbook.md").write_text(f"# Keys\n\n{facts['handbook.md']}")
    jev = Jev(serve()).install(monkeypatch)
    file = question_file(
        tmp_path,
        question="How often is an API key rotated at Acme, Globex and Initech?",
        sources=[acme.source, globex.source, {"docs": "./manuals"}],
        judge="jev",
    )
    servers, entries = (acme.server, globex.server, jev.server), []
    async with Toolbox() as tools:
        whole = await runs.start(tools, load_settings(file=file), on_event=entries.append)
        parsers = tools.parsers
        credited = {
            whole.sources[cited.source - 1].publisher or whole.sources[cited.source - 1].id: cited.quote
            for claim in whole.claims
            for cited in claim.citations
        }
        assert (whole.status, credited) == ("answered", facts)

        for cut in range(1, len(entries)):
            kept = entries[:cut]
            for server in servers:
                server.requests.clear()
            async with Toolbox(tmp_path / f"cut{cut}.db") as later:
                later.parsers = parsers  # starting a process for each cut would only cost time
                await later.journal.append(kept)
                resumed = await runs.resume(later, whole.run_id)
            assert resumed.model_dump(exclude={"usage"}) == whole.model_dump(exclude={"usage"})
            asked_again = Counter(server.url + request.target for server in servers for request in server.requests)
            assert asked_again == _unfinished(entries, kept)


def _unfinished(entries, kept):
    """The requests of the whole run, less those whose outcome or manifest was stored before the cut."""
    done = {entry.event.action for entry in kept if entry.type in ("searched", "ranked", "page_read", "assessed")}
    known = {entry.event.manifest.origin + DISCOVERY for entry in kept if entry.type == "manifest_stored"}
    sent = (entry.event for entry in entries if entry.type == "request_sent")
    return Counter(event.url for event in sent if event.action not in done and event.url not in known)
