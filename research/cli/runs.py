"""`research runs`."""

import shutil
import sys
from contextlib import closing
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.text.wording import count
from research.cli.common import DbOption, JsonOption, print_json, tell
from research.render.text import one_line

if TYPE_CHECKING:
    from stores.journal.listing import RunSummary

app = typer.Typer()
DEFAULT_LIMIT = 100


@app.command()
def runs(
    status: Annotated[
        str, typer.Option(metavar="NAME", help="answered, thin, no_evidence, paused, running or interrupted.")
    ] = "",
    search: Annotated[str, typer.Option(metavar="TEXT", help="Only questions that hold this.")] = "",
    limit: Annotated[int, typer.Option(min=0, max=10**9, metavar="N", help="How many; 0 for all.")] = DEFAULT_LIMIT,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """List runs, newest first. One that is under way shows its step, the step's target and its age."""
    from orchestrator.errors import BadInput
    from research.audit.continuing import db_option
    from research.config.places import database_path
    from stores.journal import Journal
    from stores.journal.listing import STATUSES, list_runs

    if status and status.lower() not in STATUSES:
        raise BadInput(f"--status is one of: {', '.join(STATUSES)}.")
    with closing(Journal(database_path(db))) as journal:
        found = list_runs(journal, limit=limit + 1 if limit else -1, status=status.lower(), search=search)
    shown = found[: limit or None]
    if as_json:
        print_json(shown)
    elif shown:
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
        print(f"{'RUN':12}  {'STARTED':16}  {'STATUS':11}  QUESTION")
        print("\n".join(_lines(run, width) for run in shown))
    else:
        first = f'research ask "…" --docs DIR{db_option(journal.path) if db else ""}'
        tell("No run matches." if status or search else f"No runs yet. Try: {first}")
    if len(found) > len(shown):
        tell(f"These are the newest {limit}; --limit 0 lists all.")


def _lines(run: "RunSummary", width: int | None) -> str:
    head = f"{run.run_id:12}  {_local(run.started_at):16}  {run.status:11}  "
    steps = (one_line(f"{step.step} for {step.age_seconds:.0f} s: {step.target} ({step.by})") for step in run.steps)
    lines = [head + one_line(run.question, width and max(width - len(head), 20))]
    notes = [
        *(steps if run.status == "running" else ()),
        f"its record is damaged; see research audit {run.run_id} --verify" if run.damaged else "",
        f"{count(run.quotes_gone, 'quote')} had gone at the last recheck" if run.quotes_gone else "",
        f"{run.review} in review" if run.review else "",
    ]
    return "\n".join(lines + [f"{'':14}{note}" for note in notes if note])


def _local(at: str) -> str:
    try:
        return f"{datetime.fromisoformat(at).astimezone():%Y-%m-%d %H:%M}"
    except (ValueError, TypeError):
        return "(damaged)"
