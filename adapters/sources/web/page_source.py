"""What the web sources have in common: their results are pages, which the reader opens."""

from urllib.parse import urlsplit

from pydantic import AfterValidator

from adapters.http.credentials import headers_from_env
from adapters.reading.attempt import Access
from adapters.services import Services
from orchestrator.model.settings import http_url
from orchestrator.model.values import Traits
from orchestrator.ports.call import Call
from orchestrator.ports.source import Page, Reading, SourceOptions, SourcePlugin


class PageSource(SourcePlugin):
    """A source whose results are web pages. Its `header_env` goes to the addresses in its `target`, and no other."""

    traits = Traits(returns="addresses")

    def __init__(self, options: SourceOptions, services: Services, *addresses: str) -> None:
        super().__init__(options, services)
        self.addresses = addresses or self.addresses
        self._http, self._reader = services.http, services.reader
        named = getattr(options, "target", ())
        credentials = headers_from_env(getattr(options, "header_env", {}))
        self._access = Access((named,) if isinstance(named, str) else named, credentials)

    async def read(self, reading: Reading, call: Call) -> Page:
        return await self._reader.read(reading, call, self._access)


def other_server(name: str) -> AfterValidator:
    """For the `target` of a service with a key, which is what people tend to write there."""

    def checked(target: str) -> str:
        if "://" not in target:
            raise ValueError(f"write '- {name}' alone; its key comes from the variable {name.upper()}_API_KEY")
        return http_url(target)

    return AfterValidator(checked)


def search_url(address: str, path: str = "/search") -> str:
    """Where to search, given a service's base address or the whole of it."""
    parts = urlsplit(address)
    base = parts.path.rstrip("/")
    return parts._replace(path=base if base.endswith("/search") else base + path, fragment="").geturl()
