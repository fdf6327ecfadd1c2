"""Deleted rows leave no bytes behind, though the file is not written anew."""

import random
import re
import sqlite3
from contextlib import closing

import pytest

from orchestrator.errors import StorageError
from stores.database import open_database, transaction
from stores.scrubbing import scrub


def create(db):
    db.execute("create table notes (word text primary key, text text) without rowid")


def filled(path, *, secure=True):
    """Words in no order, so that pages split and rows move. Gives the words that were deleted, and the rows left."""
    db, rng = open_database(path, [create], durable=False), random.Random(1)
    words = [f"word{rng.getrandbits(48):012x}" for _ in range(4000)]
    with transaction(db):
        db.conn.executemany(
            "insert into notes values (?, ?)", ((w, w * rng.choice([1, 9, 9, 40, 40, 200])) for w in words)
        )
    db.execute(f"pragma secure_delete = {int(secure)}")  # another program may delete without it
    with transaction(db):
        db.conn.executemany("delete from notes where word = ?", zip(gone := words[::7]))
    db.execute("pragma wal_checkpoint(truncate)")
    return db, set(gone), db.execute("select * from notes").fetchall()


def words_in(path):
    stored = b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*") if "shm" not in file.suffix)
    return {word.decode() for word in re.findall(rb"word[0-9a-f]{12}", stored)}


@pytest.mark.parametrize("secure", [True, False])
def test_copies_that_secure_delete_misses_are_gone_and_all_else_stays(tmp_path, secure):
    db, gone, left = filled(path := tmp_path / "notes.db", secure=secure)
    with closing(db), closing(sqlite3.connect(path, isolation_level=None)) as other:
        size = path.stat().st_size
        assert gone & words_in(path) and other.execute("select count(word) from notes").fetchone() == (len(left),)
        scrub(db, path)
        assert path.stat().st_size == size and not gone & words_in(path)
        assert other.execute("select * from notes").fetchall() == left
        for connection in (db.conn, other):  # neither writes back a page as it remembers it
            connection.execute("update notes set word = upper(word) where word like '%0'")
            assert connection.execute("pragma integrity_check").fetchall() == [("ok",)]
        assert not gone & words_in(path)


def test_a_file_that_is_mostly_free_shrinks(tmp_path):
    db, *_ = filled(path := tmp_path / "notes.db")
    with closing(db):
        db.execute("delete from notes where word > 'word001'")
        scrub(db, path)
    assert path.stat().st_size < 100_000 and len(words_in(path)) < 10


def test_a_damaged_file_is_left_as_it_is(tmp_path):
    db, *_ = filled(path := tmp_path / "notes.db")
    db.close()
    with path.open("r+b") as file:
        file.seek(4096 * 2)
        file.write(b"\x07")
    before = path.read_bytes()
    with closing(open_database(path, [create], durable=False)) as db, pytest.raises(StorageError, match="corrupt"):
        scrub(db, path)
    assert path.read_bytes() == before
