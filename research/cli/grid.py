"""`research grid`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from research.cli.batch import QUEUE, QueueOption, command_of, engine_of, statuses_in, watched
from research.cli.common import ConfigOption, DbOption, JsonOption, print_json, tell

if TYPE_CHECKING:
    from research.batch.row_states import RowStates

app = typer.Typer()
_NAMED = 5


@app.command()
def grid(
    context: typer.Context,
    questions: Annotated[
        Path, typer.Argument(metavar="QUESTIONS", help="A .csv, .xlsx or .jsonl table with a `question` column.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .xlsx, .csv or .jsonl to write. It names the grid.")],
    docs: Annotated[str | None, typer.Option(metavar="DIR", help="The folder. Default: the config's `docs`.")] = None,
    include: Annotated[list[str] | None, typer.Option(metavar="PATTERN", help="Only these files: '*.pdf'.")] = None,
    exclude: Annotated[list[str] | None, typer.Option(metavar="PATTERN", help="Not these: archive/.")] = None,
    config: ConfigOption = None,
    concurrency: Annotated[int, typer.Option(metavar="N", min=1, max=1000, help="Cells under way at once.")] = 8,
    retry: Annotated[
        list[str] | None, typer.Option(metavar="STATUSES", help="Run cells again that ended so: thin,no_evidence.")
    ] = None,
    previous: Annotated[
        Path | None, typer.Option(metavar="OLD", help="An earlier .xlsx or .jsonl grid: adds what has changed.")
    ] = None,
    max_usd: Annotated[
        float | None, typer.Option(metavar="USD", min=0, help="The most that the grid may cost, over all its starts.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet that holds the questions.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Of a text input. Default: detected.")] = None,
    temporal: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Have the workers of this Temporal server run the cells.")
    ] = None,
    task_queue: QueueOption = QUEUE,
    detach: Annotated[bool, typer.Option("--detach", help="With --temporal: hand the cells over, and exit.")] = False,
    stop: Annotated[bool, typer.Option("--stop", help="With --temporal: begin no more cells, and collect.")] = False,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ask every question of every file: a row for each file, a column for each question.

    The same command again runs only the cells of new or edited files and questions.

    Exits 0 once every cell has ended, else 1, and 2 on bad input.
    """
    from research.grid.job import GridJob

    statuses = statuses_in(retry)
    job = GridJob(
        [questions],
        out,
        config,
        previous,
        statuses,
        encoding,
        sheet,
        command=command_of(context),
        docs=docs,
        include=include or (),
        exclude=exclude or (),
    )
    engine = engine_of(concurrency, max_usd, temporal, task_queue, detach=detach, stop=stop)
    again = f"The same command{' without --detach' * detach}{' without --stop' * stop} finishes what is left."
    states = watched(job, engine, db, f"The workers go on. {again}" if temporal else again)
    _report(states, job.unread, out, as_json)
    if states.unended:
        tell(again)
    raise typer.Exit(0 if states.ended == states.rows else 1)


def _report(states: "RowStates", unread: dict[str, str], out: Path, as_json: bool) -> None:
    from orchestrator.text.wording import count
    from research.batch.answers import STATUSES
    from research.grid.cells import UNREADABLE
    from research.render.text import inert

    statuses = {status: states.statuses[status] for status in STATUSES}
    if as_json:
        totals = {"cells": states.rows, "statuses": statuses, "usd": round(states.usd, 8), "paused": states.paused}
        print_json({"out": str(out), **totals, "unreadable": unread})
    else:
        words = {"thin": "to review", "no_evidence": "not found", "invalid": "in files that could not be read"}
        counts = ", ".join(f"{number:,} {words.get(name, name)}" for name, number in statuses.items() if number)
        cost = f" · ${states.usd:,.4f}" if states.usd >= 1e-9 else ""
        print(inert(f"{out}: {count(states.rows, 'cell')}: {counts}{cost}"))
    for name, reason in list(unread.items())[:_NAMED]:
        tell(f"{UNREADABLE}: {name}: {reason.rstrip('.')}.")
    if len(unread) > _NAMED:
        tell(f"Nor could {len(unread) - _NAMED:,} more, which the grid marks.")
    for problem in [states.paused] if states.paused else states.problems:
        if UNREADABLE not in problem:
            tell(f"Paused: {problem}" if states.paused else problem)
