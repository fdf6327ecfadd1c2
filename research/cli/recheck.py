"""`research recheck`."""

import typer

from research.cli.common import DbOption, JsonOption, RunArgument, print_json

app = typer.Typer()


@app.command()
def recheck(run: RunArgument, db: DbOption = None, as_json: JsonOption = False) -> None:
    """Open the cited sources again, and tell whether each quote is still there. Exits 3 unless all are."""
    import asyncio

    from orchestrator.model.events import Rechecked
    from research.audit import recheck as rechecking
    from research.audit.lines import show
    from research.audit.recheck_lines import recheck_lines
    from research.cli.progress import bars
    from research.wiring import Toolbox

    async def work() -> tuple[str, Rechecked]:
        with bars() as progress:
            async with Toolbox(db, progress) as tools:
                run_id = tools.journal.find(run)
                return run_id, await rechecking.recheck(tools, run_id)

    run_id, rechecked = asyncio.run(work())
    all_there = all(quote.state in ("there", "snippet") for quote in rechecked.quotes)
    if as_json:
        print_json({"run_id": run_id, "all_there": all_there, "quotes": rechecked.quotes})
    else:
        show(recheck_lines(rechecked))
    raise typer.Exit(0 if all_there else 3)
