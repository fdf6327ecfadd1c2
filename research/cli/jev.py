"""`research jev`: the Jev skill's commands, with their input, flags and output."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from research.cli.common import ConfigOption, DbOption, JsonOption, print_json, tell

if TYPE_CHECKING:
    from research.skills.jev_format import JevRound, RoundRequest
    from research.skills.jev_plan import PlanAdvice, PlanRequest

app = typer.Typer()


@app.callback(no_args_is_help=True)
def jev() -> None:
    """Let Jev decide one round of a search that you ran yourself, or pick its plan."""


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
    from research.skills.jev_format import parse_request
    from research.skills.jev_search import has_key, screen_only

    with _request("search", '{"question": "…", "results": []}') as data:
        request = parse_request(data, max_rounds=max_rounds, top_k=top_k, round_index=round_index)
        if judge == "jev" and not has_key():
            outcome = screen_only(request)
        else:
            import asyncio

            outcome = asyncio.run(_judged(request, judge, timeout, config, db))
    print_json(outcome.model_dump(mode="json"))


@app.command()
def search_merge(as_json: JsonOption = False) -> None:
    """Read several sources' results as JSON on stdin; print them grouped by address. Nothing is screened or sent."""
    from research.skills.jev_merge import merge, parse_batches

    with _request("search-merge", '{"batches": […]}') as data:
        print_json(merge(parse_batches(data)).model_dump(mode="json", by_alias=True))


@app.command()
def search_plan(
    timeout: Annotated[float, typer.Option(help="Seconds for the one request to Jev, at most 30.")] = 3.0,
    config: ConfigOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Read a question and your plans for searching as JSON on stdin; print the one that Jev picks, if any."""
    from research.skills.jev_plan import parse_plans, without_jev

    with _request("search-plan", '{"question": "…", "sources": […], "plans": […]}') as data:
        request = parse_plans(data, timeout)
        if not (advice := without_jev(request)):
            import asyncio

            advice = asyncio.run(_advised(request, timeout, config, db))
    if advice.cause:
        tell(advice.cause)
    print_json(advice.model_dump(mode="json", by_alias=True))


@contextmanager
def _request(command: str, example: str) -> Iterator[bytes]:
    """What stdin holds. A refusal is printed as JSON too, since the skill's callers read only stdout."""
    from orchestrator.errors import BadInput
    from research.skills.jev_input import MAX_BYTES

    try:
        if sys.stdin.isatty():
            raise BadInput(f"Pipe the request in: echo '{example}' | research jev {command}")
        yield sys.stdin.buffer.read(MAX_BYTES + 1)
    except BadInput as error:
        print_json({"error": "invalid_request", "detail": str(error)})
        raise


async def _advised(request: "PlanRequest", timeout: float, config: Path | None, db: Path | None) -> "PlanAdvice":
    from research.config.question_file import load_settings
    from research.skills.jev_plan import advise
    from research.wiring import Toolbox

    settings = load_settings(config=config, given={"question": "jev search-plan"})
    async with Toolbox(db) as tools:
        return await advise(request, tools, timeout, settings)


async def _judged(
    request: "RoundRequest", judge: str, timeout: float, config: Path | None, db: Path | None
) -> "JevRound":
    from research.config.question_file import load_settings
    from research.skills.jev_search import jev_search
    from research.wiring import Toolbox

    settings = load_settings(config=config, given={"question": "jev search"})
    async with Toolbox(db) as tools:
        return await jev_search(request, tools, judge=judge, timeout=timeout, settings=settings)
