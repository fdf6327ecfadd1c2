"""One process owns a run at a time.

Why two runners cannot happen: events are read for resuming only once the run's lock is held, and the operating
system frees that lock when its holder dies, however it dies. Should a lock ever fail, as on a network disk, both
would write the same next `seq`, and the journal's primary key lets only one of them do so.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from orchestrator.errors import RunBusy
from stores.database import plain_errors

GLANCE_SECONDS = 0.2
"""Asking who owns a run takes its lock for an instant, so a would-be owner waits this long before giving up."""


@contextmanager
def owning(journal: Path, name: str, *, what: str = "Run") -> Iterator[None]:
    """Hold the lock of a run, or of anything else that has a name. Raises `RunBusy`."""
    from filelock import FileLock, Timeout

    lock = FileLock(_lock_file(journal, name), mode=0o600, thread_local=False)
    with plain_errors(journal):
        try:
            lock.acquire(timeout=GLANCE_SECONDS)
        except Timeout:
            raise RunBusy(
                f"{what} {name} is in the hands of another process. `research runs` shows its step."
            ) from None
    try:
        yield
    finally:
        lock.release()


def retire(journal: Path, name: str) -> None:
    """Remove the lock file of a finished run. Only then is that safe: nobody will drive the run again."""
    with suppress(OSError):
        _lock_file(journal, name).unlink()


def is_owned(journal: Path, name: str) -> bool:
    """Two who ask at once must not take each other for the owner."""
    if not (file := _lock_file(journal, name)).exists():
        return False
    try:
        if sys.platform == "win32":  # it has no shared lock of this kind, so the other's glance is waited out
            from filelock import FileLock

            with FileLock(file, timeout=GLANCE_SECONDS / 4, poll_interval=0.005):
                return False
        else:
            import fcntl

            with file.open("rb") as opened:
                fcntl.flock(opened, fcntl.LOCK_SH | fcntl.LOCK_NB)
                return False
    except (BlockingIOError, TimeoutError):
        return True
    except FileNotFoundError:
        return False


def _lock_file(journal: Path, name: str) -> Path:
    return journal.with_name(f"{journal.name}.locks") / name
