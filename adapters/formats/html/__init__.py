"""HTML to blocks. selectolax builds the tree as a browser does, unclosed tags and all."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser

from adapters.formats.dates import stated_date
from adapters.formats.decoding import text_of
from adapters.formats.html.blocks import HtmlBlock, Walk
from adapters.formats.html.hiding import comments, hidden_names
from adapters.formats.html.main_content import Pruner, densest, without_link_lists
from adapters.formats.html.panels import Panels
from adapters.formats.html.tree import Element, attribute
from adapters.formats.walls import unwalled
from orchestrator.ports.format import Parsed, RawFile
from orchestrator.text.passages import Block

_THIN = 500
"""A web page left with fewer characters may have had its content taken for furniture, as a forum's comments are."""
_CLOSED_ONLY_IN_XML = r"<(?:script|style|title|textarea|iframe)\b[^<>]*+(?<=/)>"


def read(file: RawFile) -> Parsed:
    text = text_of(replace(file, content_type=f"text/html; {file.content_type.partition(';')[2]}"))
    if text.startswith("<?xml") or "xhtml" in file.content_type or file.name.lower().endswith(".xhtml"):
        text = re.sub(_CLOSED_ONLY_IN_XML, "", text)
    return unwalled(file, text, _page(text, file.web))


def read_html(text: str) -> tuple[str, list[Block]]:
    """The title and the blocks of HTML that another format holds."""
    page = _page(text, web=False)
    return page.title, list(page.blocks)


def _page(text: str, web: bool) -> Parsed:
    tree = LexborHTMLParser(text)
    body: Element = tree.body
    named = tree.css_first("title:not(svg *)")
    title = " ".join(named.text().split()) if named else ""
    if body is None:  # a frameset
        return Parsed([], title)
    document: Element = tree.root
    hidden = hidden_names(sheet.text() for sheet in document.css("style"))
    date = stated_date(_metadata(document, text))
    body.strip_tags(["script", "style"])

    def content(*, furniture: bool) -> tuple[list[HtmlBlock], list[Block]]:
        walk = Walk(Pruner(body, furniture=furniture), hidden, Panels(body))
        walk.read(body)
        return without_link_lists(densest(walk.blocks, walk.containers) if web else walk.blocks), walk.hidden

    shown, unseen = content(furniture=web)
    if web and _size(shown) < _THIN:
        fuller, its_unseen = content(furniture=False)
        if _size(fuller) > 2 * _size(shown):
            shown, unseen = fuller, its_unseen
    for block in shown[:3] if len(shown) > 3 else ():
        if block.text == title:  # a heading in all but its tag
            block.kind, block.level = "heading", block.level or 1
    for block in shown:
        block.text = block.marker + block.text
    return Parsed([*shown, *unseen, *comments(text)], title, date)


def _metadata(document: Element, text: str) -> Iterator[tuple[str, str]]:
    for meta in document.css("meta"):
        name = attribute(meta, "property") or attribute(meta, "name") or attribute(meta, "itemprop")
        yield name, attribute(meta, "content")
    if "ld+json" in text:
        for script in document.css('script[type="application/ld+json"]'):
            yield from re.findall(r'"(dateModified|datePublished)"\s*:\s*"([^"]*)"', script.text())
    if "<time" in text:
        for time in document.css("time[itemprop], time[pubdate]"):
            yield attribute(time, "itemprop") or "pubdate", attribute(time, "datetime")


def _size(blocks: Sequence[Block]) -> int:
    return sum(len(block.text) for block in blocks if block.kind != "heading")
