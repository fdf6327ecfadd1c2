"""An answer for a terminal. Everything is a `Text`, so that nothing in it is read as markup."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from orchestrator.model.result import Claim, RunResult, Source
from research.render.text import HEADLINES, footer, inert, is_bare_quote, one_line

# What is left is /usr/share, C:/Users or //server/share.
_FILE_SCHEME = re.compile(r"^file:(///(?=\w:)|//(?=/))?")


def terminal(result: RunResult) -> RenderableType:
    return Group(*_parts(result))


def _parts(result: RunResult) -> Iterator[RenderableType]:
    yield Text(one_line(result.question), "bold")
    if result.status in HEADLINES:
        yield Text(f"\n{HEADLINES[result.status]}", "yellow")
    if result.short_answer:
        yield Text(f"\n{one_line(result.short_answer)}", "bold green" if result.status == "answered" else "bold")
    for claim in result.claims:
        yield Text()
        yield from _claim(claim)
    if result.sources:
        yield Text("\nSources", "bold")
        cited = {citation.source for claim in result.claims for citation in claim.citations}
        yield _hanging([(Text(f"[{s.n}]", "cyan"), _source(s, s.n in cited)) for s in result.sources])
    if result.gaps:
        yield Text("\nNot verified", "bold")
        yield _hanging([(Text("-"), Text(one_line(gap))) for gap in result.gaps])
    yield Text(f"\n{footer(result)}", "dim")


def _claim(claim: Claim) -> Iterator[RenderableType]:
    bare = is_bare_quote(claim) and claim.kind == "stated"
    if not bare:
        yield Text.assemble(one_line(claim.text), (" (inferred)" if claim.kind == "inferred" else "", "yellow"))
    rows = []
    for citation in claim.citations:
        quote = Text(f"“{inert(citation.quote)}”", "" if bare else "italic")
        link = citation.url if citation.url and not citation.url.startswith("file:") else ""
        where = Text("".join(f"\n{one_line(line)}" for line in (citation.where, link) if line), "dim")
        rows.append((Text(f"[{citation.source}]", "cyan"), Text.assemble(quote, where)))
    yield _hanging(rows)


def _source(source: Source, cited: bool) -> Text:
    """What is cited gets its whole address; the rest of the evidence gets one line."""
    title, local = one_line(source.title or source.id, 100), source.url.startswith("file:")
    address = one_line(unquote(_FILE_SCHEME.sub("", source.url)) if local else source.url)
    unread = ("" if source.read else " (not opened: snippet only)", "yellow")
    if cited:
        return Text.assemble(
            title,
            (f" · {one_line(source.publisher)}" if source.publisher else "", "dim"),
            unread,
            (f"\n{address}", "blue"),
        )
    return Text.assemble((f"{title} · {one_line(source.id if local else source.publisher)}", "dim"), unread)


def _hanging(rows: list[tuple[Text, Text]]) -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(justify="right", no_wrap=True)
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table
