"""A place to search, which also opens what it found."""

import hashlib
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from orchestrator.errors import BadInput
from orchestrator.model.document import Document
from orchestrator.model.settings import Section
from orchestrator.model.values import Manifest, Query, Result, Traits
from orchestrator.ports.call import Call
from orchestrator.text.passages import cut_text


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
    abstract_only: str = ""
    """Of a paper: why this is only its abstract."""

    @classmethod
    def of_text(cls, text: str, *, url: str, title: str = "") -> Self:
        """From text with no markup."""
        return cls(Document(title, cut_text(text)), url, hashlib.sha256(text.encode(errors="replace")).hexdigest())


@dataclass(frozen=True, slots=True)
class Reading:
    """How to open a result."""

    result: Result
    banned: frozenset[str] = frozenset()
    """Canonical addresses that no redirect may lead to."""
    again: bool = False
    """This run has opened it before: serve the stored text with no request, unless the cache has lost it."""


class SourceOptions(Section):
    """What a question file may say of a source. The field `target`, if there is one, is the value after its name."""


class SourcePlugin(ABC):
    """One is made for all the runs of a process that give it the same options."""

    Options: ClassVar[type[SourceOptions]] = SourceOptions
    traits = Traits()
    addresses: tuple[str, ...] = ()
    """What it will talk to. `private: true` refuses a source that sends queries and names none."""

    def __init__(self, options: Any, services: Any) -> None:
        """Raises `BadInput` for a missing key. It opens nothing: that is for `prepare`."""
        self.options, self.services = options, services

    async def prepare(self, call: Call) -> None:  # noqa: B027
        """Called before each run, with its settings. It does not count as working time."""

    @abstractmethod
    async def search(self, query: Query, call: Call) -> Found:
        """Raises `ServiceError` when it failed. A failure is never returned as empty."""

    @abstractmethod
    async def read(self, reading: Reading, call: Call) -> Page:
        """One attempt, ending within `read_timeout`. Raises `Unreadable`. Only the machine tries again."""

    async def reread(self, reading: Reading, call: Call) -> Page:
        """For `research recheck`: the result as it is now. A source whose `read` serves an older copy overrides it."""
        with suppress(BadInput):  # reading tells what became of this very result
            await self.prepare(call)
        return await self.read(reading, call)
