"""A quote as the prose, lists, tables and code that it was in its source, for each form to draw in its own way."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from orchestrator.model.result import Citation, Claim
from research.render.text import inert, is_bare_quote, one_line

_MAX_COLUMNS = 6
_MAX_HEADER = 60
_ITEM = re.compile(r"( *)(•|\d{1,9}[.)](?= ))? ?(.*)")


@dataclass(frozen=True, slots=True)
class Prose:
    lines: list[str]
    kind: Literal["prose"] = "prose"


@dataclass(frozen=True, slots=True)
class Code:
    lines: list[str]
    kind: Literal["code"] = "code"


@dataclass(frozen=True, slots=True)
class Item:
    depth: int
    marker: str
    """A bullet or a number. Empty for a line that goes on with the item above, or whose marker is in its text."""
    text: str


@dataclass(frozen=True, slots=True)
class Listing:
    items: list[Item]
    kind: Literal["list"] = "list"


@dataclass(frozen=True, slots=True)
class Grid:
    headers: list[str]
    rows: list[list[str]]
    kind: Literal["table"] = "table"


Piece = Prose | Code | Listing | Grid


def pieces(claim: Claim, citation: Citation) -> list[Piece]:
    """A claim that is its own quote has the ellipses that say where that was cut, so those are shown."""
    lines = inert(citation.quote).split("\n")
    kinds = citation.kinds.ljust(len(lines), "t")
    if is_bare_quote(claim) and claim.text != citation.quote:
        lines[0] = f"… {lines[0]}" if claim.text.startswith("… ") and kinds[0] != "c" else lines[0]
        lines[-1] = f"{lines[-1]} …" if claim.text.endswith(" …") and kinds[-1] != "c" else lines[-1]
    kept = [(kind, line) for kind, line in zip(kinds, lines, strict=False) if line.strip() or kind == "c"]
    runs = groupby(kept, key=lambda pair: pair[0] if pair[0] in "cir" else "t")
    return [_piece(kind, [line for _, line in run]) for kind, run in runs]


def _piece(kind: str, lines: list[str]) -> Piece:
    match kind:
        case "c":
            return Code(lines)
        case "i":
            return Listing(list(_items(lines)))
        case "r" if len(lines) > 1:
            return _grid(lines) or Listing([Item(0, "•", one_line(line)) for line in lines])
    return Prose([one_line(line) for line in lines])


def _items(lines: list[str]) -> Iterator[Item]:
    """A line that is not indented is an item even with no marker that we know: "(a)", or one that was cut off."""
    indents: list[int] = []
    for found in filter(None, map(_ITEM.fullmatch, lines)):
        indent, marker = len(found[1]), found[2] or ("" if found[1] and indents else "•")
        if marker:
            indents = [*(outer for outer in indents if outer < indent), indent]
        yield Item(len(indents) - 1, marker, one_line(found[3]))


def _grid(lines: list[str]) -> Grid | None:
    """Rows are stored as "Header: cell | Header: cell". They make a table only where they agree on the headers."""
    rows = [[one_line(cell) for cell in line.split(" | ")] for line in lines]
    if len({len(row) for row in rows}) > 1 or not 1 < len(rows[0]) <= _MAX_COLUMNS:
        return None
    headers = []
    for column in zip(*rows, strict=True):
        named = {cell.partition(": ")[0] if ": " in cell[:_MAX_HEADER] else "" for cell in column}
        headers.append(named.pop() if len(named) == 1 else "")
    cells = [[c.removeprefix(f"{h}: ") if h else c for h, c in zip(headers, row, strict=True)] for row in rows]
    return Grid(headers, cells)
