"""`research worker`."""

from typing import Annotated

import typer

from research.cli.batch import QUEUE, QueueOption, until_stopped
from research.cli.common import DbOption, tell

app = typer.Typer()


@app.command()
def worker(
    temporal: Annotated[str, typer.Option(metavar="HOST:PORT", envvar="TEMPORAL_ADDRESS", help="The Temporal server.")],
    task_queue: QueueOption = QUEUE,
    concurrency: Annotated[int, typer.Option(metavar="N", min=1, help="Actions under way at once.")] = 32,
    db: DbOption = None,
) -> None:
    """Work on the batches that `research batch --temporal` hands in, until Ctrl-C.

    Keys come from this process's environment. Its caches of pages and indexes lie beside its database.
    """
    from research.temporal import require_extra

    require_extra()

    from research.temporal.worker import work
    from research.wiring import Toolbox

    async def working() -> None:
        async with Toolbox(db, patient=True) as tools:
            await work(tools, temporal, task_queue, concurrency, tell)

    try:
        until_stopped(working())
    except KeyboardInterrupt:
        tell("Stopped. Other workers take over what is left.")
        raise typer.Exit(130) from None
