"""How passages are found by meaning: what is embedded of each, and how an index holds and searches the vectors.

An index has its own copy of them, in blocks of neighbouring passages. A search streams the blocks, so it is quick and
its memory is flat. A change to a passage deletes its block, which is then made again from the vector cache.
"""

import hashlib
import json
import random
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

import numpy as np
from sqlite_utils import Database

from orchestrator.errors import BadReply
from orchestrator.ports.embedder import Vector
from orchestrator.ports.index import Scope
from stores.caches.document_index import held_paths
from stores.caches.index_tables import BLOCK
from stores.caches.passage_search import OF_PATHS
from stores.caches.vector_cache import VectorCache
from stores.database import transaction

_LONG = 900
"""Characters. A model reads only the start of a text, so a long list or table gets a vector for each half."""
_NEAREST = 100
_UNRELATED = 0.2
"""A cosine below this is chance. Without a floor, every question would find something."""


class PassageVectors:
    """The `Vectors` port. Each scope has blocks of its own, so that what it leaves out never reaches an embedder."""

    def __init__(
        self, index: Callable[[], AbstractContextManager[Database]], cache: VectorCache, model: str, scope: Scope
    ) -> None:
        self._index, self._cache, self._model, self._scope = index, cache, model, scope
        self._name = f"{model} {hashlib.sha256(scope.name.encode()).hexdigest()[:16]}" if scope.name else model
        # Processes that embed one folder at once each begin somewhere else, and so share the work.
        self._start = random.random()

    def left(self) -> int:
        with self._index() as db:
            sql = "select count(*) from passages where id between ? and ?"
            return sum(db.execute(sql, _bounds(block)).fetchone()[0] for block in self._unfilled(db))

    def missing(self, limit: int) -> list[str]:
        with self._index() as db:
            blocks = self._unfilled(db)
        lacking: dict[str, None] = {}
        for block in blocks:
            lacking |= dict.fromkeys(self._fill(block))
            if len(lacking) >= limit:
                break
        return list(lacking)[:limit]

    def keep(self, texts: Sequence[str], vectors: Sequence[Vector]) -> None:
        self._cache.put(self._model, dict(zip(texts, map(_packed, vectors), strict=True)))

    def nearest(self, vector: Vector) -> list[int]:
        asked = vector / (np.linalg.norm(vector) or 1)
        layout = np.dtype([("scale", "<f4"), ("steps", "i1", len(asked))])
        numbers, cosines = [np.empty(0, np.int64)], [np.empty(0, np.float32)]
        with self._index() as db:
            sql = "select passages, vectors from vector_blocks where model = ? order by block"
            for passages, vectors in db.execute(sql, (self._name,)):
                numbers.append(np.frombuffer(passages, "<i8"))
                if len(vectors) != len(numbers[-1]) * layout.itemsize:
                    raise BadReply("its vectors have changed in size since the passages were embedded")
                rows = np.frombuffer(vectors, layout)
                # Not `@`: the threads of numpy's BLAS would spin, at many times the cost of the sums.
                cosines.append(np.einsum("ij,j->i", rows["steps"].astype(np.float32), asked) * rows["scale"])
        every, closeness = np.concatenate(numbers), np.concatenate(cosines)
        related = np.flatnonzero(closeness >= _UNRELATED)
        return [int(n) for n in every[related[np.argsort(-closeness[related], kind="stable")[:_NEAREST]]]]

    def _unfilled(self, db: Database) -> list[int]:
        (last,) = db.execute("select coalesce(max(id), -1) from passages").fetchone()
        filled = {block for (block,) in db.execute("select block from vector_blocks where model = ?", (self._name,))}
        if (paths := held_paths(db, self._scope)) is not None:
            held = db.execute(f"select distinct id / {BLOCK} from ({OF_PATHS})", {"paths": json.dumps(paths)})
            return [block for (block,) in held if block not in filled]
        count = last // BLOCK + 1
        first = int(self._start * count)
        return [block for block in (*range(first, count), *range(first)) if block not in filled]

    def _fill(self, block: int) -> list[str]:
        """Or else give the texts that have no vector. One transaction, so that no edit comes between."""
        with self._index() as db, transaction(db):
            rows = db.execute(
                "select p.id, path, title, place, text from passages p join documents d on d.id = p.document "
                "where p.id between ? and ? and not hidden order by p.id",
                _bounds(block),
            ).fetchall()
            wordings = [
                (n, text) for n, path, *passage in rows if self._scope.holds(path) for text in _wordings(*passage)
            ]
            texts = [text for _, text in wordings]
            known = self._cache.get(self._model, texts)
            if not (lacking := [text for text in texts if text not in known]):
                numbers = np.array([number for number, _ in wordings], "<i8").tobytes()
                row = (block, self._name, numbers, b"".join(known[text] for text in texts))
                db.execute("insert or replace into vector_blocks values (?, ?, ?, ?)", row)
        return lacking


def _bounds(block: int) -> tuple[int, int]:
    return block * BLOCK, (block + 1) * BLOCK - 1


def _wordings(title: str, where: str, text: str) -> list[str]:
    """A passage seldom says what it is about, so it goes under its title and its last two headings."""
    labels = dict.fromkeys(label[:100] for label in (title, *where.split(" > ")[-2:]) if label)
    middle = text.find(" ", len(text) // 2)
    parts = [text[:middle], text[middle + 1 :]] if len(text) > _LONG and middle > 0 else [text]
    return [f"{' > '.join(labels)}: {part}" if labels else part for part in parts]


def _packed(vector: Vector) -> bytes:
    """A byte for each number, after the scale that gives them a length of one."""
    steps = np.round(vector / (np.abs(vector).max() or 1) * 127)
    return np.array(1 / (np.linalg.norm(steps) or 1), "<f4").tobytes() + steps.astype(np.int8).tobytes()
