"""Every vector that was ever worked out, by its model and text. Indexes come and go, and embedding is dear."""

import hashlib
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlite_utils import Database

from orchestrator.errors import StorageError
from stores.database import discard, is_damage, open_database, plain_errors, transaction


def vectors_file(indexes: Path) -> Path:
    """In the folder of the indexes, unless `RESEARCH_VECTORS` names one that several databases share."""
    return Path(os.environ.get("RESEARCH_VECTORS") or indexes).expanduser() / "vectors.db"


class VectorCache:
    """It holds no text. The file is opened on first use; damaged, it starts afresh."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._db: Database | None = None
        self._lock = threading.Lock()

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def get(self, model: str, texts: Sequence[str]) -> dict[str, bytes]:
        with self._afresh_if_damaged():
            sql = "select vector from vectors where key = ?"
            rows = ((text, self._open().conn.execute(sql, (_key(model, text),)).fetchone()) for text in texts)
            return {text: row[0] for text, row in rows if row}
        return {}

    def put(self, model: str, vectors: Mapping[str, bytes]) -> None:
        with self._afresh_if_damaged(), transaction(db := self._open()):
            rows = ({"key": _key(model, text), "vector": vector} for text, vector in vectors.items())
            db.table("vectors").insert_all(rows, ignore=True)

    @contextmanager
    def _afresh_if_damaged(self) -> Iterator[None]:
        with self._lock:
            try:
                with plain_errors(self._file):
                    yield
            except StorageError as error:
                if not error.__cause__ or not is_damage(error):  # with no cause, the file is somebody else's
                    raise
                self._disconnect()
                discard(self._file)

    def _open(self) -> Database:
        self._db = self._db or open_database(self._file, [_create], durable=False, known_by="vectors")
        return self._db

    def _disconnect(self) -> None:
        if self._db:
            self._db.close()
        self._db = None


def _create(db: Database) -> None:
    db.create_table("vectors", {"key": bytes, "vector": bytes}, pk="key", not_null=["vector"])


def _key(model: str, text: str) -> bytes:
    return hashlib.sha256(f"{model}\n{text}".encode()).digest()[:16]
