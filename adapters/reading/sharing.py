"""Let runs that want the same thing at the same time share one attempt."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from copy import copy
from typing import Generic, TypeVar

from orchestrator.errors import Unreadable

T = TypeVar("T")


class Shared(Generic[T]):
    """The first to ask does the work, as part of its own run. If that run is cut short, the next takes over."""

    def __init__(self) -> None:
        self._going: dict[Hashable, asyncio.Future[T | Unreadable | None]] = {}

    async def do(self, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
        while going := self._going.get(key):
            theirs = await asyncio.shield(going)
            if isinstance(theirs, Unreadable):
                raise copy(theirs)
            if theirs is not None:
                return theirs
        self._going[key] = asyncio.get_running_loop().create_future()
        outcome: T | Unreadable | None = None
        try:
            outcome = value = await work()
        except Unreadable as error:
            outcome = error
            raise
        finally:
            self._going.pop(key).set_result(outcome)
        return value
