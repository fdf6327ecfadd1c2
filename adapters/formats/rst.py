"""reStructuredText to blocks.

docutils rejects the directives and roles that Sphinx and its extensions add, and with them most of a real manual.
This reader knows the layout that they all share: indentation, underlined titles and `.. name:: argument`.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from textwrap import dedent

from adapters.formats.decoding import text_of
from adapters.formats.plain import is_item, is_rule, unwrap
from adapters.formats.tables import Cell, TableRows
from orchestrator.ports.format import Parsed, RawFile
from orchestrator.text.passages import Block

_CODE = frozenset(("code", "code-block", "sourcecode", "doctest", "testcode", "math", "productionlist", "csv-table"))
_SILENT = frozenset(
    "toctree contents index image include literalinclude raw highlight meta currentmodule module sectionauthor "
    "moduleauthor testsetup testcleanup tabularcolumns".split()
)
_PROSE = frozenset(
    "note warning tip hint important caution danger attention error seealso admonition versionadded versionchanged "
    "deprecated rubric topic sidebar figure table".split()
)
_MAX_NESTING = 30


def read(file: RawFile) -> Parsed:
    text = re.sub(r"(?<=[,(] )\\\n +", "", text_of(file))  # a signature continued on the next line
    return Parsed(list(_RstReader().blocks([line.rstrip() for line in text.expandtabs().split("\n")], 0, 0)))


class _RstReader:
    def __init__(self) -> None:
        self._ranks: dict[tuple[str, bool], int] = {}

    def blocks(self, lines: list[str], level: int, nesting: int) -> Iterator[Block]:
        if nesting > _MAX_NESTING:
            yield from unwrap(lines)
            return
        for head, body, gap in _chunks(lines):
            if head and head[0].startswith(".. "):
                yield from self._directive(head[0][3:], body, level, nesting)
                continue
            if table := list(_table(head)):
                yield from (Block(row, "row", level) for row in table)
                head = []
            title, head = self._title(head)
            if title:
                yield title
            if head and head[0].startswith(">>>"):
                yield Block("\n".join([*head, *body]).rstrip(), "code", level)
            elif head and head[-1].endswith("::"):
                yield from _prose([*head[:-1], re.sub(r" ::$|^::$|:$", "", head[-1])], level)
                yield Block("\n".join(body).strip("\n"), "code", level)
            elif len(head) == 1 and body and not gap and not re.match(r"[-*+:]|[\d#]+\. ", head[0]):
                yield Block(_inline(head[0]), "term", level + 1)
                yield from self.blocks(body, level + 1, nesting + 1)
            else:
                wrapped = 0 if gap else next((n for n, line in enumerate(body) if not line), len(body))
                yield from _prose([*head, *body[:wrapped]], level)
                yield from self.blocks(body[wrapped:], level, nesting + 1) if body[wrapped:] else ()

    def _title(self, head: list[str]) -> tuple[Block | None, list[str]]:
        """The title that the lines start with, if any, and the lines after it."""
        over = len(head) > 2 and is_rule(head[0])
        if len(head) < 2 or not is_rule(head[1 + over]) or is_rule(head[over]):
            return None, head
        rank = self._ranks.setdefault((head[1 + over].strip()[0], over), len(self._ranks) + 1)
        return Block(_inline(head[over].strip()), "heading", rank), head[2 + over :]

    def _directive(self, line: str, body: list[str], level: int, nesting: int) -> Iterator[Block]:
        name, marks, argument = (part.strip() for part in line.partition("::"))
        if line.startswith("["):  # a footnote
            yield from _prose([line, *body], level)
        elif line.startswith(("_", "|")) or name in _SILENT:
            return
        elif not marks or " " in name:
            yield Block(" ".join(" ".join([line, *body]).split()), "hidden")
        else:
            options = next((n for n, text in enumerate(body) if not re.match(r":[\w-]+:( |$)", text)), len(body))
            content = body[options:]
            if name in _CODE:
                yield Block("\n".join(content).strip("\n"), "code", level)
            elif name == "list-table":
                headed = any(option.startswith(":header-rows:") for option in body[:options])
                yield from (Block(row, "row", level) for row in _lines(_listed_cells(content), headed))
            elif name in _PROSE or not argument:
                lead = f"{name.capitalize().replace('Version', 'Version ')}: " if name in _PROSE else ""
                yield from self.blocks([lead + argument, *content], level, nesting + 1)
            else:  # a function, class, option or the like
                yield Block(argument, "term", level + 1)
                yield from self.blocks(content, level + 1, nesting + 1)


def _chunks(lines: list[str]) -> Iterator[tuple[list[str], list[str], bool]]:
    """Each run of lines at the margin, what is indented under it, and whether a blank line comes between."""
    at = 0
    while at < len(lines):
        start = at
        ruled = bool(re.match(r"===|---|\*\*\*|###", lines[at]))  # a table's rows, or a title, may be inset
        while at < len(lines) and lines[at] and (ruled or lines[at][0] != " "):
            at += 1
            if lines[start].startswith(".. "):
                break
        middle = at
        while at < len(lines) and lines[at][:1] in ("", " "):
            at += 1
        body = dedent("\n".join(lines[middle:at])).split("\n") if any(lines[middle:at]) else []
        yield lines[start:middle], body, bool(body) and not body[0]


def _prose(lines: list[str], level: int) -> Iterator[Block]:
    text = "\n".join(line.strip() for line in lines if not is_rule(line))
    for item in re.split(r"\n(?=[-*+] |[\d#]{1,3}\. |:\w[\w ]{0,40}: )", text):
        line = _inline(" ".join(item.split()))
        yield Block(line, "item" if is_item(line) or line.startswith("#. ") else "text", level)


def _inline(text: str) -> str:
    """The words without their markup."""

    def shown(match: re.Match[str]) -> str:
        if match[2]:
            label = match[2].rpartition(" <")[0] if match[2].endswith(">") else ""
            return label or match[2].lstrip("~!")
        return match[1] or match[3]

    return re.sub(
        r"``(.{1,300}?)``|(?::[\w:-]{1,30}:)?`([^`]{1,300})`_{0,2}|(?<![\w*])\*\*?([^\s*][^*]{0,200})\*\*?(?![\w*])",
        shown,
        text,
    )


def _table(lines: list[str]) -> Iterator[str]:
    """The rows of a grid table or a simple one; nothing for other lines."""
    if len(lines) < 3:
        return
    rows: list[list[str]] = []
    if re.fullmatch(r"(?:\+-+)+\+", lines[0]):
        for above, line in pairwise(lines):
            if not line.startswith("+"):
                _add_cells(rows, re.split(r"(?<= )\|", f" {line[1:-1]} "), continues=not above.startswith("+"))
        yield from _lines(rows, headed=any(line.startswith("+=") for line in lines))
    elif re.fullmatch(r"=+(?: +=+){1,99}", lines[0]):
        starts = [column.start() for column in re.finditer("=+", lines[0])]
        for line in lines:
            if line.strip("=- "):
                cells = [line[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
                _add_cells(rows, cells, continues=not cells[0].strip())
        yield from _lines(rows, headed=lines[0] in lines[1:-1])


def _add_cells(rows: list[list[str]], cells: list[str], *, continues: bool) -> None:
    if continues and rows and len(rows[-1]) == len(cells):
        rows[-1] = [f"{old} {new.strip()}" for old, new in zip(rows[-1], cells, strict=True)]
    else:
        rows.append(cells)


def _listed_cells(lines: list[str]) -> list[list[str]]:
    rows = re.split(r"(?m)^\* ", "\n".join(lines))[1:]
    return [re.split(r"(?m)^ {0,3}-(?: |$)", row)[1:] for row in rows]


def _lines(table: list[list[str]], headed: bool) -> Iterator[str]:
    rows = TableRows()
    for number, cells in enumerate(table):
        yield rows.line([Cell(_inline(" ".join(cell.split())), headed and not number) for cell in cells])
    yield rows.rest()
