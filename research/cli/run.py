"""`research run`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from research.cli.common import ConfigOption, DbOption, JsonOption

app = typer.Typer()


@app.command()
def run(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A question file, such as question.yaml.")],
    config: ConfigOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Answer the question in a file.

    Exits 0 when answered, 3 when the evidence is thin or missing, 1 when paused, and 2 on bad input.
    """
    from orchestrator.errors import BadInput
    from research.config.question_file import load_settings

    if " " in file.name and file.suffix.lower() not in (".yaml", ".yml") and not os.path.exists(file):  # noqa: PTH110
        raise BadInput('`research run` takes a question file. To ask with no file, use: research ask "…"')
    settings = load_settings(file=file, config=config)

    from research import runs
    from research.cli.answering import answer

    answer(lambda tools, on_event: runs.start(tools, settings, on_event=on_event), db, as_json)
