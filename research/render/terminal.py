"""An answer for a terminal. Everything is a `Text`, so that nothing in it is read as markup."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.segment import Segment, Segments
from rich.style import Style
from rich.table import Table
from rich.text import Text

from orchestrator.model.result import Claim, RunResult, Source
from research.render import contents
from research.render import text as say
from research.render.contents import CitedText
from research.render.layout import Code, Grid, Listing, Piece, Prose, pieces
from research.render.text import one_line

_INDENT = 4

# What is left is /usr/share, C:/Users or //server/share.
_FILE_SCHEME = re.compile(r"^file:(///(?=\w:)|//(?=/))?")


def terminal(result: RunResult) -> RenderableType:
    """Print it with `crop=False`: a line of code is neither wrapped nor cut, so that it can be copied."""
    return Group(*_parts(result))


def _parts(result: RunResult) -> Iterator[RenderableType]:
    yield Text(one_line(result.question), "bold")
    if read_as := say.read_as(result):
        yield Text(read_as, "dim")
    if headline := say.headline(result):
        yield Text(f"\n{headline}", "yellow")
    if result.short_answer:
        yield Text(f"\n{one_line(result.short_answer)}", "bold green" if result.status == "answered" else "bold")
    for conflict in result.conflicts:
        yield Text.assemble((f"\n{say.DISAGREE} ", "bold yellow"), one_line(conflict.text))
    yield from _overview(result)
    for section in result.sections:
        yield Text(f"\n{one_line(section.heading)}", "bold underline")
        yield from [Text(one_line(section.note), "yellow")] if section.note else ()
        yield from (part for claim in section.claims for part in _claim(result, claim))
    for claim in [] if result.sections else result.claims:
        yield from _claim(result, claim)
    if confidence := say.confidence(result):
        yield Text(f"\n{confidence}")
    if cited := [source for source in result.sources if source.cited]:
        yield Text("\nSources", "bold")
        yield from (part for source in cited for part in _source(source))
    if result.gaps:
        yield Text(f"\n{say.GAPS}", "bold")
        yield _hanging([(Text("-"), Text(one_line(gap))) for gap in result.gaps])
    yield Text(f"\n{say.footer(result)}", "dim")


def _overview(result: RunResult) -> Iterator[RenderableType]:
    if points := [CitedText.of(claim) for _, claim in contents.summary(result)]:
        yield Text("\nSummary", "bold underline")
        yield _hanging([(Text("-"), Text(one_line(point.text + point.marks))) for point in points])
    if table := contents.comparison(result):
        rows = [
            [one_line(aspect), *(one_line(c.text + c.marks) for c in cells)] for aspect, cells in table.rows.items()
        ]
        yield from (Text(), _drawn(Grid(["", *map(one_line, table.subjects)], rows)))


def _claim(result: RunResult, claim: Claim) -> Iterator[RenderableType]:
    if not (bare := say.is_bare_quote(claim)):
        yield Text.assemble(f"\n{one_line(claim.text)}", (" (inferred)" if claim.kind == "inferred" else "", "yellow"))
    for citation in claim.citations:
        if bare:
            yield Text()
        match pieces(claim, citation):
            case [Prose(lines)]:
                yield _indented(Text("“{}”".format("\n".join(lines)), "" if bare else "italic", overflow="fold"))
            case several:
                yield from map(_drawn, several)
        number = Text(f"[{citation.source}]", "cyan")
        yield _indented(_hanging([(number, Text(say.place(result, citation), "dim"))]))
        if citation.url and not citation.url.startswith("file:"):
            yield _unbroken(one_line(citation.url), _INDENT + len(number) + 1, "dim")


def _drawn(piece: Piece) -> RenderableType:
    match piece:
        case Prose(lines):
            return _indented(Text("\n".join(lines), overflow="fold"))
        case Code(lines):
            return Group(*(_unbroken(line, _INDENT + 2, "cyan") for line in lines))
        case Listing(items):
            width = max(len(item.marker) for item in items)
            rows = ((_hanging([(Text(item.marker.rjust(width)), Text(item.text))]), item.depth) for item in items)
            return Group(*(_indented(row, depth * (width + 1)) for row, depth in rows))
        case Grid(headers, cells):
            table = Table(box=box.SIMPLE_HEAD, show_header=any(headers), show_edge=False, pad_edge=False)
            for header in headers:
                table.add_column(Text(header), overflow="fold")
            for row in cells:
                table.add_row(*map(Text, row))
            return _indented(table)


def _source(source: Source) -> Iterator[RenderableType]:
    number = Text(f"[{source.n}]", "cyan")
    notes = "".join(f" · {note}" for note in say.notes(source))
    title = Text.assemble(
        one_line(source.title or source.id, 100), (notes, "dim" if source.read and not source.retracted else "yellow")
    )
    yield _hanging([(number, title)])
    address = unquote(_FILE_SCHEME.sub("", source.url)) if source.url.startswith("file:") else source.url
    yield _unbroken(one_line(address), len(number) + 1, "blue")


def _indented(part: RenderableType, more: int = 0) -> Padding:
    return Padding.indent(part, _INDENT + more)


def _unbroken(line: str, indent: int, style: str) -> Segments:
    return Segments([Segment(" " * indent), Segment(line, Style.parse(style)), Segment.line()])


def _hanging(rows: list[tuple[Text, Text]]) -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(justify="right", no_wrap=True)
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table
