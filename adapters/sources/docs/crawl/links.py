"""Where a page leads, and its words. It is all of the page, menus too, which the formats leave out."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin

from lxml import etree

from adapters.formats import endings
from adapters.formats.decoding import text_of
from adapters.http.reply import Reply
from adapters.sources.docs.crawl.site import name_of
from orchestrator.errors import Unreadable
from orchestrator.ports.format import RawFile

_TARGETS = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
_MARKDOWN_LINK = re.compile(r"\]\(\s*<?([^\s()<>]{1,2048})")


class PageLinks(NamedTuple):
    base: str
    links: list[str]
    text: str


def outline(reply: Reply) -> PageLinks | None:
    """None for a file that is no page."""
    served, name = reply.headers.get("content-type", ""), name_of(reply.url)
    kinds = {endings.of_content_type(served), endings.of_name(name)}
    markdown = not kinds.isdisjoint(("md", "markdown", "mdx"))
    if not markdown and kinds.isdisjoint(("html", "htm", "xhtml")):
        return None
    with suppress(Unreadable, etree.LxmlError):
        text = text_of(RawFile(reply.body, name, served))
        if markdown:
            return PageLinks(reply.url, markdown_links(text), text)
        page = _Outliner(reply.url)
        parser = etree.HTMLParser(target=page, huge_tree=True)
        parser.feed(text)
        parser.close()
        return PageLinks(page.base, list(page.links), " ".join(page.words))
    return None


def markdown_links(text: str) -> list[str]:
    return _MARKDOWN_LINK.findall(text)


class _Outliner:
    """Is told of each tag in turn. No tree is built, so no depth of nesting costs more."""

    def __init__(self, url: str) -> None:
        self.base = url
        self.links: dict[str, None] = {}
        self.words: list[str] = []
        self._in_code = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._in_code = tag in ("script", "style")
        if tag in _TARGETS and "nofollow" not in attributes.get("rel", "").lower():
            self._add(attributes.get(_TARGETS[tag], ""))
        elif tag == "meta" and attributes.get("http-equiv", "").lower() == "refresh":
            self._add(attributes.get("content", "").partition("=")[2].strip("'\" "))
        elif tag == "base":
            with suppress(ValueError):
                self.base = urljoin(self.base, attributes.get("href", ""))

    def end(self, tag: str) -> None:
        self._in_code = False

    def data(self, text: str) -> None:
        if not self._in_code:
            self.words.append(text)

    def close(self) -> None:
        pass

    def _add(self, link: str) -> None:
        if link := link.partition("#")[0]:
            self.links[link] = None
