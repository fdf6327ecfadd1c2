"""A batch's rows. They wait in a temporary database, so that memory does not grow with their number."""

import hashlib
import json
import pickle
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from sqlite_utils import Database

from orchestrator.errors import BadInput
from orchestrator.model.settings import Settings

# How hard servers are pressed and how they are spoken to cannot change an answer.
NOT_IN_KEY: dict[str, Any] = {
    "limits": True,
    "model": {"timeout", "usd_per_million", "cap_parameter", "header_env"},
    "embedder": {"timeout", "header_env"},
}


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    """For messages: `line 5`."""
    id: str
    """Empty where it has none."""
    cells: dict[str, object]
    own: dict[str, Any] = field(default_factory=dict)
    """The settings in which it differs from the batch's."""
    key: str = ""
    """What it is known by. Rows with no id that ask the same share a key, and so a run."""
    problem: str = ""
    """Why it cannot be asked. It then has no key."""


def key_of(row_id: str, settings: Settings) -> str:
    """Defaults are left out, so that a release that adds a setting does not run every row again."""
    shaping = settings.model_dump(mode="json", exclude=NOT_IN_KEY, exclude_defaults=True)
    return hashlib.sha256(json.dumps([row_id, shaping], sort_keys=True).encode()).hexdigest()[:32]


def scratch(table: str, columns: dict[str, type], *indexes: list[str], unique: str = "") -> sqlite3.Connection:
    """A table that only this process can see, and that goes when it ends, however it ends."""
    connection = sqlite3.connect("")
    connection.execute("pragma journal_mode = off")
    made = Database(connection, execute_plugins=False).create_table(table, columns)
    for index in indexes:
        made.create_index(index, unique=index == [unique])
    return connection


class Rows:
    """In the input's order."""

    def __init__(self, name: str, base: Settings) -> None:
        self.name, self.base = name, base
        self.columns: dict[str, str] = {}
        """From the keys of `Row.cells` to the user's headings."""
        self.delimiter = ","
        self.asking: tuple[str, ...] = ()
        """The columns that questions are made from."""
        self.makes_question = False
        self.has_ids = False
        self.count = 0
        self._db = scratch("rows", {"id": str, "place": str, "key": str, "row": bytes}, ["id"], ["key"], unique="id")

    def add(self, row: Row) -> None:
        self.count += 1
        self.has_ids |= bool(row.id)
        try:
            self._db.execute(
                "insert into rows values (?, ?, ?, ?)", (row.id or None, row.place, row.key, pickle.dumps(row))
            )
        except sqlite3.IntegrityError:
            (first,) = self._db.execute("select place from rows where id = ?", (row.id,)).fetchone()
            raise BadInput(
                f"{self.name}: {first} and {row.place} have the same id, '{row.id[:80]}'. Give each row its own."
            ) from None

    def __iter__(self) -> Iterator[Row]:
        return self._select("")

    def distinct(self) -> Iterator[Row]:
        """The first row of each key."""
        return self._select("where key != '' and rowid = (select min(rowid) from rows same where key = rows.key)")

    def sharing(self, key: str) -> int:
        return int(self._db.execute("select count(*) from rows where key = ?", (key,)).fetchone()[0])

    def settings(self, row: Row) -> Settings:
        return self.base.model_copy(update=row.own)

    def close(self) -> None:
        self._db.close()

    def _select(self, where: str) -> Iterator[Row]:
        return (pickle.loads(row) for (row,) in self._db.execute(f"select row from rows {where} order by rowid"))
