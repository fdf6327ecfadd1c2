"""The local judge, loaded once for the whole process."""

import asyncio
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from importlib.util import find_spec
from typing import TypeVar

from orchestrator.errors import ServiceError
from orchestrator.ports.judge import Judge
from orchestrator.ports.progress import Progress

T = TypeVar("T")
_judges: dict[str, Judge] = {}
"""By the folder that the models came from."""
_loading = threading.Lock()


async def local_judge(progress: Progress, *, download: bool) -> Judge:
    """Raises `ServiceError` when the models are not to be had."""
    home = os.environ.get("RESEARCH_MODELS", "")

    def load() -> Judge:
        if not find_spec("onnxruntime"):
            raise ServiceError("onnxruntime is not installed; it comes with research-loop on Python 3.11 to 3.14")
        from adapters.judges.local import LocalJudge
        from adapters.models import store

        with _loading:
            if home not in _judges:
                _judges[home] = LocalJudge(store.load(progress, download=download))
        return _judges[home]

    return _judges.get(home) or await _in_background(load)


async def _in_background(work: Callable[[], T]) -> T:
    """Unlike `asyncio.to_thread`, Ctrl-C does not have to wait for a download to end."""
    done: Future[T] = Future()

    def run() -> None:
        if done.set_running_or_notify_cancel():
            try:
                done.set_result(work())
            except Exception as error:
                done.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(done)
