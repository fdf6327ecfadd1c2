"""The cited sources as BibTeX. Nothing that a source says of itself can end its entry or run as a command."""

import re
from urllib.parse import quote

from orchestrator.model.result import RunResult, Source
from orchestrator.text.urls import host_of
from research.render.text import one_line

_SPELLED_OUT = {
    "\\": "textbackslash",
    "{": "textbraceleft",
    "}": "textbraceright",
    "~": "textasciitilde",
    "^": "textasciicircum",
}


def content(result: RunResult) -> bytes:
    return "\n".join(_entry(source) for source in result.sources if source.cited).encode()


def _entry(source: Source) -> str:
    on_the_web, year = source.url.lower().startswith(("http://", "https://")), (source.date or "")[:4]
    in_journal = bool(source.doi and source.authors and source.publisher not in ("", host_of(source.url)))
    remarks = (
        "Retracted" * source.retracted,
        "Only the abstract was read" * source.abstract_only,
        source.id * (not on_the_web),
    )
    fields = {
        "title": f"{{{_tex(source.title or source.id)}}}",  # the inner braces keep its capitals
        "author": " and ".join(map(_author, source.authors)),
        "year": _tex(year),
        "journal" if in_journal else "howpublished": _tex(source.publisher),
        "doi": _verbatim(source.doi or ""),
        "url": _verbatim(source.url) if on_the_web else "",
        "note": _tex(". ".join(filter(None, remarks))),
    }
    name = source.authors[0].rpartition(" ")[2] if source.authors else source.title or source.id
    key = re.sub(r"[^a-z0-9]", "", name.lower())[:20] or "source"
    lines = "".join(f"  {field} = {{{value}}},\n" for field, value in fields.items() if value)
    return f"@{'article' if in_journal else 'misc'}{{{key}{year * year.isdigit()}-{source.n},\n{lines}}}\n"


def _author(name: str) -> str:
    """One with a comma or an "and" in it is a body, and not two people."""
    return f"{{{_tex(name)}}}" if re.search(r"(?i),| and ", name) else _tex(name)


def _tex(text: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        return f"\\{_SPELLED_OUT[found[0]]}{{}}" if found[0] in _SPELLED_OUT else f"\\{found[0]}"

    return re.sub(r"[\\{}~^&%$#_]", escaped, one_line(text))


def _verbatim(address: str) -> str:
    return re.sub(r"[\\{}\s^]", lambda found: quote(found[0]), one_line(address))
