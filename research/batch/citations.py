"""Citations for a sheet, which is handed on: they name no folder of this machine."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit
from urllib.request import url2pathname

from orchestrator.model.result import Citation, RunResult, Source
from research.render.text import is_link, one_line, place

_PATH = re.compile(r"""(?:file://|(?<![^\s(\['"`]))(?:/?[A-Za-z]:)?(?:[/\\][^\s/\\'"`]+)+[/\\](?=[^\s/\\])""")
"""The folders of an absolute path, up to its last name."""


@dataclass(frozen=True, slots=True)
class SheetCitation:
    document: str = ""
    where: str = ""
    quote: str = ""
    link: str = ""
    """To the page or section, where the document's form allows."""
    url: str = ""
    date: str = ""

    def __str__(self) -> str:
        return f"“{one_line(self.quote)}” ({', '.join(filter(None, (self.document, self.where, self.date)))})"


def cited_in(result: RunResult, folder: Path) -> list[SheetCitation]:
    """Each quote once. A file's address leads from `folder`, where the sheet is."""
    sources = {source.n: source for source in result.sources}
    citations = (citation for claim in result.claims for citation in claim.citations)
    return list(dict.fromkeys(_cited(result, citation, sources[citation.source], folder) for citation in citations))


def without_folders(gap: str) -> str:
    return _PATH.sub(lambda found: "" if _is_folder(found[0]) else found[0], gap)


def _cited(result: RunResult, citation: Citation, source: Source, folder: Path) -> SheetCitation:
    is_file = source.url.startswith("file:")
    url = _relative(source, folder) if is_file else source.url
    address, _, fragment = url.partition("#")
    page = re.match(r"page (\d+)", citation.where) if address.lower().endswith(".pdf") else None
    fragment = f"page={page[1]}" if page else (citation.url or "").partition("#")[2] or fragment
    link = f"{address}#{fragment}".rstrip("#") if is_link(source.url) else ""
    name = unquote(source.url.rpartition("/")[2])
    document = (source.id if "#" not in name else f"{name}: {source.title}") if is_file else source.title or url
    return SheetCitation(one_line(document), place(result, citation), citation.quote, link, url, source.date or "")


def _is_folder(address: str) -> bool:
    try:
        return _file(address).is_dir()
    except OSError:  # too long to be a path
        return False


def _file(address: str) -> Path:
    return Path(url2pathname(urlsplit(address).path) if address.startswith("file:") else address)


def _relative(source: Source, folder: Path) -> str:
    """Where the way there would spell out the home folder or the whole path, it leads from the documents' folder."""
    file, (_, mark, fragment) = _file(source.url), source.url.partition("#")
    shared = next((parent for parent in file.parents if folder.is_relative_to(parent)), None)
    home = Path.home()
    if shared is None or shared == shared.parent or (file.is_relative_to(home) and not shared.is_relative_to(home)):
        way = source.id if file.as_posix().endswith(f"/{source.id}") else file.name
    else:
        way = Path(os.path.relpath(file, folder)).as_posix()
    return f"{quote(way, errors='replace')}{mark}{fragment}"
