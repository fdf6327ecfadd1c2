"""ddgs has an HTTP client of its own that no test server can stand behind, so it is faked at `text()`."""

import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from ddgs.exceptions import DDGSException, TimeoutException

from adapters.sources.web import keyless as module
from adapters.sources.web.keyless import WebSource
from orchestrator.errors import ServiceError
from tests.support.calls import LoneCall
from tests.support.web import search

HIT = {"title": "Skerry Point", "href": "https://a.example/", "body": "First <b>lit</b>"}
NOTHING = DDGSException("No results found.")


@pytest.fixture(autouse=True)
def answers(monkeypatch):
    """What each call of `text()` returns, raises or waits for."""
    waiting = []

    def text(self, query, **_):
        if isinstance(answer := waiting.pop(0), Exception):
            raise answer
        return answer.wait() and [] if isinstance(answer, threading.Event) else answer

    monkeypatch.setattr("ddgs.ddgs.DDGS.text", text)
    return waiting


@pytest.mark.anyio
async def test_hits_become_results_and_the_search_shows_in_requests(web, answers):
    answers.append([HIT, {"title": "no address"}])
    call = LoneCall(include_domains=["a.example", "b.example"])
    (result,) = (await search(web.source(WebSource, "web"), "lamp", call)).results
    assert (result.url, result.snippet) == ("https://a.example/", "First lit")
    assert call.sent == [("web", "GET", "ddgs://text", '{"query": "lamp (site:a.example OR site:b.example)"}')]


@pytest.mark.anyio
@pytest.mark.parametrize("control", [NOTHING, [HIT | {"href": "https://en.wikipedia.org/wiki/Weather"}]])
async def test_no_results_for_anything_is_a_possible_block(web, answers, control):
    answers += [NOTHING, control]
    with pytest.raises(ServiceError, match="may be blocked"):
        await search(web.source(WebSource, "web"))


@pytest.mark.anyio
@pytest.mark.parametrize(("control", "blocked"), [(NOTHING, True), ([HIT], False)])
async def test_a_lone_hit_from_an_encyclopedia_does_not_hide_a_block(web, answers, control, blocked):
    answers += [[HIT | {"href": "https://en.wikipedia.org/wiki/Skerry"}], control]
    found = await search(web.source(WebSource, "web"))
    assert len(found.results) == 1 and ("may be blocked" in found.note) == blocked


@pytest.mark.anyio
async def test_a_time_limit_goes_only_to_engines_that_keep_it(web, monkeypatch):
    asked = {}
    monkeypatch.setattr("ddgs.ddgs.DDGS.text", lambda self, query, **options: asked.update(options) or [HIT])
    await search(web.source(WebSource, "web"), call=LoneCall(since="2025-06"))
    assert asked["timelimit"] == "y" and "duckduckgo" in asked["backend"] and "wikipedia" not in asked["backend"]


@pytest.mark.anyio
async def test_no_results_while_the_engines_answer_otherwise_is_empty_with_a_note(web, answers):
    answers += [NOTHING, [HIT]]
    found = await search(web.source(WebSource, "web"))
    assert found.results == () and "blocked" in found.note


@pytest.mark.anyio
@pytest.mark.parametrize("error", [TimeoutException("timed out"), RuntimeError("via http://me:hunter2@proxy")])
async def test_whatever_ddgs_raises_is_a_failed_search(web, answers, error, server, monkeypatch):
    monkeypatch.setenv("DDGS_PROXY", f"http://me:hunter2@{server.host}")
    answers.append(error)
    with pytest.raises(ServiceError, match="web search failed") as failure:
        await search(web.source(WebSource, "web"))
    assert "hunter2" not in str(failure.value)


@pytest.mark.anyio
async def test_a_search_that_hangs_ends_at_our_deadline(web, answers, monkeypatch):
    monkeypatch.setattr(module, "SERVICE", replace(module.SERVICE, timeout=0.3))
    answers.append(over := threading.Event())
    with pytest.raises(ServiceError, match="timed out"):
        await search(web.source(WebSource, "web"))
    while answers:  # the fake must stay in place until the abandoned thread has called it
        over.wait(0.01)
    over.set()


@pytest.mark.anyio
async def test_private_mode_never_calls_it(web, answers):
    answers.append([HIT])
    with pytest.raises(ServiceError, match="private"):
        await search(web.source(WebSource, "web"), call=LoneCall(private=True))
    assert answers == [[HIT]]


def test_an_engine_that_hangs_does_not_keep_the_process_from_exiting():
    script = """if True:
        import threading, ddgs.ddgs
        from adapters.sources.web.keyless import _ask

        def text(self, query, **_):
            with ddgs.ddgs.ThreadPoolExecutor(max_workers=2, thread_name_prefix="DDGS") as engines:
                engines.submit(threading.Event().wait)
            return []

        ddgs.ddgs.DDGS.text = text
        _ask("lamp")
    """
    assert subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[4], timeout=60).returncode == 0
