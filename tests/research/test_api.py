"""The Python API: typed results, events as they commit, and calls from anywhere."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

import research
from research.render.markdown import markdown
from tests.support import command
from tests.support.agentize import DISCOVERY, Site
from tests.support.command import question_file

QUESTION = "How often is an API key rotated?"


@pytest.fixture
def site(server):
    return Site(server)


@pytest.fixture
def settings(site):
    return {"sources": [site.source], "judge": "lexical"}


def test_every_public_name_is_there():
    assert all(getattr(research, name) for name in research.__all__)


def test_a_question_gives_a_typed_result_and_its_events_in_order(settings):
    entries = []
    result = research.run(QUESTION, **settings, on_event=entries.append)
    assert isinstance(result, research.RunResult)
    assert "every 90 days" in result.claims[0].citations[0].quote
    assert [entry.seq for entry in entries] == list(range(1, len(entries) + 1))
    assert (entries[0].type, entries[-1].event.result) == ("run_started", result)


@pytest.mark.parametrize("form", [str, lambda path: path])
def test_a_path_is_a_question_file_and_arguments_win_over_it(settings, tmp_path, form):
    (folder := tmp_path / "my questions").mkdir()
    file = question_file(folder, question=QUESTION, **settings | {"judge": "jev"})
    assert research.run(form(file), judge="lexical", db=tmp_path / "new" / "own.db").question == QUESTION
    assert (tmp_path / "new" / "own.db").exists()


def test_a_question_that_ends_like_a_file_name_is_a_question(settings):
    assert research.run("Which key goes in compose.yaml", **settings).question.endswith("compose.yaml")
    with pytest.raises(research.BadInput, match=r"missing\.yaml: No such file"):
        research.run("missing.yaml", **settings)


def test_the_keyword_question_is_never_a_path(settings, tmp_path):
    file = str(question_file(tmp_path, question=QUESTION, **settings))
    assert research.run(question=file, **settings).question == file
    assert research.run(file, question="Which key?").question == "Which key?"
    with pytest.raises(research.BadInput, match="twice"):
        research.run(QUESTION, question="Which key?", **settings)


def test_an_argument_of_the_wrong_kind_is_named_before_anything_is_sent(settings, site):
    async def never_awaited(entry):
        raise AssertionError

    with pytest.raises(TypeError, match="plain function"):
        research.run(QUESTION, **settings, on_event=never_awaited)
    with pytest.raises(TypeError, match="one question or one path, not list"):
        research.run([QUESTION], **settings)
    with pytest.raises(TypeError, match=r"result\.run_id"):
        research.resume(7)
    assert site.server.requests == []


def test_markdown_is_what_the_command_prints(settings):
    result = research.run(QUESTION, **settings)
    assert research.to_markdown(result) == command.research("show", result.run_id).stdout


def test_a_misspelled_setting_is_bad_input(settings, site):
    with pytest.raises(research.BadInput, match="did you mean 'top_k'"):
        research.run(QUESTION, **settings, topk=3)
    assert site.server.requests == []


@pytest.mark.anyio
async def test_the_blocking_call_works_inside_a_running_loop(settings):
    assert research.run(QUESTION, **settings).status == "answered"


@pytest.mark.anyio
async def test_calls_at_the_same_time_share_one_discovery(settings, site):
    results = await asyncio.gather(*(research.arun(QUESTION, **settings) for _ in range(10)))
    assert {result.status for result in results} == {"answered"}
    assert len(site.seen(DISCOVERY)) == 1


def test_threads_may_call_at_the_same_time(settings):
    with ThreadPoolExecutor(4) as pool:
        assert len({result.run_id for result in pool.map(lambda _: research.run(QUESTION, **settings), range(8))}) == 8


def test_an_interrupt_leaves_a_run_that_resumes_at_once(settings):
    def interrupt(entry):
        if entry.type == "selected":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        research.run(QUESTION, **settings, on_event=interrupt)
    assert research.resume().status == "answered"


def test_a_citation_links_to_its_heading(tmp_path):
    (page := tmp_path / "keys.html").write_text("<h2 id=clé>Keys</h2><p>An API key is rotated every 90 days.")
    result = research.run(QUESTION, sources=[{"docs": str(page)}], judge="lexical")
    assert result.claims[0].citations[0].url == f"{page.as_uri()}#cl%C3%A9"
    assert f"[Keys]({page.as_uri()}#cl%C3%A9)" in markdown(result)
