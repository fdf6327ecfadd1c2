"""Write a file that the user named."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from orchestrator.errors import BadInput


@contextmanager
def replacing(path: Path, journal: Path, *, encoding: str = "utf-8") -> Iterator[TextIO]:
    """The file appears whole or not at all, and is never the database."""
    with replacing_file(path, journal) as draft, draft.open("w", encoding=encoding, newline="") as out:
        yield out


def writable(path: Path, journal: Path) -> Path:
    target = path.expanduser().resolve()
    if target.parent == journal.parent and target.name in (journal.name + end for end in ("", "-wal", "-shm")):
        raise BadInput(f"{path} is the database. Name another file.")
    if target.exists() and not target.is_file():
        raise BadInput(f"{path} is not a regular file. Name a file, or - for standard output.")
    if not target.parent.is_dir():
        raise BadInput(f"Cannot write {path}: the folder {target.parent} does not exist.")
    return target


@contextmanager
def replacing_file(path: Path, journal: Path) -> Iterator[Path]:
    """Yields the name to write under."""
    target = writable(path, journal)
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        yield draft
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)
