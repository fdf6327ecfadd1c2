"""PPTX.

python-pptx is not used: it leaves out SmartArt, equations and list numbers, and needs 20 MB of picture codecs.
"""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from adapters.formats.office.package import MISSING, Package, child
from adapters.formats.office.runs import one_line
from adapters.formats.office.slides.deck import Slide, SlideShape, in_reading_order, read_slides
from adapters.formats.office.slides.drawings import chart_or_diagram, table, text_blocks
from orchestrator.ports.format import Parsed

_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "dt", "ftr", "hdr", "sldImg")


def read_pptx(package: Package, main: str) -> Parsed:
    links = package.links(main)
    templates: dict[str, dict[str, Element]] = {}
    parts = dict.fromkeys(links.target(entry) for entry in package.xml(main).iterfind("sldIdLst/sldId"))
    slides = [_SlideReader(package, part, templates).read() for part in parts]
    return read_slides(slides, package)


class _SlideReader:
    def __init__(self, package: Package, part: str, templates: dict[str, dict[str, Element]]) -> None:
        self._package = package
        self._root = package.xml(part)
        self._links = package.links(part)
        self._slide = Slide(hidden=self._root.get("show") in ("0", "false"))
        layout = self._links.of_kind("slideLayout")
        if layout not in templates:
            templates[layout] = _places(package, layout)
        self._places = templates[layout]

    def read(self) -> Slide:
        self._slide.shapes = list(self._shapes(child(self._root, "cSld/spTree")))
        notes = self._package.optional(self._links.of_kind("notesSlide")).iter("sp")
        bodies = (child(shape, "txBody") for shape in notes if _placeholder(shape).get("type") not in _FURNITURE)
        self._slide.notes = "\n".join(block.text for body in bodies for block in text_blocks(body))
        return self._slide

    def _shapes(self, parent: Element) -> Iterator[SlideShape]:
        for element in parent:
            if element.tag == "AlternateContent":
                yield from self._shapes(child(element, "Choice"))
                continue
            placeholder = _placeholder(element)
            kind = placeholder.get("type", "" if placeholder is MISSING else "body")
            if kind in _FURNITURE or child(element, "*/cNvPr").get("hidden") in ("1", "true"):
                continue
            if element.tag == "grpSp":
                blocks = in_reading_order(self._shapes(element))
            elif (graphic := element.find("graphic/graphicData")) is not None:
                blocks = table(child(graphic, "tbl")) or chart_or_diagram(self._package, self._links, graphic)
            else:
                blocks = list(text_blocks(child(element, "txBody"), bulleted=kind == "body"))
            if kind in _TITLES and not self._slide.title:
                self._slide.title = one_line(blocks)
                continue
            place = _place(element)
            if place is MISSING:
                place = self._places.get(placeholder.get("idx", ""), self._places.get(kind, MISSING))
            sides = (("off", "x"), ("off", "y"), ("ext", "cx"), ("ext", "cy"))
            yield SlideShape(blocks, *(float(child(place, tag).get(name, 0)) for tag, name in sides))


def _places(package: Package, layout: str) -> dict[str, Element]:
    """Where a placeholder stands unless its slide moves it, by its index and by its kind."""
    places = {}
    for part in (package.links(layout).of_kind("slideMaster"), layout):
        for shape in package.optional(part).iter("sp"):
            if (placeholder := _placeholder(shape)) is not MISSING and (place := _place(shape)) is not MISSING:
                places[placeholder.get("idx", "0") if part == layout else placeholder.get("type", "body")] = place
    return places


def _placeholder(shape: Element) -> Element:
    return child(shape, "*/nvPr/ph")


def _place(shape: Element) -> Element:
    return child(shape, "xfrm" if shape.tag == "graphicFrame" else "*/xfrm")
