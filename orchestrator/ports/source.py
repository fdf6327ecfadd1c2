"""A place to search, which also opens what it found."""

from dataclasses import dataclass
from typing import Protocol

from orchestrator.model.document import Document
from orchestrator.model.values import Manifest, Query, Result
from orchestrator.ports.call import Call


@dataclass(frozen=True, slots=True)
class Found:
    """A search that was answered. No results means that there truly are none."""

    results: tuple[Result, ...]
    """Best first."""
    note: str = ""
    """Something for the answer's `gaps`, such as files that could not be read or engines that did not answer."""
    manifest: Manifest | None = None


@dataclass(frozen=True, slots=True)
class Page:
    """A result, opened."""

    document: Document
    url: str
    """Where the text was found, after redirects."""
    digest: str
    """SHA-256 of the content, in hex."""


@dataclass(frozen=True, slots=True)
class Reading:
    """How to open a result."""

    result: Result
    banned: frozenset[str] = frozenset()
    """Canonical addresses that no redirect may lead to."""
    again: bool = False
    """This run has opened it before: serve the stored text with no request, unless the cache has lost it."""


class SourcePlugin(Protocol):
    async def search(self, query: Query, call: Call) -> Found:
        """Raises `ServiceError` when it failed. A failure is never returned as empty."""

    async def read(self, reading: Reading, call: Call) -> Page:
        """One attempt, ending within `read_timeout`. Raises `Unreadable`. Only the machine tries again."""
