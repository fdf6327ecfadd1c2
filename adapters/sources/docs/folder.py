"""Which files a `docs` source holds, and their bytes."""

import os
import stat
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple

from adapters.formats import endings
from adapters.formats.limits import MAX_BYTES, MAX_CORPUS_BYTES, too_large
from adapters.sources.docs.patterns import LEFT_OUT, Patterns
from orchestrator.errors import BadInput, Unreadable
from orchestrator.ports.index import File

_CORPORA = (".jsonl", ".ndjson")
# People take these for documents, so each is named. The rest of what is not read is only counted.
_NOT_READ = {
    "save it as PDF": "pages key numbers ppt pps pub one vsd vsdx xps oxps wpd wps odg djvu mobi azw3 chm ps",
    "save it as XLSX": "xlsb mdb accdb",
    "save its messages as EML or mbox": "msg pst ost emlx",
    "save it as JPEG": "heic heif",
    "save it as a ZIP file": "7z rar",
    "it is only a link to Google Drive, so download the document itself": "gdoc gsheet gslides",
}
_REMEDIES = {ending: remedy for remedy, kinds in _NOT_READ.items() for ending in kinds.split()}
_NOT_DOCUMENTS = ("node_modules", "__pycache__", "__MACOSX", "$RECYCLE.BIN", "System Volume Information")
_PAGES = ("html", "htm", "xhtml", "md", "mdx", "rst")
_PICTURES = ("png", "jpg", "jpeg", "tif", "tiff", "bmp", "webp")
_PICTURE_FOLDERS = ("images", "_images", "img", "static", "assets", "icons", "figures", "media")
_COARSEST_CLOCK_NS = 2_000_000_000


class _Unlisted(NamedTuple):
    """A folder that is yet to be listed."""

    path: str
    prefix: str
    below_pages: bool = False
    decorative: bool = False
    """Its pictures belong to pages. They are no scans, and would each cost seconds of OCR."""


class Folder:
    """A folder, or a single file as if it were alone in one."""

    def __init__(self, root: Path, patterns: Patterns) -> None:
        self.root, self.patterns = root.resolve(), patterns
        self._single = os.path.isfile(self.root)  # noqa: PTH113 (Path's raises for a name that is too long)
        self._base = self.root.parent if self._single else self.root
        self.url = f"{self._base.as_uri().removesuffix('/')}/"
        self.passed_over = Counter[str]()
        """By kind, what the last listing did not take for documents."""

    def files(self) -> Iterator[File]:
        """A folder that cannot be listed is given as a file, so that reading it reports why."""
        self.passed_over = Counter()
        if self._single:
            if not self.patterns.holds(name := _storable(self.root.name)):
                self.passed_over[LEFT_OUT] += 1
            elif self.root.exists():
                yield File(name, _stamp(self.root))
            return
        visited: set[str] = set()
        folders = [_Unlisted(str(self.root), "")]
        links: list[_Unlisted] = []
        while folders or links:  # links last, so that a folder goes by its own name when it has one
            place = (folders or links).pop()
            if (real := os.path.realpath(place.path)) in visited or (place.prefix and self.root.is_relative_to(real)):
                continue
            visited.add(real)
            try:
                with os.scandir(place.path) as listing:
                    entries = list(listing)
            except OSError as error:
                if not place.prefix:
                    raise BadInput(f"Cannot read the docs path {self.root}: {error.strerror}.") from error
                yield File(_storable(place.prefix), "")
                continue
            names = {entry.name.lower() for entry in entries}
            pages = place.below_pages or any(_extension(name) in _PAGES for name in names)
            decorative = place.decorative or "index.html" in names
            for entry in entries:
                path, is_folder = _storable(place.prefix + entry.name), _is_folder(entry)
                if kind := self._folder_kind(path, names) if is_folder else self._file_kind(path, decorative):
                    self.passed_over[kind] += 1
                elif is_folder:
                    pictures = place.decorative or (pages and entry.name.lower() in _PICTURE_FOLDERS)
                    (links if entry.is_symlink() else folders).append(
                        _Unlisted(entry.path, f"{path}/", pages, pictures)
                    )
                else:
                    yield File(path, _stamp(entry))

    def _file_kind(self, path: str, decorative: bool) -> str:
        """Why it is no document, or nothing if it is one."""
        name, ending = path.rpartition("/")[2], _extension(path)
        if not self.patterns.holds(path):
            return LEFT_OUT
        if name.startswith((".", "~$")) or name.lower() in ("desktop.ini", "thumbs.db"):
            return "hidden or lock files"
        if decorative and ending in _PICTURES:
            return "pictures of pages"
        return "" if endings.is_read(name) or is_corpus(name) or ending in _REMEDIES else f".{ending}"

    def _folder_kind(self, path: str, beside: set[str]) -> str:
        name = path.rpartition("/")[2]
        if not self.patterns.reach(f"{path}/"):
            return LEFT_OUT
        if name.startswith("."):
            return "hidden folders"
        # Sphinx puts a second copy of every page in `_sources`, and its scripts in `_static`, beside its search index.
        if name in _NOT_DOCUMENTS or (name in ("_sources", "_static") and "searchindex.js" in beside):
            return f"{name}/"
        page, _, suffix = name.lower().rpartition("_")
        saved = suffix == "files" and not beside.isdisjoint((f"{page}.html", f"{page}.htm"))
        return "folders of saved web pages" if saved else ""

    @contextmanager
    def open(self, path: str) -> Iterator[BufferedReader]:
        """Raises `Unreadable`, which `may_pass` when the cause is not in the file's content."""
        if (kind := _extension(path)) in _REMEDIES and not endings.is_read(path):
            raise Unreadable(f"{kind.upper()} files are not read; {_REMEDIES[kind]}")
        file = self._base / path
        limit = MAX_CORPUS_BYTES if is_corpus(path) else MAX_BYTES
        try:
            status = file.stat()
            if not stat.S_ISREG(status.st_mode) and not stat.S_ISDIR(status.st_mode):  # reading a pipe never ends
                raise Unreadable("it is not a regular file")
            if status.st_size > limit:
                raise Unreadable(too_large(limit))
            with file.open("rb") as stream:
                yield stream
        except OSError as error:
            if "\ufffd" in path:
                raise Unreadable("its name is not valid UTF-8; rename it") from error
            raise Unreadable(f"it cannot be opened ({error.strerror})", may_pass=True) from error


def is_corpus(path: str) -> bool:
    return path.lower().endswith(_CORPORA)


def _extension(path: str) -> str:
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return extension.lower() if dot else ""


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself
        return False


def _stamp(file: os.DirEntry[str] | Path) -> str:
    try:
        status = file.stat()
    except OSError:
        return ""
    # A file written this instant could be written again with no change to its times.
    if 0 <= time.time_ns() - status.st_mtime_ns < _COARSEST_CLOCK_NS:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _storable(path: str) -> str:
    return path if path.isascii() else os.fsencode(path).decode(errors="replace")
