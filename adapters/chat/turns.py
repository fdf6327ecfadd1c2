"""When a request may leave, and how long the server may then be silent."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from adapters.http import pacing
from orchestrator.ports.call import Call


class Silent(Exception):
    """The model wrote nothing for the whole of the timeout."""


class Turns:
    """Few local servers say how many requests they take at once, so that is learnt.

    While such a server works on one of our requests, the others are in its queue and their silence does not count.
    Once one has had to wait there for longer than the timeout, requests go one at a time.
    """

    def __init__(self, url: str, timeout: float, *, at_once: int | None, may_queue: bool) -> None:
        self._url, self._timeout, self._at_once, self._may_queue = url, timeout, at_once, may_queue
        self._unheard: set[asyncio.Timeout] = set()

    @asynccontextmanager
    async def turn(self, call: Call) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            if self._at_once:
                with call.queueing():
                    await stack.enter_async_context(pacing.turn(("chat", self._url), self._at_once))
            yield

    @asynccontextmanager
    async def silence(self) -> AsyncIterator[Callable[[], None]]:
        """Call what it gives at each sign of work. Raises `Silent`."""
        now = asyncio.get_running_loop().time
        sent, limit = now(), asyncio.timeout(self._timeout)

        def heard() -> None:
            if limit in self._unheard and now() - sent > self._timeout:
                self._at_once = self._at_once or 1
            self._unheard.discard(limit)
            for each in (limit, *self._unheard):
                if not each.expired():
                    each.reschedule(now() + self._timeout)

        try:
            async with limit:
                if self._may_queue:
                    self._unheard.add(limit)
                try:
                    yield heard
                finally:
                    self._unheard.discard(limit)
        except TimeoutError:
            raise Silent from None
