"""`research purge`."""

import sys
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.errors import BadInput, RunBusy
from orchestrator.text.wording import count
from research.cli.common import DbOption, JsonOption, print_json, tell
from research.render.text import one_line

if TYPE_CHECKING:
    from research.audit.purge import Plan
    from stores.journal import Journal
    from stores.journal.records import Records

app = typer.Typer()
ASKED_ABOUT = 10
"""Runs that are named before the question."""


@app.command()
def purge(
    run: Annotated[str | None, typer.Argument(metavar="RUN", help="A run's id, or the start of it.")] = None,
    older_than: Annotated[
        str | None, typer.Option(metavar="AGE", help="All that began before an age (90d) or a date (2026-03-31).")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what would be deleted.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Delete runs, and the cached pages that only they used, from every file. It cannot be undone."""
    from research.audit import purge as purging
    from research.audit.times import moment
    from research.config.places import database_path
    from stores.journal import Journal
    from stores.journal.family import whole_of
    from stores.journal.purge import older_than as begun_before
    from stores.journal.records import Records

    if (run is None) == (older_than is None):
        raise BadInput("Name one run, or give --older-than, as in: research purge --older-than 90d")
    cutoff = "" if older_than is None else moment(older_than, "--older-than")
    if not (path := database_path(db)).exists():
        raise BadInput(f"There is no database at {path}.")
    with closing(Records(path)) as records:
        named = begun_before(records, cutoff) if run is None else [_found(records, run)]
        if run is not None and (whole := whole_of(records, named[0])):
            raise BadInput(f"That is a section of run {whole}, which holds its quotes too. Use: research purge {whole}")
        plan = purging.plan(records, named)
        if run is not None and plan.in_use:
            raise RunBusy(f"Run {plan.in_use[0]} is in the hands of another process, so it was not deleted.")
        if dry_run and not as_json:
            print("\n".join(_named(records, name) for name in plan.ids), end="\n" if plan.ids else "")
        if plan.ids and not dry_run and not yes:
            _ask(records, plan)
            again = purging.plan(records, plan.ids)  # the answer may have been long in coming
            plan = replace(again, in_use=plan.in_use + again.in_use)
    if not dry_run:
        with closing(Journal(path)) as journal:
            purging.carry_out(journal, plan)
    _report(plan, dry_run, as_json)
    raise typer.Exit(1 if plan.in_use and not dry_run else 0)


def _found(records: "Records", run: str) -> str:
    """Also a run whose purge was cut short."""
    from stores.journal.purge import unfinished

    try:
        return records.find_any(run)
    except BadInput:
        half_gone = {name for name in unfinished(records.path) if name.startswith(run.strip().lower())}
        if not run.strip() or len(half_gone) != 1:
            raise
        return half_gone.pop()


def _ask(journal: "Journal", plan: "Plan") -> None:
    if not sys.stdin.isatty():
        raise BadInput(f"This would delete {_what(plan)}, and there is no terminal to ask. Give --yes, or --dry-run.")
    for name in plan.ids[-ASKED_ABOUT:]:
        tell(_named(journal, name))
    if len(plan.ids) > ASKED_ABOUT:
        tell(f"and {len(plan.ids) - ASKED_ABOUT:,} older, which --dry-run lists")
    if not typer.confirm(f"Delete {_what(plan)} for good?", err=True):
        tell("Nothing was deleted.")
        raise typer.Exit(1)


def _report(plan: "Plan", dry_run: bool, as_json: bool) -> None:
    if as_json:
        gone = {"dry_run": dry_run, "runs": plan.runs, "tool_calls": plan.tool_calls, "pages": plan.pages}
        print_json(gone | {"in_use": plan.in_use, "indexes_kept": list(plan.indexes), "vectors_kept": plan.vectors})
        return
    print(f"{'Would delete' if dry_run else 'Deleted'} {_what(plan)}." if plan.ids else "There is nothing to delete.")
    for run_id in plan.in_use:
        tell(f"Run {run_id} stays: it is in the hands of another process.")
    for index, folder in plan.indexes.items():
        tell(f"The index of {folder} stays, with its text. It is safe to delete: {index}")
    if plan.vectors:
        tell(f"So do the vectors of every folder's text. They are safe to delete: {plan.vectors}")


def _named(journal: "Journal", name: str) -> str:
    rows = journal.rows("select started_at, question from runs where run_id = ?", (name,))
    return f"{name}  {rows[0]['started_at'][:10]}  {one_line(rows[0]['question'], 80)}" if rows else name


def _what(plan: "Plan") -> str:
    calls = f", {count(len(plan.tool_calls), 'tool call')}" if plan.tool_calls else ""
    return f"{count(len(plan.runs), 'run')}{calls} and {count(plan.pages, 'cached page')}"
