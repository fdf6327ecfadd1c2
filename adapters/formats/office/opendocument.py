"""The paragraphs, lists and tables that ODT, ODS and ODP share.

The XML is read directly: odfpy and odfdo give the same tree, without the numbers or the look of the text.
"""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from adapters.formats.limits import MAX_CELLS, MAX_COLUMNS, TOO_MANY_CELLS
from adapters.formats.office.equations import math_ml
from adapters.formats.office.headers import table_blocks
from adapters.formats.office.numerals import numeral
from adapters.formats.office.package import MISSING, Package, attribute, beside, child, encrypted, whole
from adapters.formats.office.runs import PLAIN, Run, RunStyle, hidden_blocks, is_bold, one_line, paragraph, spelled
from adapters.formats.office.symbols import TICKED, UNTICKED, bullet, drawn
from adapters.formats.tables import Cell
from orchestrator.errors import Unreadable
from orchestrator.text.passages import Block

_NOT_SHOWN = frozenset(
    "annotation tracked-changes table-of-content forms note-citation ruby-text number desc binary-data notes".split()
)
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_FORMS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "": "none"}
_ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")


class OpenDocument:
    def __init__(self, package: Package) -> None:
        if package.optional("META-INF/manifest.xml").find(".//encryption-data") is not None:
            raise encrypted(package.kind)
        content = package.xml("content.xml")
        self.body = child(content, "body/*")
        self.title = ""
        self.hidden: list[Block] = []
        self.footnotes: list[Block] = []
        self.package = package
        sheets = (package.optional("styles.xml"), child(content, "automatic-styles"))
        self._styles = {attribute(style, "name"): style for sheet in sheets for style in sheet.iter("style")}
        self._lists = {attribute(style, "name"): style for sheet in sheets for style in sheet.iter("list-style")}
        self._outline = child(sheets[0], ".//outline-style")
        self._boxes = {attribute(box, "id"): box for box in self.body.iter("checkbox")}
        self._counts: dict[str, dict[int, int]] = {}
        """Of the headings, and of each list by its id and by its style."""
        self._properties: dict[str, dict[str, str]] = {}
        self._floating: list[Block] = []
        self._bold = True
        self._cells = 0

    def properties(self, style: str) -> dict[str, str]:
        """With those that it inherits. `names` holds its own name and its ancestors'."""
        if style not in self._properties:
            self._properties[style] = {}  # ends a circle of styles
            element = self._styles.get(style, MISSING)
            parent = self.properties(name) if (name := attribute(element, "parent-style-name")) else {}
            own = {key.rpartition("}")[2]: value for group in element for key, value in group.items()}
            self._properties[style] = parent | own | {"names": f"{parent.get('names', '')} {style} "}
        return self._properties[style]

    def blocks(self, parent: Element) -> Iterator[Block]:
        for element in parent:
            yield from self.block(element)

    def block(self, element: Element, number: str | None = None, nested: bool = False) -> Iterator[Block]:
        if element.tag in ("p", "h"):
            outer, self._floating = self._floating, []
            block = self._paragraph(element, number, nested)
            floating, self._floating = self._floating, outer
            yield from (block, *floating)
        elif element.tag == "list":
            style = attribute(element, "style-name")
            earlier = attribute(element, "continue-list") or style * (
                attribute(element, "continue-numbering") == "true"
            )
            counts = self._counts.get(f"list {earlier}", {}) if earlier else {}
            self._counts[f"list {style}"] = self._counts[f"list {attribute(element, 'id')}"] = counts
            yield from self._list(element, self._lists.get(style, MISSING), counts, 1)
        elif element.tag == "table":
            yield from self._table(element)
        elif element.tag == "object":
            yield from self._object(element)
        elif element.tag == "section" and attribute(element, "display") == "none":
            self.hidden.append(Block(one_line(self.blocks(element)), "hidden"))
        elif element.tag not in _NOT_SHOWN:
            yield from self.blocks(element)

    def _list(self, element: Element, style: Element, counts: dict[int, int], depth: int) -> Iterator[Block]:
        for item in element:
            numbered = item.tag == "list-item" and len(item) and item[0].tag != "list"
            number = _count(style, counts, depth, attribute(item, "start-value")) if numbered else None
            for part in item:
                if part.tag == "list":
                    yield from self._list(part, style, counts, depth + 1)
                else:
                    yield from self.block(part, number, depth > 1)
                number = None

    def _paragraph(self, element: Element, number: str | None, nested: bool) -> Block:
        runs = list(self._runs(element, PLAIN, ""))
        self.hidden += hidden_blocks(runs)
        self._bold &= is_bold(runs)
        names = self.properties(attribute(element, "style-name")).get("names", "")
        if "Preformatted" in names:
            return Block(spelled(runs).rstrip(), "code")
        level = whole(attribute(element, "outline-level"), 1) if element.tag == "h" else 0
        if level and number is None and attribute(element, "is-list-header") != "true":
            number = _count(self._outline, self._counts.setdefault("headings", {}), level, "")
        block = paragraph(runs, level=level or int(" Title " in names), number=number, nested=nested)
        if " Title " in names:
            self.title = self.title or block.text
        return block

    def _runs(self, element: Element, look: RunStyle, font: str) -> Iterator[Run]:
        if style := attribute(element, "style-name"):
            properties = self.properties(style)
            look, font = _restyled(look, properties), properties.get("font-name", font).rstrip("1")
        yield drawn((element.text or "").replace("\n", " "), font), look
        for part in element:
            if part.tag in _CHARACTERS:
                yield _CHARACTERS[part.tag] * min(whole(attribute(part, "c"), 1), 80), look
            elif part.tag == "note":
                self.footnotes += list(self.blocks(part))
            elif part.tag == "control" and (box := self._boxes.get(attribute(part, "control"))) is not None:
                ticked = attribute(box, "current-state") == "checked"
                yield f"{TICKED if ticked else UNTICKED} {attribute(box, 'label')} ", look
            elif part.tag == "fieldmark" and attribute(part, "type").endswith("FORMCHECKBOX"):
                state = {attribute(each, "name"): attribute(each, "value") for each in part}
                yield f"{TICKED if state.get('Checkbox_Checked') == 'true' else UNTICKED} ", look
            elif part.tag in ("frame", "custom-shape", "g"):
                inner = list(self.blocks(part))
                if part.find("object") is not None and len(inner) == 1:
                    yield inner[0].text, look
                else:
                    self._floating += inner
            elif part.tag not in _NOT_SHOWN:
                yield from self._runs(part, look, font)
            yield drawn((part.tail or "").replace("\n", " "), font), look

    def _object(self, element: Element) -> Iterator[Block]:
        """An equation, or a chart with its data."""
        inner = self.package.optional(beside("", f"{attribute(element, 'href')}/content.xml"))
        if inner.tag == "math":
            yield Block(math_ml(inner))
        elif (chart := inner.find("body/chart/chart")) is not None:
            yield from self.blocks(chart)

    def _table(self, table: Element) -> list[Block]:
        rows = []
        for element, group in table_rows(table):
            row = {}
            for column, repeats, cell in filled_cells(element):
                self._bold = True
                text = one_line(self.blocks(cell))
                for step in range(min(repeats, MAX_COLUMNS)):
                    row[column + step] = Cell(text, group == "table-header-rows", *spans(cell), bold=self._bold)
            repeats = min(whole(attribute(element, "number-rows-repeated"), 1), 100)
            self._cells += repeats * max(1, len(row))
            if self._cells > MAX_CELLS:
                raise Unreadable(TOO_MANY_CELLS)
            rows += [row] * repeats
        return table_blocks(rows)


