"""Runs at a glance, from the plain tables, with no folding."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from stores.journal import Journal
from stores.journal.family import IS_SECTION, sections_of
from stores.journal.ownership import is_owned

STATUSES = ("answered", "thin", "no_evidence", "paused", "running", "interrupted")
MAX_WORDS = 20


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
    steps: tuple[StepUnderWay, ...]
    """What has started and not ended, oldest first."""


def list_runs(journal: Journal, *, limit: int, offset: int = 0, status: str = "", search: str = "") -> list[RunSummary]:
    """Newest first. A negative limit means all. `search` is words of the question, or the start of an id.

    A report is one run here: its sections are left out.
    """
    # Only the lock tells a live run from a dead one, so those two are told apart, and paged, after the query.
    by_lock = status in ("running", "interrupted")
    matches = [_any_case(word) for word in search.split()[:MAX_WORDS]]
    words = [pattern for _, pattern in matches]
    holds_all = " and ".join(f"question {operator} ?{number}" for number, (operator, _) in enumerate(matches, 5))
    tests = {"status = ?1": status, f"({holds_all} or instr(run_id, lower(?2)) = 1)": words}
    where = " and ".join([*(test for test, value in tests.items() if value), f"not {IS_SECTION}"])
    sql = f"select * from runs where {where} order by started_at desc, rowid desc limit ?3 offset ?4"
    params = ("running", search, -1, 0, *words) if by_lock else (status, search, limit, offset, *words)
    runs = [_summary(journal, row) for row in journal.rows(sql, params)]
    return [run for run in runs if run.status == status][offset:][: None if limit < 0 else limit] if by_lock else runs


def summary(journal: Journal, run_id: str) -> RunSummary:
    return _summary(journal, journal.rows("select * from runs where run_id = ?", (run_id,))[0])


def latest_unowned(journal: Journal) -> str | None:
    """The newest run that is unfinished and that nobody is working on."""
    sql = f"""select run_id from runs where status in ('running', 'paused') and not {IS_SECTION}
              order by started_at desc, rowid desc"""
    return next((row["run_id"] for row in journal.rows(sql) if not is_owned(journal.path, row["run_id"])), None)


def _any_case(word: str) -> tuple[str, str]:
    """An operator and its pattern. LIKE is three times as fast, but knows the cases of ASCII alone."""
    if word.isascii() and word.isalnum():
        return "like", f"%{word}%"
    cases = ("".join({form for form in (char, char.lower(), char.upper()) if len(form) == 1}) for char in word)
    return "glob", "*" + "".join(f"[{forms}]" if len(forms) > 1 or forms in "*?[" else forms for forms in cases) + "*"


def _summary(journal: Journal, row: dict[str, Any]) -> RunSummary:
    steps: tuple[StepUnderWay, ...] = ()
    if row["status"] == "running":
        steps = _steps(journal, row["run_id"])
        row["status"] = "running" if is_owned(journal.path, row["run_id"]) else "interrupted"
    for section in sections_of(journal, row["run_id"]):
        for spent in journal.rows("select tokens, usd from runs where run_id = ?", (section,)):
            row |= {name: row[name] + amount for name, amount in spent.items()}
    return RunSummary(**{name: row[name] for name in RunSummary.__slots__ if name != "steps"}, steps=steps)


def _steps(journal: Journal, run_id: str) -> tuple[StepUnderWay, ...]:
    sql = """select at, data from events where run_id = ?1 and type = 'action_started' and seq in (
                 select max(seq) from events where run_id = ?1 and type not in ('request_sent', 'manifest_stored')
                 group by action
             ) order by seq"""
    now, steps = datetime.now(UTC), []
    for row in journal.rows(sql, (run_id,)):
        started, age = json.loads(row["data"]), (now - datetime.fromisoformat(row["at"])).total_seconds()
        steps.append(StepUnderWay(started["step"], started["by"], started["target"], round(age, 1)))
    return tuple(steps)
