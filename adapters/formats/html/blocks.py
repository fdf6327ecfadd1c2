"""One walk over an HTML tree, giving its blocks in reading order."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from html import unescape
from typing import Literal

from adapters.formats.html.hiding import hidden_block, is_hidden
from adapters.formats.html.lists import Markers
from adapters.formats.html.panels import Panels, is_question
from adapters.formats.html.tree import Element, attribute, children, holds
from adapters.formats.tables import Cell, TableRows
from orchestrator.text.passages import Block

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure "
    "footer form header hgroup hr legend li main menu nav ol p pre section summary table tbody td tfoot th thead tr "
    "ul h1 h2 h3 h4 h5 h6".split()
)
_CONTAINERS = ("div", "article", "main", "section", "td")
_TEXTLESS = frozenset(
    "img input link meta source wbr svg select textarea canvas video audio iframe object rt rp".split()
)
_MARGINALIA = frozenset("headerlink linenos lineno mw-editsection".split())
_NOTICES = frozenset("note tip warning caution important admonition callout".split())
"""The heading of such a box does not head what follows the box."""
_NOTE_MARKS = {"sup": re.compile("reference|footnote"), "a": re.compile("footnote-ref")}
"""The classes of a footnote's mark in a wiki, DocBook, Sphinx and Pandoc."""
_PERMALINKS = frozenset(("¶", "#", "§", "🔗", "\u200b", "[source]", "[edit]"))
_STRIKERS = 'del, s, strike, [style*="line-through"]'
_OPEN, _SHUT = "\ufdd0", "\ufdd1"
"""Noncharacters, which stand around each struck piece until the pieces of a block are joined."""
_TELLING_TAG = re.compile(r'<(?!/|(?:code|em|i|tt|var|kbd|samp|span)>|a href="[^"<>]*">)')
_LINK = re.compile(r"(?s)<a [^>]*>(.*?)</a>")
_TAG = re.compile(r"<[^>]*>")


@dataclass(slots=True)
class HtmlBlock(Block):
    linked: int = 0
    """How many of its characters are in links."""
    marker: str = ""
    """An item's bullet or number. It is kept apart until the content is chosen, which goes by the words alone."""


