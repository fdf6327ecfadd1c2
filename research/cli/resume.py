"""`research resume`."""

from typing import Annotated

import typer

from research.cli.common import DbOption, JsonOption, OutOption

app = typer.Typer()


@app.command()
def resume(
    run: Annotated[
        str | None,
        typer.Argument(
            metavar="[RUN]", help="An id, or its start. Default: the latest unfinished run that nobody owns."
        ),
    ] = None,
    out: OutOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Continue a run that was interrupted or paused. No finished step is repeated; a finished run is printed."""
    from research import runs
    from research.cli.answering import answer

    answer(lambda tools, on_event: runs.resume(tools, run, on_event=on_event), db, as_json, out)
