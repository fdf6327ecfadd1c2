"""An answer or a report as Markdown."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from urllib.parse import quote

from orchestrator.model.result import Citation, Claim, ReportSection, RunResult, Source
from orchestrator.text.headings import is_within
from research.render import contents
from research.render import text as say
from research.render.contents import CitedText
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
    yield from (f"*{escape(line)}*" for line in (say.read_as(result), say.headline(result)) if line)
    if result.short_answer:
        yield f"**{escape(result.short_answer)}**"
    if result.is_report:
        yield from _report(result)
    else:
        yield from _comparison(result)
        yield from _conflicts(result, f"**{say.DISAGREE}** ")
        for section in result.sections:
            yield from _heading(section)
            yield from _claims(result, section.claims)
        yield from _claims(result, [] if result.sections else result.claims)
    if confidence := say.confidence(result):
        yield confidence
    not_found, cautions = contents.gaps(result)
    yield from _listed(say.NOT_FOUND, [f"- {escape(gap)}" for gap in not_found if result.is_report])
    cited = [_source(source) for source in result.sources if source.cited]
    yield from _listed("References" if result.is_report else "Sources", cited)
    yield from _listed(say.GAPS, [f"- {escape(gap)}" for gap in cautions])
    yield from _proofs(result)
    yield f"*{say.footer(result)}*"


def _listed(heading: str, lines: list[str]) -> list[str]:
    return [f"## {heading}", "\n".join(lines)] if lines else []


def _conflicts(result: RunResult, lead: str) -> list[str]:
    return [f"{lead}{_cited(CitedText(conflict.text, conflict.sources))}" for conflict in result.conflicts]


def _cited(said: CitedText) -> str:
    return f"{escape(said.text)}{said.marks}"


def _heading(section: ReportSection) -> list[str]:
    return [f"## {escape(section.heading)}", *([f"*{escape(section.note)}*"] if section.note else [])]


def _report(result: RunResult) -> Iterator[str]:
    """A writer's sentences run on as prose, and their quotes follow the references. A bare quote stands in place."""
    points = (
        f"- **{escape(heading)}**{'' if heading.endswith('?') else ':'} {_in_summary(claim)}"
        for heading, claim in contents.summary(result)
    )
    yield from _listed("Summary", list(points))
    yield from _comparison(result)
    for section in result.sections:
        yield from _heading(section)
        for bare, run in groupby(section.claims, say.is_bare_quote):
            claims = list(run)
            yield from _claims(result, claims) if bare else [" ".join(_cited(CitedText.of(c)) for c in claims)]
    yield from _listed("Where the sources disagree", _conflicts(result, "- "))


def _in_summary(claim: Claim) -> str:
    said, (prose, _, code) = CitedText.of(claim), inert(claim.text).partition("\n")
    if not say.is_bare_quote(claim):
        return _cited(said)
    if claim.citations[0].kinds == "tc" and "`" not in code:
        return f"“{escape(prose)} `{one_line(code)}`”{said.marks}"
    return _cited(CitedText.of(claim, f"“{claim.text}”"))


def _comparison(result: RunResult) -> Iterator[str]:
    if table := contents.comparison(result):
        rows = ([escape(aspect), *map(_cited, cells)] for aspect, cells in table.rows.items())
        yield _table(["", *map(escape, table.subjects)], rows)


def _table(headers: list[str], rows: Iterable[list[str]]) -> str:
    head, *body = (f"| {' | '.join(row)} |" for row in (headers, *rows))
    return "\n".join((head, "|" + "---|" * len(headers), *body))


def _proofs(result: RunResult) -> Iterator[str]:
    written = [(s.heading, [claim for claim in s.claims if not say.is_bare_quote(claim)]) for s in result.sections]
    if result.is_report and any(claims for _, claims in written):
        yield "## The quotes behind each sentence"
        for heading, claims in written:
            yield from (f"### {escape(heading)}", *_claims(result, claims)) if claims else ()


def _claims(result: RunResult, claims: list[Claim]) -> Iterator[str]:
    """In a report, quotes that follow each other under one heading name it once, after the last."""
    runs: list[list[Claim]] = []
    for claim in claims:
        runs += [[*runs.pop(), claim] if result.is_report and runs and _stands_under(claim, runs[-1][0]) else [claim]]
    for first, *others in runs:
        if not say.is_bare_quote(first):
            yield f"{escape(first.text)}{' *(inferred)*' if first.kind == 'inferred' else ''}"
        for citation in first.citations:
            *before, last = [pieces(first, citation), *(pieces(claim, claim.citations[0]) for claim in others)]
            yield from (block for quote in before for block in _quoted(quote))
            yield from _quoted(last, f"— [{citation.source}] {_place(result, citation)}".rstrip())


def _stands_under(claim: Claim, first: Claim) -> bool:
    if not all(say.is_bare_quote(each) and len(each.citations) == 1 for each in (claim, first)):
        return False
    one, other = claim.citations[0], first.citations[0]
    return one.source == other.source and is_within(one.where, other.where)


def _quoted(quote: list[Piece], *then: str) -> Iterator[str]:
    """Code stands outside the quotation, so that it can be copied as it is."""
    blocks = [*((isinstance(piece, Code), _drawn(piece)) for piece in quote), *((False, line) for line in then)]
    for is_code, run in groupby(blocks, key=lambda block: block[0]):
        text = "\n\n".join(drawn for _, drawn in run)
        yield text if is_code else "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))


def _drawn(piece: Piece) -> str:
    match piece:
        case Prose(lines):
            ends = ("\n\n" if line.endswith((".", ".)", "。")) else "  \n" for line in lines)
            return "".join(escape(line) + end for line, end in zip(lines, ends, strict=True)).rstrip()
        case Code(lines):
            code = "\n".join(lines)
            fence = "`" * (1 + max(map(len, re.findall("`+", f"`` {code}"))))
            return f"{fence}\n{code}\n{fence}"
        case Listing():
            return "".join(_items(piece)).lstrip()
        case Grid(headers, rows):
            return _table(list(map(escape, headers)), (list(map(escape, row)) for row in rows))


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
