"""`research batch`."""

from collections.abc import Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from research.cli.common import ConfigOption, DbOption, JsonOption, print_json, tell

if TYPE_CHECKING:
    from research.batch.job import Engine, Job
    from research.batch.row_states import RowStates

app = typer.Typer()
T = TypeVar("T")
QUEUE = "research-loop"
QueueOption = Annotated[str, typer.Option(metavar="NAME", help="The Temporal task queue that workers take rows from.")]


@app.command()
def batch(
    context: typer.Context,
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="A .csv, .xlsx or .jsonl table, or question files.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .xlsx, .csv or .jsonl to write. It names the batch.")],
    config: ConfigOption = None,
    fill: Annotated[bool, typer.Option("--fill", help="Write the answers into a copy of the input workbook.")] = False,
    column: Annotated[
        list[str] | None, typer.Option(metavar="OURS=THEIRS", help="What the input calls a column: question=Frage.")
    ] = None,
    concurrency: Annotated[int, typer.Option(metavar="N", min=1, max=1000, help="Rows under way at once.")] = 8,
    retry: Annotated[
        list[str] | None, typer.Option(metavar="STATUSES", help="Run rows again that ended so: thin,no_evidence.")
    ] = None,
    previous: Annotated[
        Path | None, typer.Option(metavar="OLD", help="An earlier output: adds its answers, and whether they changed.")
    ] = None,
    max_usd: Annotated[
        float | None, typer.Option(metavar="USD", min=0, help="The most that the batch may cost, over all its starts.")
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The sheet of a workbook. Default: the first with the columns.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of a text input, such as cp1252. Default: detected.")
    ] = None,
    temporal: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Have the workers of this Temporal server run the rows.")
    ] = None,
    task_queue: QueueOption = QUEUE,
    detach: Annotated[bool, typer.Option("--detach", help="With --temporal: hand the rows over, and exit.")] = False,
    stop: Annotated[bool, typer.Option("--stop", help="With --temporal: begin no more rows, and collect.")] = False,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Answer a sheet of questions. The same command again finishes what is left, and reruns only edited rows.

    Each row has a `question`, or fills {column} in the config's question, queries, include_domains and docs.

    Exits 0 once every row has ended, else 1, and 2 on bad input.
    """
    from research.batch.job import Job

    kind = Job
    if fill:
        from research.batch.fill.job import FillJob

        kind = FillJob
    columns = _columns_in(column or [])
    job = kind(inputs, out, config, previous, statuses_in(retry), encoding, sheet, columns, command_of(context))
    engine = engine_of(concurrency, max_usd, temporal, task_queue, detach=detach, stop=stop)
    away = f"The workers go on. The same command{' without --detach' * detach} attaches again; --stop ends their work."
    states = watched(job, engine, db, away if temporal else "The same command finishes what is left.")
    _report(states, out, as_json)
    if states.ended and not as_json:
        tell(_what_next(states, filled=fill))
    if states.unended:
        mended = "Nothing is lost. Once that is mended, the" if states.paused and not stop else "The"
        tell(away if detach else f"{mended} same command{' without --stop' * stop} finishes what is left.")
    raise typer.Exit(0 if states.ended == states.rows else 1)


def command_of(context: typer.Context) -> str:
    """The command that goes on with this batch in any shell, so with what the environment gave spelled out."""
    import os
    import shlex
    import subprocess
    import sys

    words = ["research", str(context.info_name)]
    for parameter in context.command.params:
        name, flag = str(parameter.name), parameter.opts[0]
        given = context.params[name] or (name in ("db", "config") and os.environ.get(f"RESEARCH_{name.upper()}"))
        if name == "max_usd" and context.params[name] == 0:
            given = "0"
        if not given or given == parameter.default or name in ("stop", "detach", "as_json"):
            continue
        for value in given if isinstance(given, list | tuple) else [given]:
            words += [flag] * flag.startswith("-") + [str(value)] * (value is not True)
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def _columns_in(pairs: list[str]) -> dict[str, str]:
    from orchestrator.errors import BadInput
    from research.batch.forms.cells import name_key

    names: dict[str, str] = {}
    for pair in pairs:
        ours, _, theirs = map(str.strip, pair.partition("="))
        if not (ours and theirs):
            raise BadInput(f"--column takes OURS=THEIRS, such as question=Frage, not '{pair}'.")
        if names.setdefault(name_key(ours), theirs) != theirs:
            raise BadInput(f"--column names two columns for '{ours}'.")
    return names


def _what_next(states: "RowStates", *, filled: bool) -> str:
    answered, thin, nothing = (states.statuses[status] for status in ("answered", "thin", "no_evidence"))
    empty = "left empty; " * filled
    lines = (
        (answered, f"answered: check each against its quote{', on the added sheet' * filled}."),
        (thin, f"to review (thin): {empty}the nearest quote and what is missing are under quote and gaps."),
        (nothing, f"with nothing found: {empty}answer by hand, or add sources and use --retry thin,no_evidence."),
    )
    return "\n".join(f"{number:>6,} {advice}" for number, advice in lines if number)


def statuses_in(retry: list[str] | None) -> list[str]:
    return " ".join(retry or ()).lower().replace(",", " ").replace("-", "_").split()


def engine_of(
    concurrency: int, max_usd: float | None, temporal: str | None, task_queue: str, *, detach: bool, stop: bool
) -> "Engine":
    from functools import partial

    from orchestrator.errors import BadInput
    from research.batch.local import run_here

    engine: Engine = partial(run_here, concurrency=concurrency, max_usd=max_usd)
    if temporal is not None:
        from research.temporal import require_extra

        require_extra()
        from research.temporal.submitter import Fleet

        engine = Fleet(temporal, task_queue, concurrency, max_usd, tell, detach, stop)
    elif detach or stop or task_queue != QUEUE:
        raise BadInput("--detach, --stop and --task-queue need --temporal HOST:PORT.")
    return engine


def watched(job: "Job", engine: "Engine", db: Path | None, afterwards: str) -> "RowStates":
    from orchestrator.ports.progress import silent
    from research.batch.job import run_batch
    from research.cli.progress import live_view
    from research.wiring import Toolbox

    shown: list[RowStates] = []

    async def work() -> "RowStates":
        with live_view() as view:

            def show(states: "RowStates") -> None:
                shown.append(states)
                if view:
                    from research.batch.bar import Bar

                    view.show(Bar(states))

            async with Toolbox(db, view.progress if view else silent) as tools:
                return await run_batch(tools, job, engine, tell, show)

    try:
        return until_stopped(work())
    except KeyboardInterrupt:
        tell(f"Interrupted: {shown[0]}. {afterwards}" if shown else "Interrupted. No row had begun.")
        raise typer.Exit(130) from None


def until_stopped(work: Coroutine[Any, Any, T]) -> T:
    """A scheduler's request to stop is taken as Ctrl-C is: the work is cancelled, and may tidy up."""
    import asyncio
    import signal

    async def stoppable() -> T:
        task, loop = asyncio.current_task(), asyncio.get_running_loop()
        signal.signal(signal.SIGTERM, lambda *_: task and loop.call_soon_threadsafe(task.cancel))
        return await work

    try:
        return asyncio.run(stoppable())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


def _report(states: "RowStates", out: Path, as_json: bool) -> None:
    from orchestrator.text.wording import count
    from research.batch.answers import STATUSES
    from research.render.text import inert

    if as_json:
        statuses = {status: states.statuses[status] for status in STATUSES}
        totals = {"rows": states.rows, "statuses": statuses, "usd": round(states.usd, 8), "paused": states.paused}
        print_json({"out": str(out), **totals})
    else:
        print(inert(f"{out}: {count(states.rows, 'row')}: {states}"))
    for problem in () if states.paused else states.problems:
        tell(problem)
    if states.paused:
        tell(f"Paused: {states.paused}")
    if states.statuses["invalid"]:
        tell("An invalid row has its reason under gaps. Mend it and run the same command.")
