"""Markdown to blocks, by way of HTML, so that the HTML in it is treated as on any page."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from adapters.formats.dates import stated_date
from adapters.formats.decoding import text_of
from adapters.formats.html import read_html
from adapters.formats.walls import unwalled
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed, RawFile
from orchestrator.text.passages import Block

_FRONT_MATTER = r"\s*(---|\+\+\+)[ \t]*\n(?=\s*(?:#.*\n\s*)?[\w\"'-]+ ?[:=])((?:.*\n)*?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)"
_FOR_THE_SITE = re.compile(
    r"(?i)title|layout|template|slug|permalink|url|alias(?:es)?|weight|order|toc|menu|icon|uid|id|comments|draft"
    r"|.*(?:image|thumbnail)s?|(?:sidebar|nav|redirect|hide|pagination|link|ms\.).*"
)
"""Front matter that tells a site's generator what to do, and a reader nothing."""
_TAGS = frozenset(
    "a abbr b big br center cite code details div em font i ins kbd li mark ol p q samp "
    "small span strong sub summary sup table td th tr tt u ul var wbr".split()
)
_SWALLOWS = re.compile(r"(?i)<(script|style|template|noscript|pre|textarea|title|select|iframe|svg|s|del|strike)[\s>]")
"""Left open, each of these takes the rest of the file for its content, or strikes it out."""
_MAX_NESTING = 64
"""A list counts as two levels."""


def read(file: RawFile) -> Parsed:
    text = text_of(file)
    matter = re.match(_FRONT_MATTER, text[:20_000])
    fields = _fields(matter[2]) if matter else []
    title = next((value for name, value in fields if name.lower() == "title"), "")
    blocks = read_markdown(text[matter.end() :] if matter else text)
    # Last, so that the document still opens with its own first words.
    stated = [f"{name}: {value}" for name, value in fields if not _FOR_THE_SITE.fullmatch(name)]
    blocks += [Block("", "rule", 1), *(Block(line, place="front matter") for line in stated)]
    return unwalled(file, text, Parsed(blocks, title, stated_date(fields)))


def _fields(matter: str) -> list[tuple[str, str]]:
    """Of YAML or TOML, valid or not. What is indented or listed under a name is its value."""
    fields = []
    for name, value in re.findall(r"(?m)^[\"']?(\w[\w .-]{0,60}?)[\"']? ?[:=](.*(?:\n(?:[ \t\]-].*)?$)*)", matter):
        listed = re.sub(r"\n\s*- ", ", ", value.strip().removeprefix("- "))
        words = re.sub(r"^[|>][-+]?\s|^\[|,?\s*\]$|(?<!\w)[\"']|[\"'](?!\w)", "", listed).split()
        fields += [(name, " ".join(words))] * bool(words)
    return fields


def read_markdown(text: str) -> list[Block]:
    markdown, text = _renderer(), text.replace("\0", "")  # the library would show a NUL as U+FFFD
    tokens = markdown.parse(_without_json_ld(text))
    if any(token.level >= _MAX_NESTING - 1 for token in tokens):  # where the library drops the rest of the file
        raise Unreadable("it is nested too deeply")
    return read_html(f"<body>{markdown.renderer.render(tokens, markdown.options, {})}")[1]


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
