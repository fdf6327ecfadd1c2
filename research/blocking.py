"""Wait for a coroutine from any thread, even one whose own loop is running, as a notebook's is."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")
_loops: dict[int, asyncio.AbstractEventLoop] = {}
"""By process id: a forked child inherits this, but not the thread."""
_starting = threading.Lock()


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """All callers share one loop on a thread of its own, and so can share a toolbox."""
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
