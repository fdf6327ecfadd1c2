"""Accordions and tabs: text that is hidden only until a click, and the words that are clicked."""

import re
from functools import cached_property

from adapters.formats.html.tree import Element, attribute, holds, sibling

_TARGETS = ("aria-controls", "data-bs-target", "data-target", "data-tab", "href")
_TABS = "[role=tab], [data-bs-toggle=tab], [data-toggle=tab], [data-bs-toggle=pill], [data-toggle=pill], [data-tab]"
_TOGGLES = "[aria-controls], [data-bs-toggle], [data-toggle], [class*=tabs] li > a, [id*=tabs] li > a"
_PANEL = re.compile(r"(?i)accordion|collaps|faq|\btabs?[-_]*(?:pane|content|item)")
_NO_PANEL = re.compile(r"(?i)menu|\bnav|modal|dialog|dropdown|pop(?:up|over)|tooltip|search|share|cookie")


class Panels:
    """Most pages have none, so a page is searched for its controls only when an element asks."""

    def __init__(self, body: Element) -> None:
        self._body = body

    def opens_on_click(self, element: Element) -> bool:
        role, classes = attribute(element, "role"), attribute(element, "class")
        if role == "tabpanel":
            return True
        if element.tag not in ("div", "section", "dd", "p", "ul", "ol") or _NO_PANEL.search(f"{role} {classes}"):
            return False
        before = sibling(element, "prev")
        follows_toggle = before is not None and (_is_toggle(before) or holds(before, "[aria-expanded]"))
        return bool(follows_toggle or _PANEL.search(classes) or attribute(element, "id") in self._controlled)

    def tab_of(self, element: Element) -> str:
        """The name on the tab that shows it, which stands with the other tabs' names and far from their text."""
        name = attribute(element, "id")
        return self._tabs.get(name, "") if name else ""

    @cached_property
    def _tabs(self) -> dict[str, str]:
        tabs = self._body.css(_TABS)
        return {name: " ".join(tab.text().split())[:100] for tab in tabs for name in _targets(tab)}

    @cached_property
    def _controlled(self) -> set[str]:
        return {name for toggle in self._body.css(_TOGGLES) for name in _targets(toggle)}


def is_question(button: Element) -> bool:
    """Whether its words head the text after it. Other buttons say "Copy" or "Show more"."""
    words = button.text().strip().rstrip("+-–▾▼▸▶› ")
    if words.endswith(("?", "？", "؟")):
        return True
    panel = sibling(button, "next") or sibling(button.parent, "next")
    if len(words) < 3 or panel is None or attribute(button, "role") == "tab" or not _is_toggle(button):
        return False
    names = " ".join(attribute(each, "class") for each in (button, button.parent, panel))
    if _NO_PANEL.search(f"{names} {words}") or panel.tag in ("nav", "button"):
        return False
    return bool(_PANEL.search(names)) or attribute(panel, "id") in _targets(button)


def _is_toggle(element: Element) -> bool:
    if "aria-expanded" in element.attributes or "aria-controls" in element.attributes:
        return True
    return bool(_PANEL.search(attribute(element, "class"))) or (
        element.tag in ("button", "dt") and element.text().rstrip().endswith("?")
    )


def _targets(control: Element) -> list[str]:
    return [name for target in _TARGETS for name in attribute(control, target).replace("#", " ").split()]
