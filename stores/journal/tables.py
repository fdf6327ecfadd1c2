"""Write an event, and with it the rows of the plain tables that follow from it.

The tables depend on the events alone, so an audit can build them again and compare.
"""

import hashlib
import sqlite3
from collections.abc import Sequence

from sqlite_utils import Database

from orchestrator.model import events as ev
from orchestrator.text.urls import host_of
from stores.journal.packing import Packers
from stores.journal.search_words import search_words
from stores.journal.uses import note_uses

_LEFT_PLAIN = ("run_started", "round_started")
"""Lists read the one of every run, and a trigger reads the other as it is stored."""


def digest_of(previous: str, run_id: str, seq: int, at: str, seconds: float, kind: str, data: str) -> str:
    """Each event's digest covers the one before, so that an edit or a hole shows."""
    return hashlib.sha256(f"{previous}\n{run_id}\n{seq}\n{at}\n{seconds:.3f}\n{kind}\n{data}".encode()).hexdigest()


def write_entries(db: Database, entries: Sequence[ev.Entry], packers: Packers | None = None) -> None:
    """Append consecutive entries of one run. Call it inside a transaction. With no `packers`, they are stored plain."""
    first, last = entries[0], entries[-1]
    row = db.execute("select digest from events where run_id = ? and seq = ?", (first.run_id, first.seq - 1)).fetchone()
    if row is None and first.seq > 1:
        raise sqlite3.IntegrityError(f"event {first.seq - 1} of run {first.run_id} is missing")
    digest = row[0] if row else ""
    packer = packers.take(digest) if packers else None
    for entry in entries:
        head, data = (entry.run_id, entry.seq, entry.at, entry.seconds, entry.type), entry.event.model_dump_json()
        digest, action = digest_of(digest, *head, data), getattr(entry.event, "action", None)
        stored = packer.pack(entry.seq, data, refer=entry.type not in _LEFT_PLAIN) if packer else data
        values = (*head, action, stored, bytes.fromhex(digest))
        db.execute("insert into stored_events values (?, ?, ?, ?, ?, ?, ?, ?)", values)
        _project(db, entry)
        note_uses(db, entry)
    if packers and packer and not isinstance(last.event, ev.Finished | ev.Paused):
        packers.keep(digest, packer)
    _update_run(db, last, updated_at=last.at, seconds=last.seconds, events=last.seq, digest=digest)


def _project(db: Database, entry: ev.Entry) -> None:
    event, place = entry.event, {"run_id": entry.run_id, "seq": entry.seq, "at": entry.at}
    if isinstance(event, ev.Outcome) and (event.usage.tokens or event.usage.usd):
        spent = (event.usage.tokens, event.usage.usd, entry.run_id)
        db.execute("update runs set tokens = tokens + ?, usd = usd + ? where run_id = ?", spent)
    match event:
        case ev.RunStarted(settings=settings):
            frozen = {"question": settings.question, "judge": event.judge, "max_rounds": settings.max_rounds}
            times = {"started_at": entry.at, "updated_at": entry.at}
            whole = event.lineage.parent if event.lineage and event.lineage.relation == "section" else None
            listed = {"section_of": whole, "search_words": search_words(settings.question)}
            _insert(db, "runs", run_id=entry.run_id, status="running", **frozen, **times, **listed)
        case ev.SearchEnded(queries=queries):
            query, origin = "\n".join(query.text for query in queries), queries[0].origin if queries else "question"
            _insert(db, "rounds", run_id=entry.run_id, round=event.round, query=query, proposed_by=origin)
            _update_run(db, entry, rounds=event.round)
        case ev.Screened():
            _update_round(db, entry, event.round, results=len(event.keys), flagged=len(event.flagged))
        case ev.Selected():
            counts = (len(event.keys), len(event.flagged), entry.run_id, event.round)
            db.execute("update rounds set selected = ?, flagged = flagged + ? where run_id = ? and round = ?", counts)
        case ev.ReadFailed():
            (index,) = db.execute("select rounds from runs where run_id = ?", (entry.run_id,)).fetchone()
            failure = event.model_dump(include={"url", "attempt", "reason"})
            _insert(db, "reading_failures", **place, round=index, **failure)
        case ev.ReadingEnded():
            _update_round(db, entry, event.round, reading_failed=event.failed)
        case ev.Decided():
            shown = event.model_dump(
                include={"status", "decision", "decided_by", "followed", "sufficiency", "screening"}
            )
            _update_round(db, entry, event.round, next_query=event.next_query and event.next_query.text, **shown)
        case ev.Paused() | ev.Finished():
            ending = event.result.model_dump(include={"status", "stop_reason", "short_answer", "judge", "confidence"})
            _update_run(db, entry, **ending)
        case ev.Resumed():
            _update_run(db, entry, status="running", stop_reason=None)
        case ev.RequestSent():
            request = event.model_dump(include={"service", "method", "url"})
            in_event = bool(event.body) and "\0" not in event.body  # SQLite's JSON functions may stop at a NUL
            body = {"body": "" if in_event else event.body, "body_in_event": in_event}
            _insert(db, "stored_requests", **place, host=host_of(event.url), **request, **body)
        case ev.ManifestStored():
            manifest = event.manifest.model_dump(include={"fingerprint", "origin", "name", "version", "body"})
            _insert(db, "manifests", **place, **manifest)


# These run for every event, and sqlite-utils' `Table.insert` takes twelve times as long: it reads the schema each time.


def _insert(db: Database, table: str, **row: object) -> None:
    db.execute(f"insert into {table} ({', '.join(row)}) values ({', '.join('?' * len(row))})", tuple(row.values()))


def _update_run(db: Database, entry: ev.Entry, **row: object) -> None:
    db.execute(f"update runs set {_assignments(row)} where run_id = ?", (*row.values(), entry.run_id))


def _update_round(db: Database, entry: ev.Entry, index: int, **row: object) -> None:
    sql = f"update rounds set {_assignments(row)} where run_id = ? and round = ?"
    db.execute(sql, (*row.values(), entry.run_id, index))


def _assignments(row: dict[str, object]) -> str:
    return ", ".join(f"{column} = ?" for column in row)
