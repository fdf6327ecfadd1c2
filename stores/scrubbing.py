"""Leave nothing of deleted rows in a database's files, without writing the whole of it anew.

`secure_delete` zeroes a row where it stands. But when rows move between pages, SQLite leaves copies of them in the
unused middle of those pages, and no statement short of `vacuum` clears that. So it is zeroed here, in the file, by
https://www.sqlite.org/fileformat2.html. Only bytes that SQLite never reads are changed, so neither a reader nor a crash
can tell. It is done with the log empty and the write lock held, when nothing else can write to the file.
"""

import os
import struct
from collections.abc import Iterator
from io import FileIO
from pathlib import Path

from sqlite_utils import Database

from orchestrator.errors import StorageError
from stores.database import plain_errors, transaction

WORTH_REWRITING = 0.25
"""When this much of the file is free, it is rewritten, to give the space back. Less is used again by later writes."""
_TRIES = 20
_INTERIOR, _LEAF = (2, 5), (10, 13)
_OPEN: dict[tuple[int, int], FileIO] = {}
"""Never closed: closing any descriptor of a file drops this process's POSIX locks on it, which SQLite relies on."""


def scrub(db: Database, path: Path) -> None:
    with plain_errors(path):
        pages, free = (db.execute(f"pragma {name}").fetchone()[0] for name in ("page_count", "freelist_count"))
        if free > WORTH_REWRITING * pages:
            db.execute("pragma temp_store = file")  # its copy may be larger than the memory
            db.execute("vacuum")
        for _ in range(_TRIES):
            if db.execute("pragma wal_checkpoint(truncate)").fetchone()[0]:
                raise StorageError(f"Another program is reading {path}.")
            with transaction(db):
                if Path(f"{path.resolve()}-wal").stat().st_size:  # a run wrote between the two
                    continue
                roots = [root for (root,) in db.execute("select rootpage from sqlite_master where rootpage > 0")]
                _Pages(path).zero_unused([1, *roots])
                # Connections hold pages as they were, and would write them back. A commit makes the others let go.
                db.execute("pragma shrink_memory")
                db.execute(f"pragma user_version = {db.execute('pragma user_version').fetchone()[0]}")
            return
        raise StorageError(f"Another program keeps writing to {path}.")


class _Pages:
    def __init__(self, path: Path) -> None:
        known = path.stat()
        if (key := (known.st_dev, known.st_ino)) not in _OPEN:
            _OPEN[key] = FileIO(os.open(path, os.O_RDWR | getattr(os, "O_BINARY", 0)), "r+", closefd=False)
        self._path, self._file = path, _OPEN[key]
        self._file.seek(0)
        header = self._file.read(100)
        size, self._first_trunk = struct.unpack_from(">H14xI", header, 16)
        self._size = 65536 if size == 1 else size
        self._usable, self._count = self._size - header[20], known.st_size // self._size
        self._seen = bytearray(self._count + 1)

    def zero_unused(self, roots: list[int]) -> None:
        """All is looked at before anything is written, so that a damaged file is left as it is."""
        try:
            stale = [*self._in_trees(roots), *self._in_free_pages()]
        except (struct.error, IndexError):
            raise self._damaged() from None
        for start, length in stale:
            self._file.seek(start)
            self._file.write(bytes(length))
        os.fsync(self._file.fileno())

    def _in_trees(self, level: list[int]) -> Iterator[tuple[int, int]]:
        """Overflow pages need no visit: they are never moved, and are zeroed when they are freed."""
        while level:
            numbers, level = sorted(level), []
            for number in numbers:
                page, head = self._read(number), 100 if number == 1 else 0
                kind, block, cells, content = struct.unpack_from(">BHHH", page, head)
                pointers, content = head + (12 if kind in _INTERIOR else 8), content or 65536
                starts = struct.unpack_from(f">{cells}H", page, pointers)
                if kind not in _INTERIOR + _LEAF or min(starts, default=content) < content:
                    raise self._damaged()
                if kind in _INTERIOR:  # each cell starts with a child, and the header ends with the last
                    level += (struct.unpack_from(">I", page, at)[0] for at in (*starts, head + 8))
                yield from self._unless_zero(number, page, pointers + 2 * cells, content)
                while block:  # the holes that rows left, if another program deleted them without `secure_delete`
                    following, length = struct.unpack_from(">HH", page, block)
                    end = block + length
                    if block < content or 0 < following < end or length < 4 or any(block <= at < end for at in starts):
                        raise self._damaged()
                    yield from self._unless_zero(number, page, block + 4, end)
                    block = following

    def _in_free_pages(self) -> Iterator[tuple[int, int]]:
        trunk = self._first_trunk
        while trunk:
            page = self._read(trunk)
            following, count = struct.unpack_from(">II", page)
            yield from self._unless_zero(trunk, page, 8 + 4 * count, self._usable)
            for number in sorted(struct.unpack_from(f">{count}I", page, 8)):
                yield from self._unless_zero(number, self._read(number), 0, self._usable)
            trunk = following

    def _read(self, number: int) -> bytes:
        if not number or self._seen[number]:
            raise self._damaged()
        self._seen[number] = 1
        self._file.seek((number - 1) * self._size)
        return self._file.read(self._size)

    def _unless_zero(self, number: int, page: bytes, start: int, end: int) -> list[tuple[int, int]]:
        if not start <= end <= self._usable:
            raise self._damaged()
        return [] if page[start:end] == bytes(end - start) else [((number - 1) * self._size + start, end - start)]

    def _damaged(self) -> StorageError:
        return StorageError(f"{self._path} is corrupt. It was left as it is; restore it or move it away.")
