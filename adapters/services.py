"""What a plug-in is handed when it is made. Each is opened on first use, and shared by all the runs of a process."""

import os
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Protocol

from orchestrator.ports.progress import Progress

if TYPE_CHECKING:
    from adapters.formats.pool import Parsers
    from adapters.http.client import Http
    from adapters.reading.reader import PageReader
    from orchestrator.ports.index import Index
    from orchestrator.ports.manifests import Manifests
    from orchestrator.ports.pages import PageStore


class Services(Protocol):
    progress: Progress
    patient: bool
    """Many questions will follow, as in a batch, so preparing for them is worth minutes."""
    db: "str | os.PathLike[str] | None"
    """The database as the user named it, for a command that is to be given the same."""

    @property
    def http(self) -> "Http":
        """The one HTTP layer: it keeps the address rules and rates, retries, and records each request."""

    @property
    def reader(self) -> "PageReader": ...

    @property
    def parsers(self) -> "Parsers": ...

    @property
    def pages(self) -> "PageStore": ...

    @property
    def manifests(self) -> "Manifests": ...

    def document_index(self, name: str) -> "Index":
        """The index of one collection. The same name gives the same index in a later process.

        Name it as the source's options do, so that `research purge` can tell whose it is.
        """

    def on_close(self, close: Callable[[], Awaitable[None] | None]) -> None:
        """Have this called when no run needs the plug-in any more."""