def table_rows(parent: Element) -> Iterator[tuple[Element, str]]:
    """Each row, with the tag of what it stands in."""
    for element in parent:
        if element.tag == "table-row":
            yield element, parent.tag
        elif element.tag in _ROW_GROUPS:
            yield from table_rows(element)


def filled_cells(row: Element) -> Iterator[tuple[int, int, Element]]:
    """Each with its column, from 1, and the number of times that it stands there."""
    column = 1
    for cell in row:
        repeats = whole(attribute(cell, "number-columns-repeated"), 1)
        if cell.tag == "table-cell" and (len(cell) or attribute(cell, "value-type") or attribute(cell, "formula")):
            yield column, repeats, cell
        column += repeats


def spans(cell: Element) -> tuple[int, int]:
    columns, rows = (max(1, whole(attribute(cell, f"number-{axis}-spanned"))) for axis in ("columns", "rows"))
    return columns, rows


def _restyled(look: RunStyle, properties: dict[str, str]) -> RunStyle:
    position = properties.get("text-position", "").partition(" ")[0]
    lowered = position == "sub" or position.startswith("-")
    return RunStyle(
        properties.get("font-weight", "bold" * look.bold) in ("bold", "700"),
        properties.get("text-line-through-style", "solid" if look.struck else "none") != "none",
        look.hidden or properties.get("display") == "none",
        (-1 if lowered else int(position != "0%")) if position else look.shift,
    )


def _count(style: Element, counts: dict[int, int], depth: int, restart: str) -> str:
    """The next number at this depth of a list, or nothing for a bullet."""
    levels = {whole(attribute(level, "level")): level for level in style[:10]}
    level = levels.get(depth, MISSING)
    for above in range(1, min(depth, 10)):
        counts.setdefault(above, whole(attribute(levels.get(above, MISSING), "start-value"), 1))
    counts[depth] = whole(restart, counts[depth] + 1 if depth in counts else whole(attribute(level, "start-value"), 1))
    for deeper in [each for each in counts if each > depth]:
        del counts[deeper]
    if not attribute(level, "num-format"):
        return bullet(attribute(level, "bullet-char"), attribute(child(level, "text-properties"), "font-name"))
    numbers = (
        numeral(counts[each], _FORMS.get(attribute(levels.get(each, MISSING), "num-format"), "decimal"))
        for each in range(max(1, depth - whole(attribute(level, "display-levels"), 1) + 1), min(depth, 10) + 1)
        if each in counts
    )
    return f"{attribute(level, 'num-prefix')}{'.'.join(filter(None, numbers))}{attribute(level, 'num-suffix')}"[
        :100
    ].strip()
