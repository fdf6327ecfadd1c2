"""What the `docs` source keeps its passages in."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from orchestrator.model.document import Document, Passage
from orchestrator.model.period import ALWAYS, Period
from orchestrator.ports.embedder import Vectors
from orchestrator.text.headings import Subject


class IndexLost(Exception):
    """The index was damaged or outdated, and is now empty. Index again, and repeat the request."""


@dataclass(frozen=True, slots=True)
class Scope:
    """The part of an index that one source holds. Sources over one folder share its index."""

    name: str
    """The same for the same part in a later process. Empty for the whole."""
    holds: Callable[[str], bool]
    """Takes a file's path."""


WHOLE = Scope("", lambda path: True)


@dataclass(frozen=True, slots=True)
class File:
    """A file of the folder, or a page of the site."""

    path: str
    """Relative to the folder, with forward slashes."""
    stamp: str
    """Changes whenever the file may have. An empty one matches nothing, so the file is looked at again."""
    digest: str = ""
    """Of the content that was indexed."""


@dataclass(frozen=True, slots=True)
class IndexEntry:
    """One document: a file, or a line of a JSONL file."""

    id: str
    address: str
    """Its URL, relative to the folder's. No two entries have the same."""
    digest: str
    document: Document


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file, or a line of one, that gave no document, or not all of one."""

    path: str
    reason: str
    line: int | None = None

    @property
    def place(self) -> str:
        return f"{self.path} line {self.line}" if self.line else self.path


def by_reason(items: Iterable[Skipped]) -> list[list[Skipped]]:
    """The commonest reason first."""
    groups: dict[str, list[Skipped]] = {}
    for item in items:
        groups.setdefault(item.reason, []).append(item)
    return sorted(groups.values(), key=lambda group: -len(group))


@dataclass(frozen=True, slots=True)
class Update:
    """What was read from a file. A long file comes in several, and counts as indexed only after the last."""

    file: File
    entries: tuple[IndexEntry, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    last: bool = True
    unchanged: bool = False
    """Its content is what was indexed before, so only its stamp is new."""


@dataclass(frozen=True, slots=True)
class Hit:
    """A document that matched."""

    id: str
    address: str
    title: str
    date: str | None
    passages: tuple[Passage, ...]
    """Those that matched, best first, each with its rank."""


@dataclass(frozen=True, slots=True)
class IndexReport:
    """The state of an index after it was brought up to date."""

    files: int
    """All that it knows of, read or skipped."""
    documents: int
    passages: int
    parsed: int
    """Files that were new or changed this time."""
    removed: int
    """Files that had gone."""
    skipped: tuple[Skipped, ...]
    partly_read: tuple[Skipped, ...] = ()
    copies: int = 0
    """Documents that repeat another's text."""
    passed_over: Mapping[str, int] = field(default_factory=dict)
    """How many of each kind were not taken for documents."""
    notes: tuple[str, ...] = ()
    """Sentences on the whole, such as that a crawl was cut short."""


class Index(Protocol):
    """The index of one folder. Methods block, may be called from any thread, and may raise `IndexLost`."""

    def read_again(self, reason: str) -> None:
        """Count as changed each file that was not read, or not whole, for a reason with these words."""

    def compare(self, files: Iterable[File]) -> int:
        """Note what the folder holds now, and say how many of its files are new or changed."""

    def changed(self, after: str, limit: int) -> list[File]:
        """The next of those by path, each with its new stamp and its old digest."""

    def remove_missing(self, scope: Scope = WHOLE) -> int:
        """Forget the files that `compare` did not see, and say how many."""

    def remove(self, paths: Sequence[str]) -> None: ...

    def claim(self) -> bool:
        """Become the one process that indexes, unless another is."""

    def release(self) -> None: ...

    def store(self, updates: Sequence[Update], memos: Mapping[str, str] | None = None) -> None:
        """All in one commit. `memos` are what a crawl goes on from. An empty one is deleted."""

    def memos(self) -> dict[str, str]: ...

    def report(self, *, parsed: int, removed: int, scope: Scope = WHOLE) -> IndexReport: ...

    def search(
        self, query: str, limit: int, near: Sequence[int] = (), scope: Scope = WHOLE, period: Period = ALWAYS
    ) -> list[Hit]:
        """Best first, by words and by what `Vectors.nearest` gave. The best passages may take it past `limit`."""

    def survey(self, topic: str, scope: Scope = WHOLE, period: Period = ALWAYS) -> tuple[Subject, list[Hit]]:
        """The topic, weighed by how rare its words are here, and the documents whose title or headings name it."""

    def vectors(self, model: str, scope: Scope = WHOLE) -> Vectors: ...

    def entry(self, address: str) -> IndexEntry | None: ...
