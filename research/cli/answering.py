"""What `run`, `ask`, `resume` and `show` have in common: watch a run, then print its answer and exit by its status."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NoReturn

import typer

from orchestrator.errors import StorageError
from orchestrator.model.events import Entry
from orchestrator.model.result import EXIT_CODES, RunResult
from orchestrator.ports.progress import silent
from orchestrator.runner import OnEvent
from research.audit.files import replacing_file, writable
from research.cli.common import print_json, tell
from research.cli.progress import live_view
from research.config.places import database_path
from research.render.text import for_shell, headline
from research.wiring import Toolbox


def answer(
    work: Callable[[Toolbox, OnEvent], Awaitable[RunResult]],
    db: Path | None,
    as_json: bool,
    out: Path | None = None,
    *,
    if_interrupted: str = "No step had begun.",
) -> NoReturn:
    """`if_interrupted` is what Ctrl-C says while no event has been stored here."""
    check_out(out, db)
    run_id = ""
    elsewhere = f" --db {for_shell(str(db))}" if db else ""
    elsewhere += f" --out {for_shell(str(out))}" if out else ""

    async def watched() -> RunResult:
        with live_view() as view:

            def on_event(entry: Entry) -> None:
                nonlocal run_id
                run_id = run_id or entry.run_id  # those that come later are its sections
                if view and entry.run_id == run_id:
                    view.on_event(entry)

            async with Toolbox(db, view.progress if view else silent) as tools:
                return await work(tools, on_event)

    try:
        result = asyncio.run(watched())
    except KeyboardInterrupt:
        kept = f"Every finished step is kept. Continue with: research resume {run_id}{elsewhere}"
        tell(f"Interrupted. {kept if run_id else if_interrupted}")
        raise typer.Exit(130) from None
    except StorageError as error:
        raise StorageError(
            f"{error} Then continue with: research resume {run_id}{elsewhere}" if run_id else error
        ) from error
    if out and result.status != "paused":
        save(result, out, db)
    if as_json or (not out and (result.status != "paused" or not sys.stdout.isatty())):
        print_result(result, as_json)
    if result.status == "paused":
        tell(f"{result.gaps[0]}{elsewhere}")
    raise typer.Exit(EXIT_CODES[result.status])


def check_out(out: Path | None, db: Path | None) -> None:
    """Before anything is spent."""
    if out:
        from research.render.files import check_ending

        check_ending(out)
        writable(out, database_path(db))


def save(result: RunResult, out: Path, db: Path | None) -> None:
    from research.render.files import content

    with replacing_file(out, database_path(db)) as draft:
        draft.write_bytes(content(result, out))
    tell(
        " ".join(
            filter(
                None, (f"Wrote {out}.", headline(result), f"For another form: research show {result.run_id} --out FILE")
            )
        )
    )


def print_result(result: RunResult, as_json: bool) -> None:
    if as_json:
        print_json(result)
    elif sys.stdout.isatty():
        from rich.console import Console

        from research.render.terminal import terminal

        console = Console()
        console.print(terminal(result), width=min(console.width, 120), crop=False)
    else:
        from research.render.markdown import markdown

        print(markdown(result), end="")
