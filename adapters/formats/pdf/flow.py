"""Pages to blocks: what belongs together across columns and pages is joined, and each block is given its place."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from adapters.formats.pdf.columns import reading_order
from adapters.formats.pdf.headings import CAPTION, MINOR, Bookmarks, part_documents, rank_headings
from adapters.formats.pdf.hyphens import Spelling, wrapped
from adapters.formats.pdf.lines import lines_of
from adapters.formats.pdf.margins import strip_margins
from adapters.formats.pdf.page import Line, PaperSheet, Table, usual_size
from adapters.formats.pdf.paragraphs import ENDED, Paragraph, read_column
from adapters.formats.pdf.rows import carry_headers, table_text
from adapters.formats.pdf.ruled import box_tables
from adapters.formats.pdf.values import is_value
from orchestrator.text.passages import MAX_HEADING, Block

Item = Paragraph | Table
_SENTENCE = re.compile(r"""(?s).*?(?:[.!?]["'”’)]*(?= [^a-z\d]|$)|[。！？]|$)""")
_FIGURE = re.compile(r"(?i)(?:fig(?:ure|ura|\.)|abb(?:ildung|\.)) ?\d+[.:]")
_CONTINUED = re.compile(r"(?i)\b(?:continu(?:ed|ación|a)|cont'?d|cont|fortsetzung|suite)\W*$")
_OPENS_A_CAPTION = re.compile(r"[(\[]|[^\W_a-z]")
_TITLE = re.compile(r"(?=.*[^\W\d]{2}).{2,200}")
_MAX_CAPTION_LINES = 4
_CAPTION_RANK = 10
"""That of a label, which a rule ends."""


class Pages:
    """Takes a document's pages one by one, since their words would not all fit in memory."""

    def __init__(self) -> None:
        self._sheets: list[PaperSheet] = []
        self._lines: list[list[Line]] = []
        self.title = ""
        """After `blocks`, the largest words near the start."""

    def add(self, sheet: PaperSheet) -> None:
        self._lines.append(lines_of(sheet.words, sheet.upright))
        self._sheets.append(replace(sheet, words=[]))

    def blocks(self, bookmarks: Bookmarks) -> list[Block]:
        strip_margins(self._sheets, self._lines)
        spans = [span for lines in self._lines for line in lines for span in line]
        typewritten = sum(len(span.text) * (1 if span.mono else -4) for span in spans) > 0
        columns: list[tuple[int, list[Item]]] = []
        for number, (sheet, lines) in enumerate(zip(self._sheets, self._lines, strict=True)):
            for column in reading_order(box_tables(_without_contents(lines, len(self._sheets)), sheet), sheet.level):
                columns.append((number, list(read_column(column, sheet.level, typewritten=typewritten))))
        for (_, before), (_, after) in pairwise(columns):
            _join(before, after)
        for _, items in columns:
            _join_parts(items)
        pages: list[list[Item]] = [[] for _ in self._sheets]
        for number, items in columns:
            pages[number] += (item for item in items if isinstance(item, Table) or item.text)
        spelling = Spelling(text for items in pages for item in items for text in _texts(item))
        for item in (item for items in pages for item in items):
            _mend(item, spelling)
        opening = next((items for items in pages if items), [])[:15]
        texts = [item for item in opening if isinstance(item, Paragraph) and _TITLE.fullmatch(item.text)]
        self.title = max(texts, key=lambda item: item.size * (1.1 if item.bold else 1)).text if texts else ""
        prose = [span for span in spans if len(span.text) > 40 and not span.mono]
        rank_headings(pages, bookmarks, usual_size(prose or spans))
        part_documents(pages, [sheet.label for sheet in self._sheets])
        return [
            replace(block, place=_place(number, sheet))
            for number, (sheet, items) in enumerate(zip(self._sheets, pages, strict=True), 1)
            for block in _blocks(items, sheet.asides)
        ]


def _place(number: int, sheet: PaperSheet) -> str:
    remarks = [f"printed {sheet.label}"] * (sheet.label not in ("", str(number))) + ["OCR"] * sheet.ocr
    return f"page {number} ({', '.join(remarks)})" if remarks else f"page {number}"


def _without_contents(lines: list[Line], pages: int) -> list[Line]:
    """Titles that lead to rising page numbers would be found in place of their sections."""
    entries = [line for line in lines if len(line) > 1 and line[-1].led and line[-1].text.isdecimal()]
    numbers = [int(line[-1].text[:9]) for line in entries]
    if len(numbers) < 3 or numbers != sorted(numbers) or numbers[-1] > pages:
        return lines
    dropped = set(map(id, entries))
    return [line for line in lines if id(line) not in dropped]


def _join(before: list[Item], after: list[Item]) -> None:
    """Ends a sentence where it began, and gives a table that goes on its headers."""
    tables = [item for item in before[-3:] if isinstance(item, Table)]
    opening = next((item for item in after if isinstance(item, Table) or not _CONTINUED.search(item.text)), None)
    if tables and isinstance(opening, Table):
        carry_headers(tables[-1], opening)
    rest = next((item for item in after if isinstance(item, Paragraph) and not _is_caption(item)), None)
    if not rest or rest.kind != "text":
        return
    # Notes at the foot of the page are smaller, and floats have captions.
    texts = [item for item in before if isinstance(item, Paragraph) and item.text and not _is_caption(item)]
    begun = next((item for item in reversed(texts) if item.size > 0.93 * rest.size), None)
    if not begun or begun.kind == "code" or begun.size > 1.1 * rest.size or ENDED.search(begun.text):
        return
    sure = rest.text[0].islower() and len(begun.text) > 25
    likely = begun.full and not (begun.bold or rest.bold) and rest is after[0] and not tables
    if (sure or (likely and (rest.lines > 1 or ENDED.search(rest.text)))) and (end := _SENTENCE.match(rest.text)):
        begun.text, rest.text = wrapped((begun.text, end[0])), rest.text[end.end() :].lstrip()


def _join_parts(items: list[Item]) -> None:
    """A gap or a line of text in the middle of a table of figures does not end it."""
    tables = [(at, item) for at, item in enumerate(items) if isinstance(item, Table)]
    for (start, one), (end, other) in pairwise(tables):
        between = [item for item in items[start + 1 : end] if isinstance(item, Paragraph)]
        brief = len(between) < 4 and all(item.lines < 3 and not _is_caption(item) for item in between)
        first = next((row for row in other.rows if len(row) > 1), {})
        if brief and len(other.columns) > 2 and any(is_value(cell.text) for cell in first.values()):
            carry_headers(one, other)


def _is_caption(item: Paragraph) -> bool:
    return bool(CAPTION.match(item.text) or _FIGURE.match(item.text))


def _texts(item: Item) -> list[str]:
    if isinstance(item, Table):
        return [cell.text for row in item.rows for cell in row.values()]
    return [] if item.kind == "code" else [item.text]


def _mend(item: Item, spelling: Spelling) -> None:
    if isinstance(item, Table):
        for row in item.rows:
            row.update({at: replace(c, text=spelling.mended(c.text)) for at, c in row.items() if "\n" in c.text})
    elif item.kind != "code":
        item.text = spelling.mended(item.text)


def _blocks(items: Sequence[Item], asides: Sequence[str]) -> Iterator[Block]:
    level = 0
    for at, item in enumerate(items):
        if isinstance(item, Table):
            remark, rows = table_text(item)
            caption = " ".join(filter(None, (_caption(items, at), remark)))
            if caption:
                yield Block(caption[: 2 * MAX_HEADING], "heading", _CAPTION_RANK)
            yield from [Block(remark)] if len(caption) > MAX_HEADING and remark else []
            yield from (Block(row, "row") for row in rows)
            yield from [Block("", "rule")] if caption else []
            level = 0
        elif item.level:
            # Of headings in a row, each lies under the one before it.
            level = min(level + 1, _CAPTION_RANK - 1) if min(level, item.level) >= MINOR else item.level
            yield Block(item.text.rstrip(":"), "heading", level)
            if _may_be_a_statement(item, items[at + 1 : at + 2]):
                yield Block(item.text)
        else:
            level = 0
            yield Block(item.text, item.kind)
    for aside in asides:
        yield from (Block("", "rule"), Block(aside), Block("", "rule"))


def _may_be_a_statement(heading: Paragraph, following: Sequence[Item]) -> bool:
    """Then it stays in the text too, where it can be quoted: it is only bold, or nothing stands under it."""
    match following:
        case [Table()]:
            return False
        case [Paragraph(level=0)]:
            return heading.level == MINOR
        case [Paragraph(level=level)]:
            return level <= heading.level and level != MINOR
    return True


def _caption(items: Sequence[Item], at: int) -> str:
    """A numbered caption on either side of the table, or the short lines that lead to it."""
    above: list[Paragraph] = []
    for item in reversed(items[max(0, at - _MAX_CAPTION_LINES) : at]):
        if isinstance(item, Table) or item.level:
            break
        if CAPTION.match(item.text):
            return " ".join(each.text for each in (item, *above))
        if len(item.text) > MAX_HEADING or item.kind != "text" or item.text.endswith(tuple(".,。।!?")):
            break
        if not _OPENS_A_CAPTION.match(item.text):
            break
        above.insert(0, item)
    for item in items[at + 1 : at + 2]:
        if isinstance(item, Paragraph) and CAPTION.match(item.text):
            return item.text
    if not above and at and isinstance(lead := items[at - 1], Paragraph) and lead.text.endswith(":") and not lead.level:
        return lead.text.rpartition(". ")[2].rstrip(":")
    while above[1:] and sum(len(item.text) + 1 for item in above) > MAX_HEADING:
        del above[0]  # the units come last
    return " ".join(item.text for item in above).rstrip(":")
