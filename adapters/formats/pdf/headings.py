"""Which paragraphs are headings, and of what rank: by the bookmarks where there are some, and else by their look."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from adapters.formats.pdf.page import Table
from adapters.formats.pdf.paragraphs import Paragraph

Bookmarks = Mapping[int, Sequence[tuple[str, int]]]
"""For the index of a page, the titles that lead to it, each with its depth from 0."""
MINOR = 7
"""The rank of a line in bold. Those of headings in a row, and of a table's caption, come after it."""

_NUMBERED = re.compile(r"(?:[A-Z]\.)?\d{1,2}(?:\.\d{1,2})*(?=\.? )")
_NAMED = re.compile(r"(?:\w+ )?\d[\w.]*\. [A-Z]")
"""Such as "Section 4. Fees"."""
_STATEMENT = re.compile(r"[,;。，]$|=|: .*\d|[$€£] ?\d|\d ?[€%]|^\W*\d[\d\W]*$")
CAPTION = re.compile(
    r"(?i)(?:tab(?:le|elle|leau|la|ella|el|\.)|таблица|表) ?[A-Z]?[\dIVX][\d.IVX-]*\b(?!,| (?-i:[a-z]))"
)


def rank_headings(pages: Sequence[Sequence[Paragraph | Table]], bookmarks: Bookmarks, body: float) -> None:
    """`body` is the size of ordinary text."""
    found: list[Paragraph] = []
    used: dict[float, set[int]] = defaultdict(set)
    marked: dict[float, int] = {}
    for number, items in enumerate(pages):
        titles = {_letters(title): depth for title, depth in bookmarks.get(number, ())}
        for item in items:
            if not isinstance(item, Paragraph) or item.kind == "code" or item.lines > 3 or len(item.text) > 200:
                continue
            if titles and (depth := titles.pop(_letters(item.text) or "?", None)) is not None:
                item.level = min(depth + 1, MINOR - 1)
                marked[item.size] = max(item.level, marked.get(item.size, 0))
            elif _stands_out(item, body):
                found.append(item)
                used[item.size].add(number)
    # The sizes of a cover would otherwise head the whole document.
    recurring = {size for size, where in used.items() if len(where) > 1 + len(pages) // 40 or len(pages) < 4}
    sizes = sorted((size for size in recurring if size > 1.1 * body), reverse=True)
    for item in found:
        numbered = _NUMBERED.match(item.text)
        if item.size in marked and item.size > 1.1 * body:
            item.level = marked[item.size]
        elif item.size in sizes:
            item.level = min(max(marked.values(), default=0) + sizes.index(item.size) + 1, MINOR - 3)
        elif numbered and not marked:
            item.level = min(MINOR - 2 + numbered[0].count("."), MINOR - 1)
        else:
            item.level = MINOR


def part_documents(pages: Sequence[Sequence[Paragraph | Table]], labels: Sequence[str]) -> None:
    """Where the printed numbers start again, another document was bound in, and is under no heading of the last."""
    printed = [(at, int(label)) for at, label in enumerate(labels) if label.isdecimal()]
    for (before, last), (at, number) in pairwise(printed):
        if number < min(3, last):
            items = (item for page in pages[max(before + 1, at - number + 1) : at + 1] for item in page)
            if title := next((item for item in items if isinstance(item, Paragraph) and item.level), None):
                title.level = 1


def _stands_out(item: Paragraph, body: float) -> bool:
    text = item.text
    if not _letters(text)[1:] or text[0].islower() or text[0] in "•●▪" or _STATEMENT.search(text):
        return False
    if (text.endswith((".", "!")) and text.count(" ") > 7 and not _NAMED.match(text)) or CAPTION.match(text):
        return False
    if item.size > 1.15 * body:
        return True
    section = text.isupper() and bool(_NUMBERED.match(text)) and len(text) < 60
    return (item.bold or section) and item.size > 0.85 * body and item.lines < 3 and len(text) < 130


def _letters(text: str) -> str:
    """A bookmark often lacks its heading's number."""
    return re.sub(r"[\W\d_]+|^(?:[A-Z]|[IVX]+)[.\d]+ ", "", text).casefold()
