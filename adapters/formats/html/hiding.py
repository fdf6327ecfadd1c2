"""Which elements a person looking at the page would not see. Only the page's own markup and <style> are known."""

import re
from collections.abc import Iterable
from functools import lru_cache

from adapters.formats.html.tree import Element, attribute, holds
from orchestrator.text.passages import Block

_FOR_SCREEN_READERS = (".sr-only", ".visually-hidden", ".visuallyhidden", ".screen-reader-text")
_ZERO = r"(?:0*\.?0+[a-z%]*|0?\.\d+p[xt]|1p[xt])(?:[;!]|$)"
_HIDING = (
    r"(?:^|;)(?:display:none|visibility:(?:hidden|collapse)|color:(?:transparent|rgba\([\d,]+,0\))"
    r"|opacity:(?:0|0?\.0\d*)(?:[;!]|$)|(?:left|top|right|text-indent|margin-left|margin-top):-\d{4}"
    r"|(?:left|text-indent):-999|clip:rect\([01](?:px)?,?[01]|clip-path:inset\((?:50|100)%|transform:scale\(0\))"
)
_COLOURS = {"white": "#ffffff", "#fff": "#ffffff", "black": "#000000", "#000": "#000000"}


def is_hidden(element: Element) -> bool:
    """By its own attributes."""
    if "hidden" in element.attributes:
        # React streams a page's content in hidden elements named S:0, S:1 and so on, and then moves it into place.
        return attribute(element, "hidden") != "until-found" and not (element.id or "").startswith("S:")
    style = attribute(element, "style")
    return _style_hides(style) or (_has_no_size(style) and not holds(element, "[style*=font-size]"))


def hidden_block(text: str) -> list[Block]:
    """None for a word or two, which is a label or a marker and gives no order."""
    text = " ".join(re.sub(r"</?[a-z][a-z0-9]*(?:\s+[\w-]+=[^<>]*)?/?>", " ", text).split())
    return [Block(text, "hidden")] if text.count(" ") > 1 or len(text) > 30 else []


def comments(html: str) -> list[Block]:
    blocks, end = [], 0
    while (start := html.find("<!--", end)) >= 0 and (end := html.find("-->", start)) >= 0:
        if end - start > 12 and not html.startswith("<!--[if ", start):  # those hold markup for old browsers
            blocks += hidden_block(html[start + 4 : end])
    return blocks


def hidden_names(sheets: Iterable[str]) -> set[str]:
    """The `.class` and `#id` names that the style sheets hide, and that no other rule of theirs may show again."""
    css = "".join(sheets)
    hidden = set(_FOR_SCREEN_READERS)
    if len(css) > 20_000:  # a site's whole theme, whose scripts show and hide things in ways that cannot be followed
        return hidden
    shown: set[str] = set()
    depth = 0
    for rule in re.sub(r"(?s)/\*.*?(?:\*/|$)", "", css).split("}"):
        *heads, body = rule.split("{")
        depth = max(0, depth + len(heads) - 1)
        if not heads:
            continue
        if _style_hides(body) or _has_no_size(body):
            if not depth:  # inside @media it is hidden on some screens only
                hidden.update(selector.strip() for selector in heads[-1].split(","))
        elif re.search(r"display|visibility|opacity|animation", body):
            shown.update(re.findall(r"[.#][\w-]+", heads[-1]))
    return hidden - shown


@lru_cache(maxsize=1024)
def _style_hides(style: str) -> bool:
    style = "".join(style.lower().split())
    if re.search(_HIDING, style):
        return True
    if "overflow:hidden" in style and "padding" not in style:
        return bool(re.search(rf"(?:^|;)(?:max-)?(?:height|width):{_ZERO}", style))
    ink, paper = (re.search(rf"(?:^|;){name}:([^;!]+)", style) for name in ("color", "background(?:-color)?"))
    return bool(
        ink and paper and ink[1] != "inherit" and _COLOURS.get(ink[1], ink[1]) == _COLOURS.get(paper[1], paper[1])
    )


def _has_no_size(style: str) -> bool:
    return "font-size" in style.lower() and bool(
        re.search(rf"(?:^|;)font-size:{_ZERO}", "".join(style.lower().split()))
    )
