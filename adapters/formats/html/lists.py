"""The bullets and numbers that a browser puts before the items of a list."""

import re

from adapters.formats.html.tree import Element, attribute, children

_STYLES = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"}
_STYLES |= {"lower-roman": "i", "upper-roman": "I", "none": "none"}
_FORMS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}


class Markers:
    def __init__(self, element: Element) -> None:
        self._ordered = element.tag == "ol"
        styled = re.search(r"list-style(?:-type)?:\s*([a-z-]+)", attribute(element, "style"))
        self._style = _STYLES.get(styled[1], "1") if styled else attribute(element, "type") or "1"
        self._step = -1 if "reversed" in element.attributes else 1
        self._number = _integer(attribute(element, "start"), 1 if self._step > 0 else len([*children(element)]))

    def next(self, item: Element) -> str:
        if self._style == "none":
            return ""
        if not self._ordered:
            return "• "
        number = _integer(attribute(item, "value"), self._number)
        self._number = number + self._step
        if self._style not in _FORMS:
            return f"{number}. "
        from adapters.formats.office.numerals import numeral

        return f"{numeral(number, _FORMS[self._style])}. "


def _integer(text: str, default: int) -> int:
    return int(text) if re.fullmatch(r"\s*-?[0-9]{1,9}\s*", text) else default
