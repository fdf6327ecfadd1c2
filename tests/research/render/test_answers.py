"""Whatever a title or quote holds, it is shown as text."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from orchestrator.model.result import Citation, Claim, RunResult, RunUsage, Source
from research.render.markdown import escape, markdown
from research.render.terminal import terminal
from research.render.text import one_line

HOSTILE = [
    "<script>alert(1)</script>",
    "[click](javascript:alert(1))",
    "![pixel](https://tracker.example/p.png)",
    "[bold]loud[/bold] [link=https://a.example]x[/link] :smile:",
    "\x1b[2J\x1b]0;title\x07\x9b31m\u202ered",
    "=SUM(A1:A9)",
    "# not a heading\n\n---\n1. nor a list\n```\n<https://a.example>",
]


def result_with(text, url="https://a.example/"):
    citation = Citation(source=1, quote=text, where=text, screening="local-only")
    return RunResult(
        run_id="abc",
        question=text,
        status="answered",
        stop_reason="sufficient",
        rounds=1,
        judge="lexical",
        screening="local-only",
        short_answer=text,
        claims=[Claim(text=f"{text}!", kind="inferred", citations=[citation])],
        sources=[Source(n=1, id=text, url=url, title=text, publisher=text, read=False)],
        gaps=[text],
        usage=RunUsage(seconds=1, tokens=0, usd=0),
    )


def inline_tokens(text):
    return [child for token in MarkdownIt().enable("strikethrough").parse(text) for child in token.children or ()]


def links(text):
    return [token.attrs["href"] for token in inline_tokens(text) if token.type == "link_open"]


@pytest.mark.parametrize("text", HOSTILE)
def test_markdown_gains_no_element_from_retrieved_text(text):
    def blocks(result):
        return [token.type for token in MarkdownIt().parse(markdown(result))]

    assert blocks(result_with(text)) == blocks(result_with("plain"))
    assert links(markdown(result_with(text))) == ["https://a.example/"]
    assert {"image", "html_inline", "code_inline"}.isdisjoint(
        t.type for t in inline_tokens(markdown(result_with(text)))
    )


@given(st.text(alphabet="ab1 .)(_*`[]<>!#&;-+=~|\\", min_size=1, max_size=12).filter(str.strip))
def test_escaped_text_reads_back_as_it_was(text):
    assert [token.type for token in MarkdownIt().parse(escape(text))] == ["paragraph_open", "inline", "paragraph_close"]
    assert [(token.type, token.content) for token in inline_tokens(escape(text))] == [("text", one_line(text))]


def test_identifiers_are_not_cluttered_with_escapes():
    assert escape("SQLITE_BUSY in C++ (see 3.1) > 5") == "SQLITE_BUSY in C++ (see 3.1) > 5"


@pytest.mark.parametrize(
    "url", ["http://a.example/a_(b)?x=1&y=%2F", "http://a.example/a)b", "http://a.example/?a&amp;b"]
)
def test_an_awkward_address_is_a_working_link(url):
    assert links(markdown(result_with("plain", url))) == [url]


def test_only_web_and_file_addresses_become_links():
    assert "javascript" not in markdown(result_with("plain", "javascript:alert(1)"))


@pytest.mark.parametrize("text", HOSTILE)
def test_a_terminal_is_given_nothing_to_obey(text):
    console = Console(file=io.StringIO(), width=300, color_system=None)
    console.print(terminal(result_with(text)))
    shown = console.file.getvalue()
    assert one_line(text) in shown
    assert not set(shown) & set("\x1b\x07\x9b\u202e")
