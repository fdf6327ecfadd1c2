"""Markdown to blocks, by way of HTML, so that the HTML in it is treated as on any page."""

import re
from functools import cache

from markdown_it import MarkdownIt

from adapters.parsing.html import read_html
from orchestrator.passages import Block

_FRONT_MATTER = r"\s*(---|\+\+\+)[ \t]*\n(?=\s*(?:#.*\n\s*)?[\w\"'-]+ ?[:=])((?:.*\n)*?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)"
_TAGS = frozenset(
    "a abbr b big br center cite code del details div em font i ins kbd li mark noscript ol p pre q s samp script "
    "small span strike strong style sub summary sup table td template th tr tt u ul var wbr".split()
)


def read_markdown(text: str) -> tuple[str, list[Block]]:
    title = ""
    if matter := re.match(_FRONT_MATTER, text[:20_000]):
        text = text[matter.end() :]
        if named := re.search(r"(?mi)^title ?[:=](.*)", matter[2]):
            title = named[1].strip().strip("\"'|>")
    return title, read_html(f"<body>{_renderer().render(_without_json_ld(text))}")[1]


def _without_json_ld(text: str) -> str:
    """Servers that turn a page into Markdown append its JSON-LD, which is no part of what it says."""
    before, fence, block = text.rstrip().rpartition("```json")
    closing = fence and block.endswith("```") and block.count("```") == 1
    return before if closing and '"@context"' in block else text


@cache
def _renderer() -> MarkdownIt:
    renderer = MarkdownIt("commonmark").enable("table")
    renderer.add_render_rule("html_inline", lambda _, tokens, at, *rest: _tag_or_text(tokens[at].content))
    return renderer


def _tag_or_text(markup: str) -> str:
    """Authors write Vec<T> and <name> and mean them as words."""
    bare = re.fullmatch(r"<([\w-]+)>", markup)
    return f"&lt;{bare[1]}&gt;" if bare and bare[1].lower() not in _TAGS else markup
