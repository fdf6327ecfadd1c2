"""What of an HTML page is its content.

A file that the user chose loses only its navigation. A web page also loses what a site puts around its content.

On benchmarks/extraction.py, trafilatura 2.4 is more precise (F1 0.960 against 0.936) and loses a little more of the
article (recall 0.978 against 0.986). It takes over twice the CPU time and half a second to import, and it does not
say which text is hidden, so the walk would stay beside it. A stray line is ranked away later; a lost one is gone.
"""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate

from adapters.formats.html.blocks import HtmlBlock
from adapters.formats.html.tree import Element, attribute, holds

_NAVIGATION = frozenset(
    "nav navbar navigation navheader navfooter mainmenu submenu breadcrumb breadcrumbs toc sphinxsidebar "
    "linenos navbox footer tagline".split()
)
_NAVIGATION_ROLES = ("navigation", "search", "menu", "menubar", "contentinfo")
_FURNITURE = frozenset(
    "nav navbar navigation menu breadcrumb breadcrumbs footer masthead sidebar widget share sharing social related "
    "recommended promo newsletter subscribe signup cookie cookies consent gdpr ad ads advert advertisement sponsored "
    "modal popup byline author caption credit tags trending popular teaser ticker "
    "carousel pagination comment comments disqus".split()
)
_CONTENT = frozenset("note footnote admonition warning tip caution callout topic embed tweet".split())
_FURNITURE_TAGS = ("footer", "aside", "figcaption", "form")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_MAIN = "main, [role=main], [itemprop=articleBody]"
_MANUAL = "pre, thead, th ~ th, dt code"
_SHORT_BLOCK = 30
_ARTICLE = 1000
"""With less prose a page is no article, and its short lines (prices, hours, features) may be what it is for."""
_MAX_SPARED = 12
"""Elements that hold the bulk lie inside one another, so weighing each would read the page again and again."""


class Pruner:
    """Says which elements to leave out. Names only hint, so an element that holds the page's bulk always stays."""

    def __init__(self, body: Element, *, furniture: bool) -> None:
        self._body = body
        self._furniture = furniture
        self._spared = 0
        self._beside_main = _beside_main(body) if furniture else set()

    def __call__(self, element: Element, tag: str, classes: str, name: str) -> bool:
        if element.mem_id in self._beside_main and tag != "h1" and not holds(element, f"{_MAIN}, h1, {_MANUAL}"):
            return True
        if (
            tag == "nav"
            or (classes and _is_navigation(classes))
            or (tag == "div" and name in ("footer", "toc", "nav", "breadcrumbs"))
            or (tag in ("div", "ul", "form") and attribute(element, "role") in _NAVIGATION_ROLES)
        ):
            return not self._holds_bulk(element)
        if not self._furniture:
            return tag == "footer" and element.parent.tag == "body" and not self._holds_bulk(element)
        # Manuals name a section after its subject, which may well be cookies or comments.
        hint = _hint(f"{classes} {name}" if name and tag in ("div", "ul") else classes)
        if not hint and (tag not in _FURNITURE_TAGS or not _CONTENT.isdisjoint(_WORD.findall(classes))):
            return False
        if len(element.text()) < _SHORT_BLOCK:  # spares the queries below, each of which compiles its selector
            return True
        if hint == "comments" and not holds(element, "thead"):  # they may outweigh the article
            return not holds(element, f"{_MAIN}, h1")
        return not holds(element, _MANUAL) and not self._holds_bulk(element)

    def _holds_bulk(self, element: Element) -> bool:
        if (size := len(element.text())) < min(self._page_size, 1000) * 0.4:
            return False
        if self._spared < _MAX_SPARED:
            unmarked = size > 0.5 * self._page_size and not holds(element, "li > a")  # text with no <p>
            if not unmarked and not holds(element, _MAIN):
                prose = _prose(element)
                if not prose or prose <= self._page_prose * 0.4:
                    return False
            self._spared += 1
        return True

    @cached_property
    def _page_prose(self) -> int:
        return _prose(self._body)

    @cached_property
    def _page_size(self) -> int:
        return len(self._body.text())


def _beside_main(body: Element) -> set[int]:
    """What lies around the prose that a page itself marks as its content, by `mem_id`. Walking it wastes time."""
    beside: set[int] = set()
    inner = body.css_first("main, [role=main]")
    if inner and holds(inner, "p ~ p ~ p"):
        while inner.mem_id != body.mem_id:
            beside |= {other.mem_id for other in inner.parent.iter()} - {inner.mem_id}
            inner = inner.parent
    return beside


