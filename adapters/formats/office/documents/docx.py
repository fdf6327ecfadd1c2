"""DOCX, as Word shows it.

The XML is read directly. python-docx leaves out numbers, tracked insertions, content controls, equations and notes.
The converters that were tried (anydoc, office-oxide) each turn "50 µg" in the Symbol font into another amount.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from xml.etree.ElementTree import Element

from adapters.formats import parse
from adapters.formats.office.documents.numbering import Numbering
from adapters.formats.office.equations import office_math
from adapters.formats.office.headers import table_blocks
from adapters.formats.office.package import MISSING, Package, attribute, child, is_on, setting, whole
from adapters.formats.office.runs import (
    PLAIN,
    Run,
    RunStyle,
    add_section,
    hidden_blocks,
    is_bold,
    one_line,
    paragraph,
    spelled,
)
from adapters.formats.office.slides.drawings import chart_or_diagram
from adapters.formats.office.symbols import TICKED, UNTICKED, drawn
from adapters.formats.tables import Cell
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed, RawFile
from orchestrator.text.passages import Block

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_SHOWN = frozenset(("del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"))
_SHIFTS = {"superscript": 1, "subscript": -1}


def read_docx(package: Package, main: str) -> Parsed:
    reader = _DocxReader(package, main)
    blocks = list(reader.blocks(package.xml(main)))
    for name in ("footnotes", "endnotes"):
        add_section(blocks, name.capitalize(), reader.blocks(reader.part(name)))
    add_section(blocks, "Page header and footer", reader.margins())
    title, date = package.properties()
    return Parsed(blocks + reader.hidden, reader.title or title, date, reader.notes)


class _DocxReader:
    def __init__(self, package: Package, main: str) -> None:
        self.title = ""
        self.hidden: list[Block] = []
        self.notes: list[str] = []
        self._package = package
        self._links = package.links(main)
        # A style's id is in the author's language, but the built-in names are always English.
        self._styles = {attribute(style, "styleId"): style for style in self.part("styles").iter("style")}
        self._numbering = Numbering(self.part("numbering"), self._styles)
        self._inherited: dict[tuple[str, str], str | None] = {}
        self._floating: list[Block] = []
        """The text boxes and charts of the paragraph that is being read."""
        self._bold = True
        """Whether all that was read since it was last set is bold."""

    def part(self, kind: str) -> Element:
        return self._package.optional(self._links.of_kind(kind) or f"word/{kind}.xml")

    def margins(self) -> Iterator[Block]:
        """A document's number, version or owner often stands only there. Each line is given once."""
        parts = (part for kind in ("header", "footer") for part in self._links.all_of_kind(kind))
        texts = dict.fromkeys(block.text for part in parts for block in self.blocks(self._package.optional(part)))
        return (Block(text) for text in texts if not re.fullmatch(r"\W*(?:\w+ )?\d+(?: ?(?:\w+|/) ?\d+)?\W*", text))

    def blocks(self, parent: Element) -> Iterator[Block]:
        for element in parent:
            if element.tag == "p":
                outer, self._floating = self._floating, []
                block = self._paragraph(element)
                floating, self._floating = self._floating, outer
                yield from (block, *floating)
            elif element.tag == "tbl":
                yield from self._table(element)
            elif element.tag == "altChunk":
                yield from self._taken_in(self._links.target(element))
            elif element.tag not in _NOT_SHOWN:
                yield from self.blocks(element)

    def _taken_in(self, part: str) -> Sequence[Block]:
        """A page or a document that a program put inside this one, for Word to merge when it opens it."""
        data = self._package.read(part)
        if not data.startswith(b"PK"):  # an archive in an archive would escape the limits
            with suppress(Unreadable):
                return parse.read(RawFile(data, re.sub(r"\.mht$", ".eml", part))).blocks
        self.notes = ["a document inside it went unread; open it in Word and save it"]
        return ()

    def _of_style(self, style: str, path: str) -> str | None:
        """A template's own styles take what they do not set from the one that they are based on."""
        if (style, path) not in self._inherited:
            self._inherited[style, path] = None  # ends a circle of styles
            element = self._styles.get(style, MISSING)
            own, base = setting(element, path), setting(element, "basedOn")
            self._inherited[style, path] = self._of_style(base, path) if own is None and base else own
        return self._inherited[style, path]

    def _paragraph(self, element: Element) -> Block:
        style = setting(element, "pPr/pStyle") or ""

        def own(path: str) -> str | None:
            return setting(element, path) or self._of_style(style, path)

        runs = list(self._runs(element, style))
        self.hidden += hidden_blocks(runs)
        self._bold &= is_bold(runs)
        name = (setting(self._styles.get(style, MISSING), "name") or "").lower()
        if re.search(r"code|preformatted", name):
            return Block(spelled(runs).rstrip(), "code")
        gone = any(element.find(f"pPr/rPr/{mark}") is not None for mark in ("del", "moveFrom", "vanish"))
        if name.startswith("toc ") or (gone and not spelled(runs).strip()):
            return Block("")
        number = self._numbering.next(own("pPr/numPr/numId") or "", own("pPr/numPr/ilvl"), style)
        level = (whole(own("pPr/outlineLvl"), 9) + 1) % 10  # 9 is body text
        if re.fullmatch(r"title|heading [1-9]", name):
            level = whole(name[-1], 1)
        block = paragraph(runs, level=level, number=number, nested=whole(own("pPr/numPr/ilvl")) > 0)
        sentence = block.text.endswith((".", ";", ":")) and block.text.count(" ") > 5
        if level and number and (sentence or len(block.text) > 120):
            block = Block(block.text, "item")  # contracts set whole clauses in heading styles, for their numbers
        if name == "title":
            self.title = self.title or block.text
        return block

    def _runs(self, parent: Element, style: str, look: RunStyle = PLAIN, font: str = "") -> Iterator[Run]:
        for element in parent:
            tag = element.tag
            if tag == "r":
                typeface = attribute(child(element, "rPr/rFonts"), "ascii")
                yield from self._runs(element, style, self._look(element, style), typeface)
            elif tag == "t":
                yield drawn(element.text or "", font), look
            elif tag in _CHARACTERS:
                yield _CHARACTERS[tag], look
            elif tag == "sym":
                if re.fullmatch(r"[0-9A-Fa-f]{2,4}", code := attribute(element, "char")):
                    yield drawn(chr(int(code, 16)), attribute(element, "font")), look
            elif tag == "oMath":
                yield office_math(element) + " " * (parent.tag == "oMathPara"), look
            elif tag == "ffData":
                yield _form_field(element), look
            elif tag == "sdt" and element.find("sdtPr/checkbox") is not None:
                yield f"{TICKED if is_on(element, 'sdtPr/checkbox/checked') else UNTICKED} ", look
            elif tag == "txbxContent":
                inner = list(self.blocks(element))
                self._floating += [Block(one_line(inner), "hidden")] if look.hidden else inner
            elif tag == "graphicData" and (inner := chart_or_diagram(self._package, self._links, element)):
                self._floating += inner
            elif tag not in _NOT_SHOWN:
                yield from self._runs(element, style, look, font)

    def _look(self, run: Element, paragraph_style: str) -> RunStyle:
        properties = {each.tag: attribute(each, "val") for each in child(run, "rPr")}
        styles = [style for style in (properties.get("rStyle"), paragraph_style) if style]

        def value(name: str) -> str | None:
            found = properties.get(name)
            for style in styles:
                found = self._of_style(style, f"rPr/{name}") if found is None else found
            return found

        def on(name: str) -> bool:
            return value(name) not in (None, "0", "false", "off")

        hidden = on("vanish") or value("sz") in ("0", "1", "2")
        return RunStyle(on("b"), on("strike") or on("dstrike"), hidden, _SHIFTS.get(value("vertAlign") or "", 0))

    def _table(self, table: Element) -> list[Block]:
        lines = [list(_within(row, "tc")) for row in _within(table, "tr") if row.find("trPr/del") is None]
        if all(len(cells) == 1 for cells in lines):  # a frame around running text
            return [block for (cell,) in lines for block in self.blocks(cell)]
        rows: list[dict[int, Cell]] = []
        origins: dict[int, dict[int, Cell]] = {}
        """For each column, the row in which its last cell began."""
        for element in _within(table, "tr"):
            if element.find("trPr/del") is not None:
                continue
            row: dict[int, Cell] = {}
            rows.append(row)
            column = before = whole(setting(element, "trPr/gridBefore"))
            above, origins = origins, {}
            for cell in _within(element, "tc"):
                self._bold = True
                text = one_line(self.blocks(cell))
                span = max(1, whole(setting(cell, "tcPr/gridSpan")))
                if setting(cell, "tcPr/vMerge") in ("", "continue") and column in above and not text:
                    origin = origins[column] = above[column]
                    origin[column] = replace(origin[column], rows=origin[column].rows + 1)
                elif setting(cell, "tcPr/hMerge") in ("", "continue") and row and not text:
                    row[before] = replace(row[before], columns=row[before].columns + span)
                else:
                    row[column] = Cell(text, is_on(element, "trPr/tblHeader"), span, bold=self._bold)
                    origins[column], before = row, column
                column += span
        return table_blocks(rows)


def _within(parent: Element, tag: str) -> Iterator[Element]:
    """Content controls may wrap rows and cells."""
    for element in parent:
        if element.tag == tag:
            yield element
        elif element.tag in ("sdt", "sdtContent", "customXml", "ins"):
            yield from _within(element, tag)


def _form_field(field: Element) -> str:
    """A check box or a drop-down list of the old kind, whose state is in no text."""
    if (box := field.find("checkBox")) is not None:
        return f"{TICKED if is_on(box, 'default' if box.find('checked') is None else 'checked') else UNTICKED} "
    entries = field.findall("ddList/listEntry")
    chosen = whole(setting(field, "ddList/result") or setting(field, "ddList/default"))
    return attribute(entries[chosen], "val") if chosen < len(entries) else ""
