"""The document that a citation quotes, at the place. Nothing is fetched, and no file's own bytes reach the browser."""

import asyncio
import hashlib
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote

from orchestrator.errors import StorageError, Unreadable
from orchestrator.model.document import Document, Passage
from orchestrator.model.state import State
from orchestrator.model.values import Evidence
from orchestrator.ports.index import File, IndexLost
from orchestrator.quoting.quotes import locate
from research.audit.citing import Cited
from research.resources import Resources
from research.viewer.marking import Marked
from research.viewer.places import page_number
from stores.database import beside

PASSAGES = 40
"""Shown at a time."""
MAX_AT_ONCE = 4
_DRAW = "import sys; sys.path[:] = sys.argv[1:]; from adapters.formats.pdf.picture import main; main()"


@dataclass(frozen=True, slots=True)
class PagePicture:
    number: int
    width: int
    height: int
    png: str
    """In base 64."""
    boxes: list[tuple[int, int, int, int]]
    """Of the quote: left, top, right and bottom."""
    print_edges: tuple[int, int]
    """Where the left margin ends and the right one begins."""

    @property
    def close_up(self) -> tuple[int, int, int, int]:
        """The left, top, width and height of the strip around the quote, less the page's margins."""
        if not self.boxes:
            return 0, 0, self.width, self.height
        spare, (first, last) = self.width // 40, self.print_edges
        left, right = max(first - spare, 0), min(last + spare, self.width)
        top = max(min(box[1] for box in self.boxes) - self.height // 8, 0)
        return left, top, right - left, min(max(box[3] for box in self.boxes) + self.height // 8, self.height) - top


@dataclass(frozen=True, slots=True)
class ShownPassage:
    where: str
    marked: Marked | None
    """None for one that the screen withholds."""
    kinds: str = ""


@dataclass(frozen=True, slots=True)
class Original:
    """With neither pictures nor passages, there is only what the run recorded."""

    changed: bool = False
    trouble: str = ""
    """Why it cannot be shown."""
    pictures: list[PagePicture] = field(default_factory=list)
    passages: list[ShownPassage] = field(default_factory=list)
    unit: Literal["page", "passage"] = "passage"
    first: int = 0
    last: int = 0
    of: int = 0
    """What is shown, in pages or passages from 1."""
    found: bool = False
    """The quote was found in it."""

    @property
    def earlier(self) -> int:
        return max(self.first - (1 if self.unit == "page" else PASSAGES), 1)


class Originals:
    """Belongs to the server's event loop."""

    def __init__(self, journal: Path) -> None:
        self._tools, self._slots = Resources(journal), asyncio.Semaphore(MAX_AT_ONCE)

    async def open(self, runs: Sequence[State], item: Cited, *, start: int = 0, around: int = 5) -> Original:
        """`runs` is the run that cites it, and its sections. It is shown from `start`, or else at the quote."""
        if not (piece := item.passage):
            return Original(trouble="the quote is not in the run's record")
        state = runs[0]
        spec = state.settings.sources[state.results[piece.key].source]
        reads = (past.read.get(piece.key) for run in runs for past in run.rounds)
        digests = {read.digest for read in reads if read}
        view = _View(item, piece, digests, {flag.text for run in runs for flag in run.dropped}, start, around)
        try:
            async with self._slots:
                if spec.kind == "docs" and piece.url.startswith("file:"):
                    return await self._file(Path(spec.target), view)
                return await self._page(view)
        except Unreadable as error:
            return Original(changed=error.gone, trouble=str(error))

    async def aclose(self) -> None:
        await self._tools.__aexit__()

    async def _page(self, view: "_View") -> Original:
        kept = view.piece.read and beside(self._tools.path, "pages.db").exists()
        if not (cached := await self._tools.pages.get(view.piece.url) if kept else None):
            raise Unreadable("no copy of the whole page is kept here" if view.piece.read else "its page never opened")
        return await asyncio.to_thread(view.of, cached.page.document, cached.page.digest)

    async def _file(self, root: Path, view: "_View") -> Original:
        from adapters.sources.docs.corpus import read_corpus
        from adapters.sources.docs.folder import Folder, is_corpus
        from adapters.sources.docs.patterns import Patterns

        folder, url = Folder(root, Patterns((), ())), view.piece.url
        name = unquote((address := url.removeprefix(folder.url)).partition("#")[0])
        file = (folder.root if folder.root.is_dir() else folder.root.parent) / name
        if address == url or ".." in Path(name).parts or Path(name).is_absolute() or not file.exists():
            raise Unreadable("it has been moved or deleted since", gone=True)

        def load() -> tuple[bytes | Document, str]:
            with folder.open(name) as stream:
                if not is_corpus(name):
                    return (data := stream.read()), hashlib.sha256(data).hexdigest()
                for update in read_corpus(File(name, ""), stream):
                    for entry in (entry for entry in update.entries if entry.address == address):
                        return entry.document, entry.digest
            raise Unreadable("it has been taken out of its corpus since", gone=True)

        content, digest = await asyncio.to_thread(load)
        if digest not in view.digests and file.resolve() != file:
            raise Unreadable("it has changed since, and is a link, which may lead to another file", gone=True)
        if isinstance(content, bytes) and b"%PDF-" in content[:1024] and view.page:
            return await view.of_pdf(content, digest)
        if isinstance(content, bytes):
            indexed = await asyncio.to_thread(self._indexed, str(folder.root), address, digest)
            content = indexed or await self._tools.parsers.parse(content, name=name)
        return await asyncio.to_thread(view.of, content, digest)

    def _indexed(self, root: str, address: str, digest: str) -> Document | None:
        """A scan or a large workbook takes long to read again."""
        index = self._tools.document_index(root)
        with suppress(IndexLost, StorageError):
            if index.file.exists() and (entry := index.entry(address)) and entry.digest == digest:
                return entry.document
        return None


@dataclass(frozen=True, slots=True)
class _View:
    """Which part of a document is wanted, and what the run knew of it."""

    item: Cited
    piece: Evidence
    digests: set[str]
    flagged: set[str]
    start: int
    around: int

    @property
    def page(self) -> int:
        return page_number(self.piece.where)

    def changed(self, digest: str) -> bool:
        return bool(self.digests) and digest not in self.digests

    def of(self, document: Document, digest: str) -> Original:
        passages = [passage for passage in document.passages if not passage.hidden]
        at, spans = self._place(passages)
        first = min(self.start - 1, len(passages) - 1) if self.start else max(at - self.around, 0)
        last = min(first + PASSAGES if self.start else at + len(spans) + self.around + (not spans), len(passages))
        shown = [self._shown(passages[n], spans.get(n)) for n in range(first, last)]
        extent = Original(self.changed(digest), first=first + 1, last=last, of=len(passages), found=bool(spans))
        return replace(extent, passages=shown)

    async def of_pdf(self, data: bytes, digest: str) -> Original:
        pages, drawn = await _draw(data, self.page, self.start, self.changed(digest), self.item.marked)
        pictures = [PagePicture(**fields) for fields in drawn]
        extent = Original(self.changed(digest), unit="page", first=pictures[0].number, last=pictures[-1].number)
        return replace(extent, pictures=pictures, of=pages, found=any(picture.boxes for picture in pictures))

    def _place(self, passages: list[Passage]) -> tuple[int, dict[int, tuple[int, int]]]:
        """The passage to open at, and the quote's slice of each that holds some. An edit may have moved the cuts."""
        words, quote = set(self.piece.text.split()), self.item.citation.quote

        def likeness(n: int) -> tuple[bool, bool, int]:
            text, where = passages[n].text, passages[n].where
            return text == self.piece.text, where == self.piece.where, len(words.intersection(text.split()))

        likeliest = sorted(range(len(passages)), key=likeness, reverse=True)
        for n in likeliest:
            if quote in passages[n].text and (span := locate(quote, passages[n].text)):
                return n, {n: span}
        best = likeliest[0] if likeliest else 0
        near = range(max(best - 2, 0), min(best + 3, len(passages)))
        spans, (start, end) = {}, locate(quote, "".join(f"{passages[n].text}\n" for n in near)) or (0, 0)
        for n in near:
            if start < (length := len(passages[n].text)) and end > 0:
                spans[n] = (max(start, 0), min(end, length))
            start, end = start - length - 1, end - length - 1
        return min(spans, default=best), spans

    def _shown(self, passage: Passage, span: tuple[int, int] | None) -> ShownPassage:
        from orchestrator.screen import screen

        text, (start, end) = passage.text, span or (0, 0)
        if not span and (text in self.flagged or screen(f"{passage.where}\n{text}")):
            return ShownPassage("", None)
        return ShownPassage(passage.where, (text[:start], text[start:end], text[end:]), passage.kinds)


async def _draw(*request: object) -> Any:
    from adapters.formats.limits import MAX_SECONDS
    from adapters.formats.pool import import_path
    from adapters.formats.worker import receive, send

    send(pipe := BytesIO(), request)
    command = [sys.executable, "-P", "-c", _DRAW, *import_path()]
    try:
        done = await asyncio.to_thread(
            subprocess.run, command, input=pipe.getvalue(), capture_output=True, timeout=MAX_SECONDS, check=True
        )
    except subprocess.SubprocessError:
        raise Unreadable("its page could not be drawn within the limits of time and memory") from None
    if isinstance(reply := receive(BytesIO(done.stdout)), str):
        raise Unreadable(reply)
    return reply
