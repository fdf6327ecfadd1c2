"""Telling the figures of a table from its words."""

import re

from adapters.formats.pdf.page import Line
from adapters.formats.tables import is_figure

DATED = re.compile(r"\d{1,4}([./-])\d\d?\1\d{2,4}|(?:19|20)\d\d(?:[ ^(*–-].*)?")


def is_value(text: str) -> bool:
    """An amount, or the dash that stands for none. Dates and years head columns as often as they fill them."""
    return text.strip("$€£ %") in ("—", "–", "-") or (is_figure(text) and not DATED.fullmatch(text))


def has_values(line: Line) -> bool:
    return any(is_value(span.text) for span in line[1:])
