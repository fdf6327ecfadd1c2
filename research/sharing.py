"""Let calls of the Python API that overlap in time share one toolbox, whichever thread they come from."""

import asyncio
import os
import threading
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from research.places import database_path
from research.wiring import Toolbox

T = TypeVar("T")


@dataclass
class _Shared:
    tools: Toolbox
    users: int = 0


_toolboxes: dict[tuple[asyncio.AbstractEventLoop, Path], _Shared] = {}
_loops: dict[int, asyncio.AbstractEventLoop] = {}
"""By process id: a forked child inherits this, but not the thread."""
_starting = threading.Lock()


@asynccontextmanager
async def shared_toolbox(db: str | os.PathLike[str] | None) -> AsyncIterator[Toolbox]:
    """The last user to leave closes it, so nothing stays open between calls."""
    key = (asyncio.get_running_loop(), database_path(db))
    shared = _toolboxes.setdefault(key, _Shared(Toolbox(key[1])))
    shared.users += 1
    try:
        yield shared.tools
    finally:
        shared.users -= 1
        if not shared.users:
            del _toolboxes[key]
            await shared.tools.__aexit__()


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """Run it on a loop of our own, since the caller's thread may be running one already, as a notebook's is."""
    if threading.current_thread().name == __name__:
        work.close()
        raise RuntimeError("research.run and research.resume cannot be called from on_event")
    ended = threading.Event()

    async def guarded() -> T | BaseException:
        try:
            return await work
        except (KeyboardInterrupt, SystemExit) as stop:  # raised by on_event; it must not stop the shared loop
            return stop
        finally:
            ended.set()

    future = asyncio.run_coroutine_threadsafe(guarded(), _background_loop())
    try:
        outcome = future.result()
    except KeyboardInterrupt:
        future.cancel()
        ended.wait(5)  # until the run's lock is free, so that it can be resumed at once
        raise
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome


def _background_loop() -> asyncio.AbstractEventLoop:
    with _starting:
        if os.getpid() not in _loops:
            _loops[os.getpid()] = loop = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name=__name__, daemon=True).start()
        return _loops[os.getpid()]
