"""Which runs are the sections of which, and what work prepared them, from their events alone."""

import json
from collections.abc import Sequence

from stores.journal import Journal
from stores.journal.records import TOOL

IS_SECTION = """exists (select 1 from events where run_id = runs.run_id and seq = 1
                        and instr(data, '"relation":"section"'))"""
"""For a query of `runs`. No text can pass for this, since JSON escapes its quotation marks."""


def sections_of(journal: Journal, run_id: str) -> list[str]:
    """Those that have begun, in the order of the plan."""
    sql = """select section.value as run_id
             from events, json_each(iif(json_valid(data), data, '{}'), '$.run_ids') as section
             where run_id = ? and events.type = 'divided'
             and exists (select 1 from events as own where own.run_id = section.value)"""
    return [row["run_id"] for row in journal.rows(sql, (run_id,))]


def with_sections(journal: Journal, run_ids: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(name for run_id in run_ids for name in (run_id, *sections_of(journal, run_id))))


def tool_prefix(run_id: str) -> str:
    """How the ids of the work that prepares this run start. That work comes before the run's first event."""
    return f"{TOOL}{run_id}-" if run_id else TOOL


def with_all_work(journal: Journal, run_id: str) -> list[str]:
    """The run and its sections, each after the work that prepared it."""
    sql = "select run_id from events where run_id > ?1 and run_id < ?1 || char(1114111) and seq = 1 order by at"
    return [
        name
        for run in with_sections(journal, [run_id])
        for name in (*(row["run_id"] for row in journal.rows(sql, (tool_prefix(run),))), run)
    ]


def whole_of(journal: Journal, run_id: str) -> str | None:
    """The run that this one is a section of, while that is there."""
    rows = journal.rows("select data from events where run_id = ? and seq = 1 and json_valid(data)", (run_id,))
    lineage = (json.loads(rows[0]["data"]).get("lineage") if rows else None) or {}
    parent = lineage.get("parent") if lineage.get("relation") == "section" else None
    return str(parent) if parent and journal.rows("select 1 from runs where run_id = ?", (parent,)) else None
