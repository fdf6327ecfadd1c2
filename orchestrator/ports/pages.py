"""Where the text of pages is kept between readings."""

from dataclasses import dataclass
from typing import Protocol

from orchestrator.ports.source import Page


@dataclass(frozen=True, slots=True)
class CachedPage:
    """A page as last read, and what lets its server say that it has not changed."""

    page: Page
    etag: str = ""
    last_modified: str = ""
    no_store: bool = False
    """Its server forbids keeping it: it stays in memory alone, and a copy from before is deleted."""


class PageStore(Protocol):
    """`credentials` is the fingerprint of what the page was read with, and empty for none. It must match exactly."""

    async def get(self, url: str, credentials: str = "") -> CachedPage | None:
        """None too when the cache cannot be read."""

    async def put(self, url: str, credentials: str, cached: CachedPage) -> None:
        """Never fails: a page that cannot be kept is fetched again."""
