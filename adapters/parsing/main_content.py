"""What of an HTML page is its content.

A file that the user chose loses only its navigation. A web page also loses what a site puts around its content.
"""

import re
from functools import lru_cache

from adapters.parsing.html_blocks import Element, HtmlBlock

_NAVIGATION = frozenset(
    "nav navbar navigation navheader navfooter menu mainmenu submenu breadcrumb breadcrumbs toc sphinxsidebar "
    "headerlink linenos lineno mw-editsection navbox footer".split()
)
_NAVIGATION_ROLES = ("navigation", "search", "menu", "menubar", "contentinfo")
_FURNITURE = frozenset(
    "nav navbar navigation menu breadcrumb breadcrumbs footer masthead sidebar widget share sharing social related "
    "recommended promo newsletter subscribe signup cookie cookies consent ad ads advert advertisement sponsored modal "
    "popup byline author caption credit tags trending popular pagination".split()
)
_COMMENTS = frozenset(("comment", "comments", "disqus", "respond"))
_WRAPS_CONTENT = "main, [role=main], [itemprop=articleBody], h1"


class Pruner:
    """Says which elements to leave out. Class names only hint, so an element that holds the page's bulk stays."""

    def __init__(self, body: Element, *, furniture: bool, comments: bool = False) -> None:
        self._furniture = furniture
        self._comments = comments
        self._prose = _prose(body)

    def __call__(self, element: Element, tag: str, classes: str, name: str) -> bool:
        if tag in ("button", "textarea"):
            return element.parent.tag not in ("h2", "h3", "h4", "h5", "dt", "th")
        if self._furniture:
            hint = _hint(f"{classes} {name}") if classes or name else ""
            if hint == "comments":
                return self._comments and not element.query_selector(_WRAPS_CONTENT)
            suspect = bool(hint) or tag in ("nav", "footer", "aside", "figcaption", "form")
        else:
            suspect = tag == "nav" or not _NAVIGATION.isdisjoint(classes.lower().split())
            suspect = suspect or (tag == "footer" and element.parent.tag == "body")
        if not suspect and not (tag in ("div", "ul", "form") and element.getattr("role") in _NAVIGATION_ROLES):
            return False
        return not element.query_selector("main, [role=main]") and _prose(element) <= self._prose * 0.4


def _prose(element: Element) -> int:
    return sum(len(paragraph.text) for paragraph in element.query_selector_all("p").values())


@lru_cache(maxsize=4096)
def _hint(names: str) -> str:
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", names).lower())
    return "comments" if not _COMMENTS.isdisjoint(words) else "" if _FURNITURE.isdisjoint(words) else "furniture"


def without_link_lists(blocks: list[HtmlBlock]) -> list[HtmlBlock]:
    """Drop runs of blocks that are little but links. One or two between sentences are part of what those say."""
    kept: list[HtmlBlock] = []
    run: list[HtmlBlock] = []
    for block in [*blocks, HtmlBlock("", "heading")]:
        if _is_link(block):
            run.append(block)
            continue
        if run and kept and len(run) < 3 and sum(len(link.text) for link in run) < 200:
            kept += run
        run = []
        kept.append(block)
    return kept[:-1]


def _is_link(block: HtmlBlock) -> bool:
    if not block.linked or block.kind in ("heading", "code"):
        return False
    return block.linked > 0.7 * sum(map(len, re.findall(r"[^\W\d]+ ?", block.text)))


def densest(blocks: list[HtmlBlock]) -> list[HtmlBlock]:
    return blocks
