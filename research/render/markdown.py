"""An answer as Markdown."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from orchestrator.model.result import Citation, Claim, RunResult, Source
from research.render.text import HEADLINES, footer, inert, is_bare_quote, is_link, one_line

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
    if result.status in HEADLINES:
        yield f"*{HEADLINES[result.status]}*"
    if result.short_answer:
        yield f"**{escape(result.short_answer)}**"
    yield from map(_claim, result.claims)
    if result.sources:
        yield "## Sources"
        yield "\n".join(map(_source, result.sources))
    if result.gaps:
        yield "## Not verified"
        yield "\n".join(f"- {escape(gap)}" for gap in result.gaps)
    yield f"*{footer(result)}*"


def _claim(claim: Claim) -> str:
    quotes = "\n\n".join(
        f"{_quoted(citation.quote)}\n>\n> — [{citation.source}] {_place(citation)}".rstrip()
        for citation in claim.citations
    )
    if is_bare_quote(claim) and claim.kind == "stated":
        return quotes
    return f"{escape(claim.text)}{' *(inferred)*' if claim.kind == 'inferred' else ''}\n\n{quotes}"


def _place(citation: Citation) -> str:
    where = escape(citation.where)
    return f"[{where}]({_destination(citation.url)})" if where and citation.url and is_link(citation.url) else where


def _quoted(text: str) -> str:
    return "  \n".join(f"> {escape(line)}" for line in inert(text).splitlines() if line.strip())


def _source(source: Source) -> str:
    title = escape(source.title or source.id)
    name = f"[{title}]({_destination(source.url)})" if is_link(source.url) else title
    notes = (escape(source.publisher), "" if source.read else "not opened: snippet only")
    return ", ".join(filter(None, (f"{source.n}. {name}", *notes)))


def _destination(url: str) -> str:
    """The same address. Only what no address may hold is encoded, and brackets are kept by the angle form."""
    address = _ENTITY.sub("&amp;", re.sub(r'[\s<>\\"`]', lambda found: quote(found[0]), inert(url)))
    return f"<{address}>" if re.search(r"[()]", address) else address
