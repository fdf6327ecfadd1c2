"""DOCX to blocks. The XML is read directly: python-docx leaves out tracked insertions, content controls and notes."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from adapters.formats.limits import MAX_UNPACKED_BYTES, MAX_XML_TAGS
from adapters.formats.tables import Cell, TableRows
from orchestrator.errors import Unreadable
from orchestrator.ports.format import Parsed, RawFile
from orchestrator.text.passages import Block

_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_SHOWN = ("del", "moveFrom", "Fallback", "pPr")


def read(file: RawFile) -> Parsed:
    if file.data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable("it is encrypted, or in an old Office format; save it as DOCX or PDF with no password")
    title, blocks = read_docx(file.data)
    return Parsed(blocks, title)


def read_docx(data: bytes) -> tuple[str, list[Block]]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            main = next((name for name in archive.namelist() if re.fullmatch(r"word/document\d*\.xml", name)), None)
            if not main:
                raise Unreadable("it is an archive, but not a DOCX")
            reader = _DocxReader(_part(archive, "word/styles.xml"))
            blocks = list(reader.blocks(_part(archive, main)))
            for name in ("footnotes", "endnotes"):
                blocks += [Block(name.capitalize(), "heading", 1), *reader.blocks(_part(archive, f"word/{name}.xml"))]
            title = _part(archive, "docProps/core.xml").findtext("title") or ""
    # zipfile has no one error for a damaged archive: its flags, methods and offsets each fail in their own way.
    except (zipfile.BadZipFile, zlib.error, ParseError, EOFError, NotImplementedError, ValueError, OSError) as error:
        raise Unreadable("the DOCX is damaged or cut short") from error
    return reader.title or title.strip(), blocks + reader.hidden


def _part(archive: zipfile.ZipFile, name: str) -> Element:
    """Its XML without namespaces, which differ between the strict and the usual form of the format."""
    if name not in archive.namelist():
        return Element("missing")
    member = archive.getinfo(name)
    if member.flag_bits & 1:
        raise Unreadable("the DOCX is encrypted")
    if member.file_size > MAX_UNPACKED_BYTES:
        raise Unreadable(f"the DOCX unpacks to more than {MAX_UNPACKED_BYTES // 1_000_000} MB")
    with archive.open(member) as packed:
        xml = packed.read(member.file_size)  # with a size, so that an archive that lies about it is not unpacked whole
    if xml.count(b"<") > MAX_XML_TAGS:
        raise Unreadable(f"the DOCX has more than {MAX_XML_TAGS:,} XML tags")
    if b"<!DOCTYPE" in xml:
        raise Unreadable("the DOCX declares XML entities, which no word processor does")
    root = fromstring(xml)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")


def _value(element: Element, path: str) -> str | None:
    """None when the property is absent, and "" when it is there with no value."""
    found = element.find(path)
    return None if found is None else _attribute(found, "val")


def _is_on(element: Element, path: str) -> bool:
    return _value(element, path) not in (None, "0", "false", "off")


class _DocxReader:
    def __init__(self, styles: Element) -> None:
        self.title = ""
        self.hidden: list[Block] = []
        # A style's id is in the author's language, but the built-in names are always English.
        self._styles = {_attribute(style, "styleId"): style for style in styles.iter("style")}

    def blocks(self, parent: Element) -> Iterator[Block]:
        for child in parent:
            if child.tag == "p":
                yield self._paragraph(child)
            elif child.tag == "tbl":
                yield from self._table(child)
            elif child.tag not in _NOT_SHOWN:
                yield from self.blocks(child)

    def _paragraph(self, paragraph: Element) -> Block:
        shown: list[str] = []
        hidden: list[str] = []
        _collect(paragraph, shown, hidden)
        if hidden:
            self.hidden.append(Block(" ".join("".join(hidden).split()), "hidden"))
        style = self._styles.get(_value(paragraph, "pPr/pStyle") or "", Element("missing"))
        name = (_value(style, "name") or "").lower()
        if re.search(r"code|preformatted", name):
            return Block("".join(shown).rstrip(), "code")
        lines = "".join(shown).replace("~~~~", "").split("\n")  # Word cuts one struck phrase into several runs
        text = "\n".join(" ".join(words) for line in lines if (words := line.split()))
        outline = _value(paragraph, "pPr/outlineLvl") or self._outline(style)
        if name == "title":
            self.title = self.title or text
            return Block(text, "heading", 1)
        if re.fullmatch(r"heading [1-9]", name):
            return Block(text, "heading", int(name[-1]))
        if re.fullmatch(r"[0-8]", outline):
            return Block(text, "heading", int(outline) + 1)
        if name.startswith("toc "):
            return Block("")
        bold = len(text) < 120 and all(_is_on(run, "rPr/b") for run in paragraph.iter("r"))
        return Block(text, "label" if bold and not text.endswith((":", ".", "!", ",")) else "text")

    def _outline(self, style: Element) -> str:
        """A template's own heading styles take their level from the one that they are based on."""
        for _ in range(5):
            if (level := _value(style, "pPr/outlineLvl")) or (base := _value(style, "basedOn")) not in self._styles:
                return level or ""
            style = self._styles[base]
        return ""

    def _table(self, table: Element) -> Iterator[Block]:
        rows = TableRows()
        above: list[str] = []
        for number, row in enumerate(table.findall("tr") or table.findall(".//tr")):
            elements = row.findall("tc") or row.findall(".//tc")
            # Few authors mark the header row. With two columns the first row is as often a label and its value.
            bold = all(_is_on(run, "rPr/b") for run in row.iter("r"))
            header = _is_on(row, "trPr/tblHeader") or (not number and (bold or len(elements) > 2))
            cells = []
            for column, element in enumerate(elements):
                text = " ".join(" ".join(block.text for block in self.blocks(element)).split())
                if _value(element, "tcPr/vMerge") in ("", "continue") and len(above) == len(elements):
                    text = above[column][:80]
                span = _value(element, "tcPr/gridSpan") or ""
                cells.append(Cell(text, header, int(span) if re.fullmatch(r"[1-9][0-9]?", span) else 1))
            above = [cell.text for cell in cells]
            yield Block(rows.line(cells), "row")
        yield Block(rows.rest(), "row")


def _collect(parent: Element, shown: list[str], hidden: list[str]) -> None:
    for child in parent:
        if child.tag == "t":
            shown.append(child.text or "")
        elif child.tag in _CHARACTERS:
            shown.append(_CHARACTERS[child.tag])
        elif child.tag not in _NOT_SHOWN:
            unseen = child.tag == "r" and (_is_on(child, "rPr/vanish") or _value(child, "rPr/sz") in ("0", "1", "2"))
            if child.tag == "r" and not unseen:
                _collect(child, run := list[str](), hidden)
                shown += filter(None, [_marked(child, "".join(run), shown[-1] if shown else "")])
            else:
                _collect(child, hidden if unseen else shown, hidden)
            if child.tag == "p":  # in a text box
                shown.append("\n")


def _marked(run: Element, text: str, before: str) -> str:
    """Formatting that changes what is said: 10 to the 6th is not 106, and a price struck out is not the price."""
    if text.strip() and (_is_on(run, "rPr/strike") or _is_on(run, "rPr/dstrike")):
        return f"~~{text}~~"
    raised = before[-1:].isdigit() and not before.startswith("^") and _value(run, "rPr/vertAlign") == "superscript"
    return f"^{text}" if raised and text.lstrip("-−").isdigit() else text
