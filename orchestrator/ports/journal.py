"""Where a run's events are kept."""

from collections.abc import Awaitable, Sequence
from typing import Protocol

from orchestrator.model.events import Entry


class JournalWriter(Protocol):
    def append(self, entries: Sequence[Entry]) -> Awaitable[None]:
        """Commit entries of one run, all or none, in the order of the calls. Raises `StorageError`."""
