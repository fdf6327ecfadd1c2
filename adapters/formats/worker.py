"""The parsing process: one request in, one reply out, until its input closes. It imports as little as it can."""

import faulthandler
import marshal
import os
import signal
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

from adapters import registry
from adapters.formats.limits import MAX_MEMORY_BYTES
from orchestrator.errors import Unreadable

WORKING = "working"
_job: tuple[float, IO[bytes]] | None = None
"""The time limit of the request in hand, and where its reply goes."""


def send(pipe: IO[bytes], message: Any) -> None:
    body = marshal.dumps(message)
    pipe.write(len(body).to_bytes(8))
    pipe.write(body)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """Raises EOFError when the other process has gone."""
    return marshal.loads(pipe.read(int.from_bytes(pipe.read(8))))


def more_time() -> None:
    """For a reader whose work is slow by nature, as OCR is: the time limit starts anew. Outside a worker, nothing."""
    if _job:
        end_after(_job[0])
        send(_job[1], WORKING)


def main() -> None:
    global _job
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    asked, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # On Windows, a library that looks at stdin as it loads (numpy does) waits for as long as a thread is reading it.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # whatever a library prints must not pass for a reply
    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(asked, requests), daemon=True).start()
    cap_memory()
    sys.setrecursionlimit(6000)  # tags that are never closed nest deeply
    registry.handed_down["format"] = requests.get()
    _answer(b"<p>Ready</p>", "text/html", "", True)  # most of what comes is HTML, and a warm worker has it ready

    send(replies, "ready")
    while True:
        seconds, *request = requests.get()
        _job = seconds, replies
        end_after(seconds)
        reply = _answer(*request)
        end_after(0)
        send(replies, reply)


def end_after(seconds: float) -> None:
    """Or never, given 0. It needs no interpreter lock, so it ends even native code that hangs with its parent dead."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)  # which costs a thread for each document
    else:
        faulthandler.cancel_dump_traceback_later()


def _listen(pipe: IO[bytes], requests: "SimpleQueue[Any]") -> None:
    """The input closes however the parent dies, and this thread sees that even during a parse."""
    try:
        while True:
            requests.put(receive(pipe))
    finally:
        os._exit(0)


def cap_memory() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # a lower cap is set already
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))


def _answer(data: bytes, content_type: str, name: str, web: bool) -> Any:
    """The document as plain values, or the reason why there is none and whether that may pass."""
    from adapters.formats.parse import parse

    try:
        return parse(data, content_type=content_type, name=name, web=web).packed()
    except Unreadable as error:
        return str(error), error.may_pass
    except RecursionError:
        return "it is nested too deeply", False
    except MemoryError:
        return "reading it takes too much memory", False
    except Exception as error:  # a plug-in gave something that is not blocks of text
        return f"it could not be parsed ({type(error).__name__})", False
