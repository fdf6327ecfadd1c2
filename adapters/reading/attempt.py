"""One attempt at a page: its clock, and the requests made for it."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from functools import cached_property

from httpx import Cookies

from adapters.http.addresses import Endpoint, endpoint, named_by_sources, same_origin
from adapters.http.client import Http, NoReply, Refused, Reply, Service
from adapters.http.credentials import fingerprint
from orchestrator.errors import Unreadable
from orchestrator.ports.call import Call
from orchestrator.ports.pages import CachedPage
from orchestrator.ports.source import Reading


@dataclass(frozen=True)
class Access:
    """What a source brings to the reading of its results."""

    named: tuple[str, ...] = ()
    """The addresses that the user wrote for it. Its credentials go to their origins and no other."""
    credentials: Mapping[str, str] = field(default_factory=dict, repr=False)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.credentials)

    @cached_property
    def endpoints(self) -> frozenset[Endpoint]:
        return frozenset(place for url in self.named if (place := endpoint(url)))

    def headers_for(self, url: str) -> Mapping[str, str]:
        return self.credentials if self.credentials and any(same_origin(url, own) for own in self.named) else {}


@dataclass
class Attempt:
    http: Http
    reading: Reading
    call: Call
    access: Access
    clock: asyncio.Timeout
    cached: CachedPage | None
    no_store: bool = False
    """A reply that holds the page has forbidden keeping it."""

    def heed(self, reply: Reply) -> None:
        self.no_store |= reply.no_store and (reply.ok or reply.status == 304)

    @asynccontextmanager
    async def queueing(self, turn: AbstractAsyncContextManager[None]) -> AsyncIterator[None]:
        """Take a turn. The clock stands still meanwhile: our own queue is no fault of the page's."""
        now = asyncio.get_running_loop().time
        left = (self.clock.when() or 0.0) - now()
        if left <= 0:
            raise TimeoutError
        self.clock.reschedule(None)
        async with turn:
            self.clock.reschedule(now() + left)
            yield

    def trusts(self, url: str) -> bool:
        place = endpoint(url)
        return place in self.access.endpoints or place in named_by_sources(self.call.settings)

    async def get(
        self,
        name: str,
        url: str,
        headers: Mapping[str, str],
        max_bytes: int,
        *,
        cut: bool = False,
        trusted: bool = False,
        cookies: Cookies | None = None,
    ) -> Reply:
        """One request, which `requests` lists under `name`. Raises `Unreadable`, from `Refused` if it was not sent."""
        service = Service(name, max_bytes=max_bytes, trusted=trusted or self.trusts(url))
        headers = {**headers, **self.access.headers_for(url)}
        try:
            reply = await self.http.fetch(self.call, service, "GET", url, headers=headers, cut=cut, cookies=cookies)
        except Refused as error:
            raise Unreadable(str(error)) from error
        except NoReply as error:
            raise Unreadable(str(error), may_pass=error.may_pass) from None
        if name != "robots":
            self.heed(reply)
        return reply
