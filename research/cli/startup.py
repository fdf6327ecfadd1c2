"""Keep the command's process from loading what it will not use. A program that imports `research` is left alone.

Two libraries import more if they can, and have no switch for it. Refusing those imports saves 200 ms of CPU, a sixth
of a whole question: 120 for numpy and 80 for httpx's command line (medians of three, on Python 3.11).
"""

import gc
import os
import signal
import sys


class _NoArraysForSqliteUtils:
    """sqlite-utils imports numpy and pandas if it can, to know their column types."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        loading = "sqlite_utils" in sys.modules and not hasattr(sys.modules["sqlite_utils"], "Database")
        if loading and name in ("numpy", "pandas"):
            raise ModuleNotFoundError(name)


def start_lean() -> None:
    sys.meta_path.insert(0, _NoArraysForSqliteUtils)
    # httpx loads its own command line, with rich and pygments, unless that import fails.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them reads every package's metadata
    gc.set_threshold(200_000, 20, 20)  # imports make many objects and no garbage


def begin_loading() -> None:
    """Ctrl-C ends the process at once. Raised inside an import, it would print a traceback or be lost."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _leave)


def end_loading() -> None:
    """From here on there may be something to save."""
    if signal.getsignal(signal.SIGINT) is _leave:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _leave(*_: object) -> None:
    os._exit(130)


def end_lean() -> None:
    gc.freeze()  # or the interpreter spends its last moments collecting what the system is about to free
