"""Markdown to blocks, by way of HTML, so that the HTML in it is treated as on any page."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from adapters.formats.decoding import text_of
from adapters.formats.html import read_html
from adapters.formats.walls import unwalled
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed, RawFile
from orchestrator.text.passages import Block

_FRONT_MATTER = r"\s*(---|\+\+\+)[ \t]*\n(?=\s*(?:#.*\n\s*)?[\w\"'-]+ ?[:=])((?:.*\n)*?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)"
_TAGS = frozenset(
    "a abbr b big br center cite code del details div em font i ins kbd li mark ol p q s samp "
    "small span strike strong sub summary sup table td th tr tt u ul var wbr".split()
)
_SWALLOWS = re.compile(r"(?i)<(script|style|template|noscript|pre|textarea|title|select|iframe|svg)[\s>]")
"""Left open, each of these takes the rest of the file for its content."""
_MAX_NESTING = 64
"""A list counts as two levels."""


def read(file: RawFile) -> Parsed:
    title, blocks = read_markdown(text := text_of(file))
    return unwalled(file, text, Parsed(blocks, title))


def read_markdown(text: str) -> tuple[str, list[Block]]:
    title = ""
    if matter := re.match(_FRONT_MATTER, text[:20_000]):
        text = text[matter.end() :]
        if named := re.search(r"(?mi)^title ?[:=](.*)", matter[2]):
            title = named[1].strip().strip("\"'|>")
    markdown, text = _renderer(), text.replace("\0", "")  # the library would show a NUL as U+FFFD
    tokens = markdown.parse(_without_json_ld(text))
    if any(token.level >= _MAX_NESTING - 1 for token in tokens):  # where the library drops the rest of the file
        raise Unreadable("it is nested too deeply")
    return title, read_html(f"<body>{markdown.renderer.render(tokens, markdown.options, {})}")[1]


def _without_json_ld(text: str) -> str:
    """Servers that turn a page into Markdown append its JSON-LD, which is no part of what it says."""
    before, fence, block = text.rstrip().rpartition("```json")
    closing = fence and block.endswith("```") and block.count("```") == 1
    return before if closing and '"@context"' in block else text


@cache
def _renderer() -> MarkdownIt:
    renderer = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING}).enable("table")
    renderer.add_render_rule("html_inline", lambda _, tokens, at, *rest: _tag_or_text(tokens, at))
    return renderer


def _tag_or_text(tokens: Sequence[Token], at: int) -> str:
    """Authors write Vec<T>, <name> and "a <script> tag", and mean them as words."""
    markup = tokens[at].content
    if opened := _SWALLOWS.match(markup):
        closing = f"</{opened[1].lower()}>"
        is_tag = any(token.content.lower() == closing for token in tokens[at : at + 100])
    else:
        bare = re.fullmatch(r"<([\w-]+)>", markup)
        is_tag = not bare or bare[1].lower() in _TAGS
    return markup if is_tag else escape(markup)
