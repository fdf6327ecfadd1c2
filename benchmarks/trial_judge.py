"""The local judge with other weights than those that ship, and with each model's outputs kept on disk."""

import hashlib
import pickle
import sqlite3
import threading
from collections.abc import Callable
from pathlib import Path

from adapters.judges.local import LocalJudge
from adapters.judges.local.calibration import Calibration
from adapters.models import store
from research.wiring import Toolbox


class Trial(Toolbox):
    """Indexes and embeds as a batch does."""

    def __init__(self, db: Path, calibration: Calibration) -> None:
        super().__init__(db, patient=True)
        self._judge = LocalJudge(store.load(download=True), calibration)

    async def open(self, role, name, settings):
        return self._judge if name == "local" else await super().open(role, name, settings)


def remember(file: Path) -> None:
    """The models give the same for the same text, so a second pass costs little. Delete the file if they change."""
    db, lock = sqlite3.connect(file, isolation_level=None, timeout=60, check_same_thread=False), threading.Lock()
    db.executescript(
        "pragma journal_mode=wal; pragma synchronous=off;"
        "create table if not exists m (k blob primary key, v blob) without rowid"
    )

    def kept(name: str, work: Callable) -> Callable:
        def answer(*texts: str) -> object:
            key = hashlib.md5(repr((name, texts)).encode()).digest()
            with lock:
                row = db.execute("select v from m where k = ?", (key,)).fetchone()
            if row:
                return pickle.loads(row[0])
            value = work(*texts)
            with lock:
                db.execute("insert or ignore into m values (?, ?)", (key, pickle.dumps(value)))
            return value

        return answer

    models, entailer = store.load(download=True), store.ENTAILER.get(download=True)
    models.ranker.score = kept("ranker", models.ranker.score)
    models.reader.read = kept("reader", models.reader.read)
    models.embedder.compare = kept("embedder", models.embedder.compare)
    entailer.weigh = kept("entailer", entailer.weigh)
