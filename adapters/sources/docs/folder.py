"""Which files a `docs` source holds, and their bytes."""

import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path

from adapters.formats import endings
from adapters.formats.limits import MAX_BYTES, MAX_CORPUS_BYTES, too_large
from orchestrator.errors import BadInput, Unreadable
from orchestrator.ports.index import File

_CORPORA = (".jsonl", ".ndjson")
# People take these for documents, so they are told that they were not read. Pictures and code are passed over.
_NOT_READ = frozenset("doc rtf odt pages epub ppt pptx odp xls xlsx ods csv tsv eml msg".split())
_NOT_DOCUMENTS = ("node_modules", "__pycache__", "__MACOSX")
_COARSEST_CLOCK_NS = 2_000_000_000


class Folder:
    """A folder, or a single file as if it were alone in one."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._single = os.path.isfile(self.root)  # noqa: PTH113 (Path's raises for a name that is too long)
        self._base = self.root.parent if self._single else self.root
        self.url = f"{self._base.as_uri().removesuffix('/')}/"

    def files(self) -> Iterator[File]:
        """A folder that cannot be listed is given as a file, so that reading it reports why."""
        if self._single:
            if self.root.exists():
                yield File(_storable(self.root.name), _stamp(self.root))
            return
        visited: set[str] = set()
        folders = [(str(self.root), "")]
        links: list[tuple[str, str]] = []
        while folders or links:  # links last, so that a folder goes by its own name when it has one
            folder, prefix = (folders or links).pop()
            if (real := os.path.realpath(folder)) in visited or (prefix and self.root.is_relative_to(real)):
                continue
            visited.add(real)
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if entry.name.startswith((".", "~$")):
                            continue
                        if _is_folder(entry):
                            if not _holds_no_documents(entry):
                                (links if entry.is_symlink() else folders).append(
                                    (entry.path, f"{prefix}{entry.name}/")
                                )
                        elif _is_document(entry.name):
                            yield File(_storable(prefix + entry.name), _stamp(entry))
            except OSError as error:
                if not prefix:
                    raise BadInput(f"Cannot read the docs path {self.root}: {error.strerror}.") from error
                yield File(_storable(prefix), "")

    @contextmanager
    def open(self, path: str) -> Iterator[BufferedReader]:
        """Raises `Unreadable`, which `may_pass` when the cause is not in the file's content."""
        if (kind := _extension(path)) in _NOT_READ and not endings.is_read(path):
            raise Unreadable(f"{kind.upper()} files are not read; save it as PDF, DOCX, HTML or text")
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


def _is_document(name: str) -> bool:
    return endings.is_read(name) or is_corpus(name) or _extension(name) in _NOT_READ


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself
        return False


def _holds_no_documents(folder: os.DirEntry[str]) -> bool:
    # Sphinx puts a second copy of every page in `_sources`, and its scripts in `_static`, beside its search index.
    copies = folder.name in ("_sources", "_static") and Path(folder.path).with_name("searchindex.js").exists()
    return copies or folder.name in _NOT_DOCUMENTS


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