def _prose(element: Element) -> int:
    return sum(len(paragraph.text()) for paragraph in element.css("p") if paragraph.mem_id != element.mem_id)


@lru_cache(maxsize=4096)
def _is_navigation(classes: str) -> bool:
    return not _NAVIGATION.isdisjoint(classes.lower().split())


@lru_cache(maxsize=4096)
def _hint(names: str) -> str:
    words = _WORD.findall(names)
    if _FURNITURE.isdisjoint(map(str.lower, words)):
        return ""
    # Blogs put a post's subjects among its classes, as in "tag-cookies".
    found = set(map(str.lower, _WORD.findall(re.sub(r"\b(?:tag|category|has|no|with)-\S+", "", names))))
    if found.isdisjoint(_FURNITURE) or not found.isdisjoint(_CONTENT) or "section" in names.split():
        return ""
    return "furniture" if found.isdisjoint(("comment", "comments", "disqus")) else "comments"


def without_link_lists(blocks: Sequence[HtmlBlock]) -> list[HtmlBlock]:
    """Drop runs of blocks that are little but links. One or two, or a few that a sentence announces, are content."""
    if _is_index(blocks):
        blocks = [block for block in blocks if block.kind == "heading" or _informs(block)]
    kept: list[HtmlBlock] = []
    run: list[HtmlBlock] = []
    for block in [*blocks, HtmlBlock("", "heading")]:
        if _is_link(block):
            if not (block.text.endswith(":") and " " not in block.text):  # the name of a diagram
                run.append(block)
            continue
        if run and kept:
            lead = kept[-1].text
            if len(lead) < 25 and re.search(r"(?i)\bcontents\W*$|on this page|^topics$|^in this \w+$", lead):
                kept.pop()
            elif len(run) < 3 or (len(run) <= 15 and len(lead) > 25 and lead.endswith(":")):
                kept += run
        run = []
        kept.append(block)
    return kept[:-1]


def _is_index(blocks: Sequence[HtmlBlock]) -> bool:
    """A manual's index has every term that anyone searches for, and says nothing about any."""
    size = sum(len(block.text) for block in blocks)
    if size < 3000:
        return False
    entries = sum(block.kind == "item" and block.linked > 0 for block in blocks)
    if sum(block.linked for block in blocks) < 0.4 * size and entries < max(100, 0.9 * len(blocks)):
        return False
    return sum(len(block.text) for block in blocks if _informs(block)) < 0.05 * size


def _informs(block: HtmlBlock) -> bool:
    if block.kind == "row" and len(block.text) < 300:
        return not _is_link(block)
    return block.kind == "code" or block.text.endswith((".", "。")) or (len(block.text) > 150 and not block.linked)


def _is_link(block: HtmlBlock) -> bool:
    if not block.linked or block.kind in ("heading", "code"):
        return False
    if block.text.endswith((".", "。")) and len(block.text) - block.linked > 10:  # a sentence, however many its links
        return False
    return block.linked > 0.75 * len(block.text.lstrip("0123456789. "))


def densest(blocks: list[HtmlBlock], containers: Sequence[tuple[int, int]]) -> list[HtmlBlock]:
    """The blocks of the element in which text most outweighs links and labels, after the page's heading and summary."""
    weights = [_weight(block) for block in blocks]
    net = [0, *accumulate(weights)]
    text = [0, *accumulate(max(0, weight) for weight in weights)]
    # A page with code is a manual, or questions and answers, and any part of it may be what is wanted.
    if any(block.kind == "code" for block in blocks):
        return blocks
    start, end = max(
        [(0, len(blocks)), *((a, b) for a, b in containers if text[b] - text[a] > 0.3 * text[-1])],
        key=lambda span: net[span[1]] - net[span[0]],
    )
    titles = [at for at, block in enumerate(blocks[:start]) if block.kind == "heading" and block.level == 1]
    if text[end] - text[start] < _ARTICLE:
        first = titles[-1] if titles else 0
        around = [(a, b) for a, b in containers if a <= first and b >= end]  # innermost first
        return blocks[first : around[0][1] if around and titles else None]
    if not titles:
        return blocks[start:end]
    title, *between = blocks[titles[-1] : start]
    return [title, *(block for block in between if _weight(block) > 50), *blocks[start:end]]


def _weight(block: HtmlBlock) -> int:
    plain = len(block.text) - block.linked
    if block.kind == "heading":
        return -3 * block.linked
    if block.kind in ("row", "rule") or block.level:
        return plain
    if _is_link(block):
        return -block.linked - _SHORT_BLOCK
    return plain - _SHORT_BLOCK
