"""How many requests go out at once, and how often.

The state belongs to the process and not to an event loop, so runs started from several threads share it too.
"""

import asyncio
import threading
import time
from collections import OrderedDict, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from concurrent.futures import Future
from contextlib import asynccontextmanager

Sleep = Callable[[float], Awaitable[None]]


class _Line:
    """Those who wait for one thing, first come first served."""

    def __init__(self) -> None:
        self.waiting: OrderedDict[Future[None], int] = OrderedDict()
        self.inside: set[Future[None]] = set()

    def admit(self) -> None:
        while self.waiting and len(self.inside) < next(iter(self.waiting.values())):
            ticket, _ = self.waiting.popitem(last=False)
            if ticket.set_running_or_notify_cancel():
                self.inside.add(ticket)
                ticket.set_result(None)


_lock = threading.RLock()
_lines: dict[Hashable, _Line] = {}
_booked_until: dict[Hashable, float] = {}
_closed_until: dict[Hashable, float] = {}
_taken: dict[Hashable, deque[tuple[float, float]]] = {}
"""When each share of an allowance comes back, and its size."""


@asynccontextmanager
async def turn(key: Hashable, at_once: int) -> AsyncIterator[None]:
    """Wait until fewer than `at_once` others hold a turn at `key`."""
    ticket: Future[None] = Future()
    with _lock:
        line = _lines.setdefault(key, _Line())
        line.waiting[ticket] = at_once
        line.admit()
    try:
        if not ticket.done():
            await asyncio.wrap_future(ticket)
        yield
    finally:
        with _lock:
            line.waiting.pop(ticket, None)
            line.inside.discard(ticket)
            line.admit()
            if not line.inside and _lines.get(key) is line:
                del _lines[key]


async def pace(key: Hashable, per_minute: float | None, sleep: Sleep) -> None:
    """Wait until a request to `key` fits its rate. After a quiet spell, one second's worth may go at once."""
    if per_minute is None and _closed_until.get(key, 0.0) <= time.monotonic():
        return
    # Only the head of the line books a time, so a run that is cancelled while waiting costs the others nothing.
    async with turn(("pace", key), 1):
        now = time.monotonic()
        start = max(now, _closed_until.get(key, 0.0))
        if per_minute is not None:
            interval = 60 / per_minute
            booked = _booked_until.get(key, 0.0)
            start = max(start, booked - max(0.0, 1 - interval))
            _booked_until[key] = max(booked, start) + interval
        if start > now:
            await sleep(start - now)


async def ration(key: Hashable, share: float, seconds: float, sleep: Sleep) -> None:
    """Wait until this share of an allowance is free, and take it for `seconds`. One above the whole waits for all."""
    async with turn(("ration", key), 1):
        taken, now = _taken.setdefault(key, deque()), time.monotonic()
        while taken and (taken[0][0] <= now or sum(size for _, size in taken) + share > 1 + 1e-9):
            if (back := taken[0][0]) > now:
                await sleep(back - now)
                now = max(back, time.monotonic())
            taken.popleft()
        taken.append((now + seconds, share))


def hold_back(key: Hashable, seconds: float) -> None:
    """A service that tells one run to wait means all of them."""
    now = time.monotonic()
    with _lock:
        for over in [other for other, until in _closed_until.items() if until <= now]:
            del _closed_until[over]
        _closed_until[key] = max(_closed_until.get(key, 0.0), now + seconds)
