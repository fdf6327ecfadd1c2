"""ODP."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from adapters.formats.office.opendocument import OpenDocument
from adapters.formats.office.package import attribute, child
from adapters.formats.office.runs import one_line
from adapters.formats.office.slides.deck import Slide, SlideShape, read_slides
from orchestrator.ports.format import Parsed

_FURNITURE = ("page-number", "date-time", "footer", "header")
_POINTS = {"cm": 28.35, "mm": 2.835, "in": 72}


def read_odp(document: OpenDocument) -> Parsed:
    slides = []
    for page in document.body.findall("page"):
        slide = Slide(hidden=document.properties(attribute(page, "style-name")).get("visibility") == "hidden")
        for element in _drawn(page):
            blocks = list(document.block(element))
            if attribute(element, "class") == "title" and not slide.title:
                slide.title = one_line(blocks)
            else:
                slide.shapes.append(
                    SlideShape(blocks, *(_length(element, side) for side in ("x", "y", "width", "height")))
                )
        slide.notes = one_line(block for element in _drawn(child(page, "notes")) for block in document.block(element))
        slides.append(slide)
    return read_slides(slides, document.package)


def _drawn(parent: Element) -> Iterator[Element]:
    for element in parent:
        if element.tag == "g":
            yield from _drawn(element)
        elif attribute(element, "class") not in _FURNITURE:
            yield element


def _length(element: Element, name: str) -> float:
    found = re.fullmatch(r"(-?\d+(?:\.\d+)?)(\w*)", attribute(element, name))
    return float(found[1]) * _POINTS.get(found[2], 1) if found else 0
