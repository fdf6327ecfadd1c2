"""How a sheet of ours looks, in a new workbook or in the user's."""

from collections.abc import Iterable
from math import ceil
from typing import NamedTuple

from research.batch.forms.cells import StyledText, name_key, xml_text

LINK_COLOUR = "FF0563C1"
MAX_LINKS = 65_000
"""Excel repairs a sheet with many more, and one with a longer link than this:"""
_MAX_LINK = 2000
LINE = 15
TALLEST = 409
"""Points: a line of text, and the most that a row may have."""
_GREY = "FFE7E6E6"
_COLOURS = {"answered": "FFC6EFCE", "thin": "FFFFEB9C", "no_evidence": _GREY}
_TROUBLE = "FFFFC7CE"
_WIDTHS = {
    **dict.fromkeys(("answer", "quote", "other_quotes", "previous_answer"), 60),
    **dict.fromkeys(("question", "gaps"), 45),
    **dict.fromkeys(("short_answer", "url", "document", "where", "review"), 28),
}


class CellStyle(NamedTuple):
    bold: bool
    link: bool
    colour: str


def style_of(cell: object, *, header: bool, linked: bool) -> CellStyle:
    status = cell.status if isinstance(cell, StyledText) else ""
    return CellStyle(header, linked, _GREY if header else status and _COLOURS.get(status, _TROUBLE))


def link_of(cell: object) -> str:
    return xml_text(cell.link) if isinstance(cell, StyledText) and cell.text and len(cell.link) <= _MAX_LINK else ""


def height_of(cells: Iterable[tuple[str, float]], most: int = 12 * LINE) -> int:
    """Of a row, from each text and its column's width. Not every program that shows a sheet works that out itself."""
    lines = (sum(ceil(len(line) * 1.1 / max(width, 1)) or 1 for line in text.split("\n")) for text, width in cells)
    return min(LINE * max(lines, default=1), most)


def width_of(heading: str) -> int:
    return _WIDTHS.get(name_key(heading).removeprefix("research_"), min(max(16, len(heading) + 4), 40))
