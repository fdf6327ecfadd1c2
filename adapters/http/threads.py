"""Blocking calls that cannot be cancelled."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class DetachedExecutor(Executor):
    """Gives each call its own thread. Unlike in a pool, one that hangs holds up neither the others nor the exit."""

    def __init__(self, **pool_options: object) -> None:
        """A `ThreadPoolExecutor`'s options are accepted, so that it can take the place of one."""

    def submit(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        outcome: Future[T] = Future()

        def run() -> None:
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(work(*args, **kwargs))
                except BaseException as error:
                    outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return outcome


async def detached(work: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, for work that may never end."""
    return await asyncio.wrap_future(DetachedExecutor().submit(work))
