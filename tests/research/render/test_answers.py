"""Whatever a title or quote holds, it is shown as text."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from orchestrator.model.result import Citation, Claim, Conflict, RunResult, RunUsage, Source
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


def quoting(quote, kinds="", **changes):
    """A result whose one claim is this quote, from the second of three sources."""
    citation = Citation(source=2, quote=quote, where="Setup", screening="local-only", kinds=kinds)
    sources = [
        Source(n=n, id=name, url=f"https://a.example/{n}", title=name, publisher="", read=True, date=f"202{n}-05-01")
        for n, name in enumerate(("Unused", "Guide", "Spare"), 1)
    ]
    fields = {"short_answer": None, "gaps": [], "sources": sources}
    claims = [Claim(text=quote, kind="stated", citations=[citation])]
    return RunResult(**dict(result_with("plain")) | fields | {"claims": claims} | changes)


def in_terminal(result, width=80):
    console = Console(file=io.StringIO(), width=width, color_system=None)
    console.print(terminal(result), crop=False)
    return "\n".join(line.rstrip() for line in console.file.getvalue().splitlines())


def as_html(result):
    return MarkdownIt().enable("table").render(markdown(result)).replace("\n", "")


@pytest.mark.parametrize("form", [markdown, in_terminal])
def test_only_cited_sources_are_listed_with_their_numbers_and_dates(form):
    listed = form(quoting("Run it.")).partition("Sources")[2]
    assert "[2]" in listed and "Guide" in listed and "2022-05-01" in listed
    assert "Unused" not in listed and "Spare" not in listed


@pytest.mark.parametrize("form", [markdown, in_terminal])
def test_with_no_answer_the_quotes_are_offered_as_the_nearest_passages(form):
    assert "No answer was found. The nearest passage:" in form(quoting("Run it.", status="thin"))
    assert "nearest" not in form(quoting("Run it."))


@pytest.mark.parametrize("form", [markdown, in_terminal])
def test_confidence_is_shown_only_where_there_is_one(form):
    assert "Confidence: 84%, the estimated chance" in form(quoting("Run it.", confidence=0.842))
    assert "Confidence" not in form(quoting("Run it."))


@pytest.mark.parametrize("form", [markdown, in_terminal])
def test_a_conflict_stands_above_the_quotes_and_each_shows_its_date(form):
    shown = form(quoting("Run it.", conflicts=[Conflict(text="A says 1, but B says 2.", sources=[2, 1])]))
    assert shown.index("The sources disagree.") < shown.index("Run it.") < shown.index("Setup · 2022-05-01")


@given(st.lists(st.text(alphabet="a `~<>*#\t", max_size=6), min_size=1, max_size=5))
def test_code_is_one_fenced_block_that_its_text_cannot_end(lines):
    tokens = MarkdownIt().parse(markdown(quoting("\n".join(["Run:", *lines, "end"]), "t" + "c" * (len(lines) + 1))))
    assert [token.content for token in tokens if token.type == "fence"] == ["\n".join([*lines, "end\n"])]


def test_code_in_a_terminal_is_neither_wrapped_nor_quoted():
    command = "tool " + " ".join(f"--flag-{n}" for n in range(20))
    lines = in_terminal(quoting(f"Run:\n{command}\n  --last", "tcc")).splitlines()
    at = lines.index("    Run:")
    assert lines[at + 1 : at + 3] == [f"      {command}", "        --last"]


def test_a_list_keeps_its_numbers_and_its_nesting():
    result = quoting("Do this:\n3. Stop *it*\n  • gently\n4. Start it\n  and wait.", "tiiii")
    assert '<ol start="3"><li>Stop *it*<ul><li>gently</li></ul></li><li>Start it<br />and wait.</li>' in as_html(result)
    assert "    3. Stop *it*\n        • gently\n    4. Start it\n       and wait." in in_terminal(result)


def test_rows_with_the_same_headers_are_a_table_and_others_stay_as_they_are():
    result = quoting("Item: Desk | Price: $4\nItem: A|B | Price: <b>", "rr")
    assert "<th>Item</th><th>Price</th>" in as_html(result) and "<td>A|B</td><td>&lt;b&gt;</td>" in as_html(result)
    assert ["Desk", "$4"] in [line.split() for line in in_terminal(result).splitlines()]
    assert "<li>Item: Desk | Price: $4</li>" in as_html(quoting("Item: Desk | Price: $4\nItem: Lamp", "rr"))


def test_a_quote_that_was_cut_is_shown_once_with_its_ellipses():
    citation = Citation(source=2, quote="the middle", where="", screening="local-only")
    shown = markdown(quoting("", claims=[Claim(text="… the middle …", kind="stated", citations=[citation])]))
    assert shown.count("the middle") == 1 and "> … the middle …" in shown
