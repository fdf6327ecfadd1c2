"""Word's automatic numbers. The file holds only the rules, so "4.2" has to be counted as Word counts it."""

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element

from adapters.formats.office.numerals import numeral
from adapters.formats.office.package import MISSING, attribute, child, is_on, setting, whole
from adapters.formats.office.symbols import bullet


class Numbering:
    def __init__(self, numbering: Element, styles: Mapping[str, Element]) -> None:
        self._styles = styles
        self._lists = {attribute(each, "numId"): each for each in numbering.findall("num")}
        self._definitions = {attribute(each, "abstractNumId"): each for each in numbering.findall("abstractNum")}
        self._counts: dict[Element, dict[int, int]] = {}
        """Lists with one definition count on from each other."""
        self._rules: dict[str, tuple[Element, dict[int, Element], dict[int, int]]] = {}

    def next(self, list_id: str, depth: str | None, style: str) -> str | None:
        """The next paragraph's number: empty for a bullet, and None if it is in no list."""
        if list_id not in self._lists:
            return None
        if list_id not in self._rules:
            self._rules[list_id] = self._rules_of(self._lists[list_id])
        definition, levels, restarts = self._rules[list_id]
        by_style = (number for number, level in levels.items() if setting(level, "pStyle") == style)
        own = next(by_style, 0) if depth is None else whole(depth)
        if own not in levels:
            return None
        counts = self._counts.setdefault(definition, {})
        for number, level in levels.items():
            start = whole(setting(level, "start"))
            if number < own:
                counts.setdefault(number, start)
            elif number == own:
                counts[own] = restarts.pop(own, counts[own] + 1 if own in counts else start)
            elif own < whole(setting(level, "lvlRestart"), number):
                counts.pop(number, None)
        return _label(levels, own, counts)

    def _rules_of(self, numbered: Element) -> tuple[Element, dict[int, Element], dict[int, int]]:
        """A list's definition, its levels, and the numbers that its levels start again at."""
        definition = self._definition(numbered)
        if style := setting(definition, "numStyleLink"):
            linked = setting(self._styles.get(style, MISSING), "pPr/numPr/numId")
            definition = self._definition(self._lists.get(linked or "", MISSING))
        own = (*definition.findall("lvl"), *numbered.findall("lvlOverride/lvl"))
        levels = {number: level for level in own if (number := whole(attribute(level, "ilvl"))) < 9}
        restarts = {
            whole(attribute(override, "ilvl")): whole(start)
            for override in numbered.findall("lvlOverride")
            if (start := setting(override, "startOverride"))
        }
        return definition, levels, restarts

    def _definition(self, numbered: Element) -> Element:
        return self._definitions.get(setting(numbered, "abstractNumId") or "", MISSING)


def _label(levels: Mapping[int, Element], own: int, counts: Mapping[int, int]) -> str:
    level = levels[own]
    pattern = (setting(level, "lvlText") or "")[:100]
    if setting(level, ".//numFmt") == "bullet":
        return bullet(pattern, attribute(child(level, "rPr/rFonts"), "ascii"))

    def written(match: re.Match[str]) -> str:
        number = int(match[1]) - 1
        form = setting(levels.get(number, MISSING), ".//numFmt") or "decimal"
        if form == "custom" or (is_on(level, "isLgl") and form != "decimalZero"):
            form = "decimal"
        return numeral(counts.get(number, 1), form)

    return "" if is_on(level, "rPr/vanish") else re.sub(r"%([1-9])", written, pattern).strip()