class Walk:
    """`leave_out` is asked about each element, given its tag, its classes and its id."""

    def __init__(
        self, leave_out: Callable[[Element, str, str, str], bool], hidden_names: set[str], panels: Panels
    ) -> None:
        self.blocks: list[HtmlBlock] = []
        self.hidden: list[Block] = []
        self.containers: list[tuple[int, int]] = []
        """Where in `blocks` each element that holds several starts and ends."""
        self._leave_out = leave_out
        self._hidden_names = hidden_names
        self._hidden_classes = {name[1:] for name in hidden_names if name.startswith(".")}
        self._panels = panels
        self._markers: Markers | None = None
        self._anchor = ""
        """The last name that a link can reach, since the last block ended."""
        self._words: list[str] = []
        self._linked = 0
        self._stressed = 0
        """How many of `_words`, from the first, are in bold or italics that began with bold."""
        self._kind: Literal["text", "heading", "term", "code"] = "text"
        self._level = 0
        self._in_link = False
        self._in_table = False
        self._strikers: set[int] = set()
        self._struck = False

    def read(self, root: Element) -> None:
        self._strikers = {element.mem_id for element in root.css(_STRIKERS)}
        self._children(root)
        self._end_block()

    def _children(self, parent: Element) -> None:
        if (node := parent.first_child) is None:
            self._add("")  # an empty anchor has begun the block, which then takes no later name
        while node is not None:
            tag = node.tag
            if tag == "-text":
                self._add(node.text())
            elif tag == "br":
                self._words.append("\n")
            elif node.is_element_node and tag not in _TEXTLESS and self._is_content(node, tag):
                struck = self._struck
                self._struck = struck or node.mem_id in self._strikers
                if tag in _BLOCKS or (tag == "button" and self._kind == "text"):
                    self._block(node, tag)
                else:
                    self._inline(node, tag)
                self._struck = struck
            node = node.next

    def _add(self, text: str) -> None:
        if self._kind == "code":
            self._words.append(text)
        elif self._words or not text.isspace():
            if self._struck and (words := text.strip()):  # or an old price would read as the price
                text = text.replace(words, f"{_OPEN}{words}{_SHUT}")
            self._words.append(text.replace("\n", " "))
            if self._in_link:
                self._linked += len(text.strip())

    def _is_content(self, element: Element, tag: str) -> bool:
        names = element.attributes
        classes, name = names.get("class") or "", names.get("id") or ""
        hidden = ("style" in names or "hidden" in names) and is_hidden(element)
        if (name and f"#{name}" in self._hidden_names) or not self._hidden_classes.isdisjoint(classes.split()):
            hidden = True
        if (hidden and not self._panels.opens_on_click(element)) or tag in ("noscript", "template"):
            self.hidden += hidden_block(element.html if tag == "template" else element.text())
            return False
        if (name or (tag == "a" and "name" in names)) and (not self._words or self._kind != "text"):
            self._anchor = name or attribute(element, "name")
        if tag == "button" and self._kind != "code":
            return self._kind != "text" or is_question(element)
        # Inside code, a table or a sentence, a class such as "comment" or "author" says what a word is, not where.
        within = (
            self._kind != "text" or self._in_table or (tag not in _BLOCKS and self._words and self._words[-1].strip())
        )
        if within:
            return _MARGINALIA.isdisjoint(classes.split())
        return not self._leave_out(element, tag, classes, name)

    def _inline(self, element: Element, tag: str) -> None:
        if tag in _NOTE_MARKS and _NOTE_MARKS[tag].search(attribute(element, "class")):
            return  # it would stand in the middle of a quote
        if tag == "a" and not self._in_link and "href" in element.attributes:
            start = len(self._words)
            self._in_link = True
            self._children(element)
            self._in_link = False
            if len(self._words) == start + 1 and self._words[-1].strip() in _PERMALINKS and self._kind != "code":
                self._linked -= len(self._words.pop().strip())
        elif tag == "sup" and self._ends_in_digit() and element.text().lstrip("-−").isdigit():
            self._add(f"^{element.text()}")  # or 2 to the 31st would read as 231
        elif tag == "math":
            self._words.append(attribute(element, "alttext") or element.text().replace("\n", " "))
        elif tag in ("b", "strong") or (self._stressed and tag in ("i", "em")):
            leads = len(self._words) < 20 and not "".join(self._words[self._stressed :]).strip()
            self._children(element)
            if leads:
                self._stressed = len(self._words)
        else:
            self._children(element)

    def _ends_in_digit(self) -> bool:
        return bool(self._words) and self._words[-1].removesuffix(_SHUT)[-1:].isdigit()

    def _block(self, element: Element, tag: str) -> None:
        if self._kind == "code":
            self._children(element)
            if self._words and not self._words[-1].endswith("\n"):
                self._words.append("\n")
            return
        if self._words:
            self._end_block()
        outer, start = (self._kind, self._level), len(self.blocks)
        if tag in _HEADINGS and _NOTICES.isdisjoint(attribute(element.parent, "class").split()):
            self._kind, self._level = "heading", _HEADINGS[tag]
        elif tag == "pre":
            self._kind = "code"
        elif tag == "hr" and outer == ("text", 0):
            self.blocks.append(HtmlBlock("", "rule"))
        elif tag == "dt":
            self._kind, self._level = "term", self._level + 1
        elif tag == "dd":
            self._kind, self._level = "text", self._level + 1
        elif tag == "div" and self._anchor and outer == ("text", 0) and (tab := self._panels.tab_of(element)):
            self.blocks.append(HtmlBlock(tab, "label"))
        if tag == "table" and _holds_data(element):
            nested, self._in_table = self._in_table, True
            self._table(element)
            self._in_table = nested
        elif tag in ("ol", "ul"):
            around, self._markers = self._markers, Markers(element)
            self._children(element)
            self._markers = around
        elif tag not in ("p", "dt") or not self._at_once(element):
            self._children(element)
        if self._words:
            self._end_block(may_label=tag == "p")
        self._kind, self._level = outer
        if tag == "li":
            self._item(element, start)
        elif tag in ("div", "summary", "button", "details") and len(self.blocks) > start and outer == ("text", 0):
            self._fold(element, tag, start)
        if tag in _CONTAINERS and len(self.blocks) > start + 1:
            self.containers.append((start, len(self.blocks)))

    def _at_once(self, element: Element) -> bool:
        """Most paragraphs hold only links and type faces, and their nodes need not be touched one by one."""
        if self._in_link or _TELLING_TAG.search(html := element.html, 1):
            return False
        links = [unescape(_TAG.sub("", link)).strip() for link in _LINK.findall(html)]
        if not _PERMALINKS.isdisjoint(links):
            return False
        self._add(element.text())
        self._linked += sum(map(len, links))
        return True

    def _item(self, element: Element, start: int) -> None:
        marker = self._markers.next(element) if self._markers else ""
        blocks = self.blocks[start:]
        if any(block.kind in ("heading", "term") for block in blocks):  # sections, laid out as a list
            blocks[0].marker = marker if marker[:1].isalnum() else ""
            return
        for number, block in enumerate(blocks):
            if block.kind == "item":
                block.marker = f"  {block.marker}"[-20:] if number else f"{marker}{block.marker}"[-20:]
            elif block.kind in ("text", "label", "rule"):
                block.kind, block.marker = "item", block.text and ("  " if number else marker)

    def _fold(self, element: Element, tag: str, start: int) -> None:
        """What is clicked to open a panel heads that panel, and nothing after it."""
        first = self.blocks[start]
        if tag in ("summary", "button") and first.kind == "text" and len(first.text) < 200:
            first.kind = "label"
        elif first.kind == "label" and (tag == "details" or (tag == "div" and self._panels.tab_of(element))):
            self.blocks.append(HtmlBlock("", "rule"))

    def _end_block(self, *, may_label: bool = False) -> None:
        text = "".join(self._words)
        if self._strikers:
            text = re.sub(f"[{_OPEN}{_SHUT}]", "~~", re.sub(rf"{_SHUT}([^\S\n]*){_OPEN}", r"\1", text))
        if self._kind == "code":
            text = "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")
        elif "\n" in text:
            text = "\n".join(" ".join(words) for line in text.split("\n") if (words := line.split()))
        else:
            text = " ".join(text.split())
        if text:
            block = HtmlBlock(text, self._kind, self._level, linked=self._linked)
            if may_label and self._stressed and self._is_label(block):
                block.kind = "label"
            if self._anchor:
                block.anchor, self._anchor = self._anchor if re.fullmatch(r"\S{1,120}", self._anchor) else "", ""
            self.blocks.append(block)
        self._words, self._linked, self._stressed = [], 0, 0

    def _is_label(self, block: HtmlBlock) -> bool:
        plain = "".join(self._words[self._stressed :]).strip()
        alone = block.kind == "text" and not block.level and not block.linked
        return alone and not plain and len(block.text) < 200 and not block.text.endswith((":", ".", "!", ","))

    def _table(self, table: Element) -> None:
        rows, first = TableRows(), True
        captioned = self.blocks and self.blocks[-1].kind == "label" and self.blocks[-1].text.startswith("Tab")
        for part in children(table):
            if not self._is_content(part, part.tag):
                continue
            if part.tag == "caption":
                self._block(part, "caption")
                continue
            for row in children(part):
                if row.tag == "tr" and self._is_content(row, "tr"):
                    self._row(row, rows, heads=part.tag == "thead" or (first and _is_bold(row)))
                    first = False
        if rest := rows.rest():
            self.blocks.append(HtmlBlock(rest, "row", self._level))
        if captioned:  # "Table 3" does not name the text after the table
            self.blocks.append(HtmlBlock("", "rule"))

    def _row(self, row: Element, rows: TableRows, *, heads: bool) -> None:
        cells, linked = [], 0
        for element in children(row):
            start, containers = len(self.blocks), len(self.containers)
            if self._is_content(element, element.tag):
                struck = self._struck
                self._struck = struck or not self._strikers.isdisjoint((row.mem_id, element.mem_id))
                self._block(element, "td")
                self._struck = struck
            del self.containers[containers:]
            inner, self.blocks[start:] = self.blocks[start:], []
            text = " ".join(_in_cell(block) for block in inner if block.text)
            linked += sum(block.linked for block in inner)
            cells.append(Cell(text, heads or element.tag == "th", _span(element, "colspan"), _span(element, "rowspan")))
        if line := rows.line(cells):
            # Under column headers even a row of links says something.
            self.blocks.append(HtmlBlock(line, "row", self._level, linked=0 if rows.headed else linked))


def _in_cell(block: HtmlBlock) -> str:
    return block.text if block.kind == "code" else block.marker.lstrip() + block.text.replace("\n", " ")


def _holds_data(table: Element) -> bool:
    """Older pages use tables for layout; those have sections or other tables in their cells."""
    if attribute(table, "role") == "presentation":
        return False
    if holds(table, "th") and not holds(table, "h1, h2"):
        return not any(holds(inner, "th ~ th") for inner in table.css("table")[1:4])
    return holds(table, "td + td") and not holds(table, "table, h1, h2, h3, h4, pre, p ~ p ~ p, li li")


def _is_bold(row: Element) -> bool:
    """A header row made without <th>."""
    bold = "".join(element.text() for element in row.css("b, strong"))
    return bool(bold) and "".join(bold.split()) == "".join(row.text().split())


def _span(cell: Element, name: str) -> int:
    value = attribute(cell, name)
    return max(1, int(value)) if value.isdecimal() and len(value) < 5 else 1
