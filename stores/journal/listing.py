"""Runs at a glance, from the plain tables, with no folding."""

from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import Any

from orchestrator.errors import StorageError
from orchestrator.model.events import ActionStarted, Rechecked
from stores.journal import Journal
from stores.journal.family import sections_of
from stores.journal.ownership import is_owned
from stores.journal.reviews import standing_review
from stores.journal.search_words import search_words

STATUSES = ("answered", "thin", "no_evidence", "paused", "running", "interrupted")
MAX_WORDS = 20
_NEWEST_FIRST = "order by started_at desc, rowid desc"


@dataclass(frozen=True, slots=True)
class StepUnderWay:
    step: str
    by: str
    target: str
    age_seconds: float


@dataclass(frozen=True, slots=True)
class RunSummary:
    run_id: str
    question: str
    status: str
    """One of `STATUSES`."""
    stop_reason: str | None
    short_answer: str | None
    judge: str
    rounds: int
    started_at: str
    seconds: float
    tokens: int
    usd: float
    confidence: float | None
    steps: tuple[StepUnderWay, ...] = ()
    """What has started and not ended, oldest first."""
    review: str | None = None
    """The verdict that stands."""
    quotes_gone: int = 0
    """From their sources, at the last recheck."""
    damaged: bool = False
    """An event that this rests on cannot be read."""


def list_runs(journal: Journal, *, limit: int, offset: int = 0, status: str = "", search: str = "") -> list[RunSummary]:
    """Newest first. A negative limit means all. `search` is words of the question, or the start of an id.

    A report is one run here: its sections are left out.
    """
    if status in ("running", "interrupted"):
        ids = _told_by_lock(journal, status, search)[offset:][: None if limit < 0 else limit]
        rows = [row for run_id in ids for row in journal.rows("select * from runs where run_id = ?", (run_id,))]
    else:
        where, params = _matching(status, search)
        sql = f"select * from runs where {where} {_NEWEST_FIRST} limit ? offset ?"
        rows = journal.rows(sql, (*params, limit, offset))
    return [_summary(journal, row) for row in rows]


def count_runs(journal: Journal, *, status: str = "", search: str = "") -> int:
    if status in ("running", "interrupted"):
        return len(_told_by_lock(journal, status, search))
    where, params = _matching(status, search)
    return int(journal.rows(f"select count(*) as runs from runs where {where}", params)[0]["runs"])


def summary(journal: Journal, run_id: str) -> RunSummary:
    return _summary(journal, journal.rows("select * from runs where run_id = ?", (run_id,))[0])


def latest_unowned(journal: Journal) -> str | None:
    """The newest run that is unfinished and that nobody is working on."""
    sql = f"select run_id from runs where status in ('running', 'paused') and section_of is null {_NEWEST_FIRST}"
    return next((row["run_id"] for row in journal.rows(sql) if not is_owned(journal.path, row["run_id"])), None)


def last_recheck(journal: Journal, run_id: str) -> Rechecked | None:
    sql = "select max(seq) as seq from events where run_id = ? and type = 'rechecked'"
    seq = journal.rows(sql, (run_id,))[0]["seq"]
    event = journal.entries(run_id, after=seq - 1)[0].event if seq else None
    return event if isinstance(event, Rechecked) else None


def _matching(status: str, search: str) -> tuple[str, list[str]]:
    tests, params = ["section_of is null"], []
    if status:
        tests.append("status = ?")
        params.append(status)
    if search := search.strip():
        # "e-mail" finds "email", and "TCP/IP" finds "TCP IP".
        words = [parts for word in search.split()[:MAX_WORDS] if (parts := search_words(word, punctuation=" ").split())]
        forms = [{"".join(parts), " ".join(parts)} for parts in words]
        holds = (f"({' or '.join(['instr(search_words, ?)'] * len(either))})" for either in forms)
        holds_all = " and ".join(holds) or "instr(question, ?)"
        tests.append(f"({holds_all} or instr(run_id, ?) = 1)")
        params += [*([form for either in forms for form in either] or [search]), search.lower()]
    return " and ".join(tests), params


def _told_by_lock(journal: Journal, status: str, search: str) -> list[str]:
    """Only the lock tells a live run from a dead one, so those two are told apart after the query."""
    where, params = _matching("running", search)
    ids = (row["run_id"] for row in journal.rows(f"select run_id from runs where {where} {_NEWEST_FIRST}", params))
    return [run_id for run_id in ids if is_owned(journal.path, run_id) == (status == "running")]


def _summary(journal: Journal, row: dict[str, Any]) -> RunSummary:
    run_id = row["run_id"]
    if row["status"] == "running" and not is_owned(journal.path, run_id):
        row = (journal.rows("select * from runs where run_id = ?", (run_id,)) or [row])[0]  # it may just have ended
        row["status"] = row["status"].replace("running", "interrupted")
    row["damaged"] = True
    with suppress(StorageError, ValueError, TypeError):
        if row["status"] in ("running", "interrupted"):
            row["steps"] = _steps(journal, run_id)
        elif rechecked := last_recheck(journal, run_id):
            row["quotes_gone"] = sum(quote.state == "gone" for quote in rechecked.quotes)
        for section in sections_of(journal, run_id):
            for spent in journal.rows("select tokens, usd from runs where run_id = ?", (section,)):
                row |= {name: row[name] + amount for name, amount in spent.items()}
        row["damaged"] = False
    row["review"] = review.verdict if (review := standing_review(journal, run_id)) else None
    return RunSummary(**{field.name: row[field.name] for field in fields(RunSummary) if field.name in row})


def _steps(journal: Journal, run_id: str) -> tuple[StepUnderWay, ...]:
    sql = """select seq from events where run_id = ?1 and type = 'action_started' and seq in (
                 select max(seq) from events where run_id = ?1 and type not in ('request_sent', 'manifest_stored')
                 group by action
             ) order by seq"""
    open_seqs, now = [row["seq"] for row in journal.rows(sql, (run_id,))], datetime.now(UTC)
    return tuple(
        StepUnderWay(e.step, e.by, e.target, round((now - datetime.fromisoformat(entry.at)).total_seconds(), 1))
        for entry in (journal.entries(run_id, after=open_seqs[0] - 1) if open_seqs else ())
        if entry.seq in open_seqs and isinstance(e := entry.event, ActionStarted)
    )
