"""An answer as Markdown."""

import re
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import quote

from orchestrator.model.result import Citation, Claim, RunResult, Source
from research.render import text as say
from research.render.layout import Code, Grid, Listing, Piece, Prose, pieces
from research.render.text import inert, is_link, one_line

# An underscore inside a word means nothing to Markdown, so SQLITE_BUSY stays as it is.
_SPECIAL = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|(?<=\])\(|^[#+=-]")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)]( |$))")
_ENTITY = re.compile(r"&(?=#?\w+;)")


def markdown(result: RunResult) -> str:
    return "\n\n".join(_blocks(result)) + "\n"


def escape(text: str) -> str:
    """One line of text that Markdown shows as it is."""
    plain = _LIST_NUMBER.sub(r"\g<0>\\", _SPECIAL.sub(r"\\\g<0>", one_line(text)))
    return re.sub("^>", "&gt;", _ENTITY.sub("&amp;", plain).replace("<", "&lt;"))


def _blocks(result: RunResult) -> Iterator[str]:
    yield f"# {escape(result.question)}"
    if headline := say.headline(result):
        yield f"*{headline}*"
    if result.short_answer:
        yield f"**{escape(result.short_answer)}**"
    for conflict in result.conflicts:
        yield f"**{say.DISAGREE}** {escape(conflict.text)} {' '.join(f'[{n}]' for n in conflict.sources)}"
    for claim in result.claims:
        yield from _claim(result, claim)
    if confidence := say.confidence(result):
        yield confidence
    if cited := [source for source in result.sources if source.cited]:
        yield "## Sources"
        yield "\n".join(map(_source, cited))
    if result.gaps:
        yield f"## {say.GAPS}"
        yield "\n".join(f"- {escape(gap)}" for gap in result.gaps)
    yield f"*{say.footer(result)}*"


def _claim(result: RunResult, claim: Claim) -> Iterator[str]:
    if not say.is_bare_quote(claim):
        yield f"{escape(claim.text)}{' *(inferred)*' if claim.kind == 'inferred' else ''}"
    for citation in claim.citations:
        blocks = [(isinstance(piece, Code), _drawn(piece)) for piece in pieces(claim, citation)]
        blocks.append((False, f"— [{citation.source}] {_place(result, citation)}".rstrip()))
        # Code stands outside the quotation, so that it can be copied as it is.
        for is_code, run in groupby(blocks, key=lambda block: block[0]):
            text = "\n\n".join(drawn for _, drawn in run)
            yield text if is_code else "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))


def _drawn(piece: Piece) -> str:
    match piece:
        case Prose(lines):
            return "  \n".join(map(escape, lines))
        case Code(lines):
            code = "\n".join(lines)
            fence = "`" * (1 + max(map(len, re.findall("`+", f"`` {code}"))))
            return f"{fence}\n{code}\n{fence}"
        case Listing():
            return "".join(_items(piece)).lstrip()
        case Grid(headers, rows):
            head, *body = (f"| {' | '.join(map(escape, row))} |" for row in (headers, *rows))
            return "\n".join((head, "|" + "---|" * len(headers), *body))


def _items(listing: Listing) -> Iterator[str]:
    """What is inside an item is indented by the width of its marker."""
    widths: list[int] = []
    for item in listing.items:
        if item.marker:
            marker = f"{item.marker.replace('•', '-')} "
            widths = [*widths[: item.depth], len(marker)]
            yield f"\n{' ' * sum(widths[:-1])}{marker}{escape(item.text)}"
        else:
            yield f"  \n{' ' * sum(widths)}{escape(item.text)}"


def _place(result: RunResult, citation: Citation) -> str:
    where = escape(say.place(result, citation))
    return f"[{where}]({_destination(citation.url)})" if where and citation.url and is_link(citation.url) else where


def _source(source: Source) -> str:
    """Not a numbered list, which Markdown would number anew where a source is left out."""
    title = escape(source.title or source.id)
    name = f"[{title}]({_destination(source.url)})" if is_link(source.url) else title
    return ", ".join((f"- [{source.n}] {name}", *map(escape, say.notes(source))))


def _destination(url: str) -> str:
    """The same address. Only what no address may hold is encoded, and brackets are kept by the angle form."""
    address = _ENTITY.sub("&amp;", re.sub(r'[\s<>\\"`]', lambda found: quote(found[0]), inert(url)))
    return f"<{address}>" if re.search(r"[()]", address) else address
