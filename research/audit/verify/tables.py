"""Build the plain tables again from the events, in memory, and compare."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from orchestrator.model.events import Entry
from research.audit.verify.problem import Problem, shown
from stores.journal.records import DERIVED, Row, derived_rows, empty_journal
from stores.journal.tables import write_entries

# A later release may write an event with more fields, and so to another digest. The chain is checked as it is stored.
# It may also search better.
_NOT_REBUILT = ("digest", "search_words")
_MAY_BE_FLAGGED = ("url", "body")


class Rebuilder:
    """One scratch database serves for any number of runs."""

    def __init__(self) -> None:
        self._db = empty_journal()

    def differences(self, run_id: str, entries: Sequence[Entry], stored: Mapping[str, list[Row]]) -> list[Problem]:
        self._db.conn.execute("begin")
        try:
            if entries:
                write_entries(self._db, [replace(entries[0], seq=1), *entries[1:]])
            rebuilt = derived_rows(self._db, run_id)
        except (sqlite3.Error, TypeError, OverflowError):
            return [Problem("tables", None, "The tables cannot be built from these events.")]
        finally:
            self._db.conn.rollback()
        return [Problem("tables", None, text) for table in DERIVED for text in _compare(table, stored, rebuilt)]

    def close(self) -> None:
        self._db.close()


def _compare(table: str, stored: Mapping[str, list[Row]], rebuilt: Mapping[str, list[Row]]) -> Iterator[str]:
    key = DERIVED[table]
    have, want = ({row.get(key): row for row in rows[table]} for rows in (stored, rebuilt))
    for name in want | have:
        row = {"run_id": "the run", "round": f"round {name}", "seq": f"event {name}"}[key]
        if name not in have:
            yield f"The table {table} has lost its row for {row}."
        elif name not in want:
            yield f"The table {table} has a row for {row} that no event accounts for."
        else:
            for column, value in want[name].items():
                if (found := have[name].get(column, value)) != value and column not in _NOT_REBUILT:
                    how = f"is {shown(found)}, but the events give {shown(value)}"
                    yield f"{table}.{column} for {row} {'was changed' if column in _MAY_BE_FLAGGED else how}."
