"""`research jev search`: the Jev skill's command, with its input, flags and output."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from research.cli.common import ConfigOption, DbOption, JsonOption, print_json

if TYPE_CHECKING:
    from research.skills.jev_format import JevRound, RoundRequest

app = typer.Typer()


@app.callback(no_args_is_help=True)
def jev() -> None:
    """Let Jev decide one round of a search that you ran yourself."""


@app.command()
def search(
    max_rounds: Annotated[int, typer.Option(help="The last round, if the input does not give it.")] = 3,
    top_k: Annotated[int, typer.Option(help="How many results to select, if the input does not say.")] = 6,
    timeout: Annotated[float, typer.Option(help="Seconds for each request to Jev, retries included.")] = 6.0,
    round_index: Annotated[int, typer.Option("--round", help="The round, if the input does not give it.")] = 1,
    judge: Annotated[Literal["jev", "local", "lexical"], typer.Option(help="Who decides.")] = "jev",
    config: ConfigOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Read a question and its results as JSON on stdin; print what to read and what to do next, as JSON."""
    from orchestrator.errors import BadInput
    from research.skills.jev_format import MAX_BYTES, parse_request
    from research.skills.jev_search import has_key, screen_only

    try:
        if sys.stdin.isatty():
            raise BadInput("""Pipe the request in: echo '{"question": "…", "results": []}' | research jev search""")
        data = sys.stdin.buffer.read(MAX_BYTES + 1)
        request = parse_request(data, max_rounds=max_rounds, top_k=top_k, round_index=round_index)
        if judge == "jev" and not has_key():
            outcome = screen_only(request)
        else:
            import asyncio

            outcome = asyncio.run(_judged(request, judge, timeout, config, db))
    except BadInput as error:
        print_json({"error": "invalid_request", "detail": str(error)})  # the skill's callers read only stdout
        raise
    print_json(outcome.model_dump(mode="json"))


async def _judged(
    request: "RoundRequest", judge: str, timeout: float, config: Path | None, db: Path | None
) -> "JevRound":
    from research.config.question_file import load_settings
    from research.skills.jev_search import jev_search
    from research.wiring import Toolbox

    settings = load_settings(config=config, given={"question": "jev search"})
    async with Toolbox(db) as tools:
        return await jev_search(request, tools, judge=judge, timeout=timeout, settings=settings)
