"""What the web sources have in common: their results are pages, which the reader opens."""

from urllib.parse import urlsplit

from adapters.http.client import Http
from adapters.http.credentials import headers_from_env
from adapters.reading.attempt import Access
from adapters.reading.reader import PageReader
from orchestrator.model.settings import SourceSpec
from orchestrator.ports.call import Call
from orchestrator.ports.source import Page, Reading


class PageSource:
    """A source whose results are web pages."""

    def __init__(self, spec: SourceSpec, http: Http, reader: PageReader, *addresses: str) -> None:
        self.addresses: tuple[str, ...] = addresses
        """What it will talk to, apart from the pages that it finds."""
        self._http, self._reader = http, reader
        self._access = Access((spec.target, *spec.urls), headers_from_env(spec.header_env))

    async def read(self, reading: Reading, call: Call) -> Page:
        return await self._reader.read(reading, call, self._access)


def search_url(address: str, path: str = "/search") -> str:
    """Where to search, given a service's base address or the whole of it."""
    parts = urlsplit(address)
    base = parts.path.rstrip("/")
    return parts._replace(path=base if base.endswith("/search") else base + path, fragment="").geturl()
