"""One file of an index, searched as if it were alone in it.

A word counts by how rare it is. Among 300 contracts a party's name is rare, and in its own it is on every page. So a
search of one file uses word counts of that file's own, and its answer does not depend on what lies beside it.
"""

import sqlite3
from collections import OrderedDict
from contextlib import closing

from stores.caches import passage_search

MAX_PASSAGES = 10_000
"""Some 2,000 pages. A longer file is searched in the whole index."""
_KEPT = 8


class LoneFiles:
    """Small indexes in memory, of the files last searched. Passages keep their numbers, which vectors refer to."""

    def __init__(self) -> None:
        self._made: OrderedDict[object, sqlite3.Connection] = OrderedDict()

    def index_of(self, whole: sqlite3.Connection, path: str) -> sqlite3.Connection:
        sql = """select count(*), min(p.id), max(p.id), min(version), min(notes)
                 from documents d join passages p on p.document = d.id where path = ?"""
        count, *state = whole.execute(sql, (path,)).fetchone()
        if count > MAX_PASSAGES:
            return whole
        if (key := (path, count, *state)) not in self._made:
            self._made[key] = _copy(whole, path)
            if len(self._made) > _KEPT:
                self._made.popitem(last=False)[1].close()
        self._made.move_to_end(key)
        return self._made[key]

    def close(self) -> None:
        while self._made:
            self._made.popitem()[1].close()


def _copy(whole: sqlite3.Connection, path: str) -> sqlite3.Connection:
    lone = sqlite3.connect(":memory:", check_same_thread=False)
    schema = "select sql from sqlite_master where tbl_name in ('documents', 'passages', 'repeats') and sql not null"
    for (statement,) in [
        *whole.execute(f"{schema} and type != 'trigger' order by type desc"),
        (passage_search.SCHEMA,),
    ]:
        lone.execute(statement)
    held = {"documents": "path = ?", "passages": "document in (select id from documents where path = ?)"}
    for table, condition in held.items():
        with closing(whole.execute(f"select * from {table} where {condition}", (path,))) as rows:
            lone.executemany(f"insert into {table} values ({', '.join('?' * len(rows.description))})", rows)
    for (number,) in lone.execute("select id from documents").fetchall():
        passage_search.add(lone, number, folders=False)
    lone.commit()
    return lone
