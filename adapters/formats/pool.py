"""Parsing in worker processes, so that a parse can be killed, and one that crashes or hangs harms no other.

Each worker has a thread that waits on its pipes. Unlike asyncio's own subprocesses, that works on every event loop,
in every thread and on Windows.
"""

import asyncio
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from adapters import registry
from adapters.formats.limits import MAX_BYTES, MAX_SECONDS, too_large
from adapters.formats.worker import WORKING, receive, send
from orchestrator.errors import Unreadable
from orchestrator.model.document import Document

_START = "import sys; sys.path[:] = sys.argv[1:]; from adapters.formats.worker import main; main()"
_WORTH_A_PROCESS = 0.25
"""Seconds spent queueing, in all, before a second worker pays for its start."""
_STUCK = 0.5
"""When every worker has been on one document this long, whoever waits gets a worker of their own."""
_MAX_WORKERS = 16


class Parsers:
    """One for each event loop. No process starts until it is needed."""

    def __init__(self, *, seconds: float = MAX_SECONDS) -> None:
        self.size = min(os.cpu_count() or 1, 4)
        """How many workers are kept."""
        self._seconds = seconds
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, float] = {}
        self._queued = 0.0
        self._turn = asyncio.Lock()
        self._freed = asyncio.Event()

    def warm(self) -> None:
        """Start a worker now, without waiting for it."""
        if not self._idle and not self._busy:
            self._idle.append(_Worker())

    async def parse(self, data: bytes, *, content_type: str = "", name: str = "", web: bool = False) -> Document:
        """Raises `Unreadable`. Cancelling it kills the parse."""
        if len(data) > MAX_BYTES:
            raise Unreadable(too_large(MAX_BYTES))
        worker = await self._take()
        try:
            reply = await worker.ask((self._seconds + 1, bytes(data), content_type, name, web), self._seconds)
        except BaseException as error:
            worker.kill()
            if isinstance(error, TimeoutError):
                raise Unreadable(f"reading it took more than {self._seconds:g} seconds") from None
            raise
        else:
            if len(self._idle) < self.size:
                self._idle.append(worker)
            else:
                worker.kill()
        finally:
            del self._busy[worker]
            self._freed.set()
        if isinstance(reply, Unreadable):
            raise reply
        return reply

    async def aclose(self) -> None:
        workers, self._idle = [*self._idle, *self._busy], []
        for worker in workers:
            worker.kill()
        for worker in workers:
            await asyncio.wrap_future(worker.ended)

    async def _take(self) -> "_Worker":
        async with self._turn:  # first come, first served; only the first in line watches the clock
            while not (worker := self._available()):
                self._freed.clear()
                began = time.monotonic()
                with suppress(TimeoutError):
                    async with asyncio.timeout(0.05):
                        await self._freed.wait()
                self._queued += time.monotonic() - began
            self._busy[worker] = time.monotonic()
            return worker

    def _available(self) -> "_Worker | None":
        while self._idle:
            if (worker := self._idle.pop()).alive:
                return worker
            worker.kill()
        if not self._busy or (len(self._busy) < self.size and self._queued > _WORTH_A_PROCESS):
            return _Worker()
        stuck = time.monotonic() - max(self._busy.values()) > _STUCK
        return _Worker() if stuck and len(self._busy) < _MAX_WORKERS else None


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._heard = 0.0
        self._ready = False
        self._killed = False
        self._lock = threading.Lock()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="parser")
        self.ended = self._thread.submit(self._start)
        """After `kill`, done when the process is gone."""

    @property
    def alive(self) -> bool:
        return not self._killed and (self._process is None or self._process.poll() is None)

    async def ask(self, request: tuple[Any, ...], seconds: float) -> Document | Unreadable:
        """Raises TimeoutError when so many seconds pass with no sign of progress."""
        self._heard = time.monotonic()
        reply = asyncio.wrap_future(self._thread.submit(self._exchange, request))
        try:
            while not reply.done():
                if (left := self._heard + seconds - time.monotonic()) <= 0:
                    raise TimeoutError
                await asyncio.wait([reply], timeout=left)
            return reply.result()
        finally:
            reply.cancel()

    def kill(self) -> None:
        with self._lock:
            if self._killed:
                return
            self._killed = True
        if self._process:
            self._process.kill()
        self.ended = self._thread.submit(self._reap)
        self._thread.shutdown(wait=False)

    def _start(self) -> None:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *import_path()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Out of the terminal's reach: Ctrl-C is the parent's to handle.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        with self._lock:
            self._process = process
            if self._killed:
                process.kill()
        assert process.stdin and process.stdout
        send(process.stdin, registry.targets("format"))
        self._ready = receive(process.stdout) == "ready"

    def _exchange(self, request: tuple[Any, ...]) -> Document | Unreadable:
        if not self._ready:
            raise Unreadable("the parsing process could not be started", may_pass=True)
        assert self._process and self._process.stdin and self._process.stdout
        try:
            send(self._process.stdin, request)
            while (reply := receive(self._process.stdout)) == WORKING:
                self._heard = time.monotonic()
        except (OSError, EOFError, ValueError):
            raise Unreadable("the parser crashed on it", may_pass=True) from None  # it may have been killed
        return Unreadable(reply[0], may_pass=reply[1]) if isinstance(reply, tuple) else Document.unpacked(reply)

    def _reap(self) -> None:
        if self._process:
            with suppress(OSError), self._process:  # leaving it closes the pipes and waits
                self._process.kill()


def import_path() -> list[str]:
    """This process's own, less the current directory, which may be a folder of other people's files."""
    here = os.path.realpath(os.curdir)
    return [*(entry for entry in sys.path if os.path.realpath(entry) != here), str(Path(__file__).parents[2])]
