"""`research agentize`: the Agentize skill's helper, with its commands, flags and output."""

import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from research.cli.common import ConfigOption, DbOption, JsonOption, print_json
from research.render.text import inert

app = typer.Typer()
T = TypeVar("T")

Origin = Annotated[str, typer.Argument(help="The site, such as https://example.com.")]
Headers = Annotated[
    list[str] | None,
    typer.Option("--header-env", metavar="NAME=ENV", help="Send the header NAME with the value of the variable ENV."),
]
Allowed = Annotated[
    list[str] | None,
    typer.Option("--allow-origin", metavar="ORIGIN", help="Let the manifest lead to ORIGIN. It gets no credentials."),
]
Filter = Annotated[list[str] | None, typer.Option(metavar="VALUE", help="One that the site uses. May be repeated.")]


@dataclass(frozen=True, slots=True)
class _SharedFlags:
    """The options that may stand before the command, as the skill has them, or after it."""

    header_env: list[str] | None
    allow_origin: list[str] | None
    config: Path | None
    db: Path | None


@app.callback(no_args_is_help=True)
def agentize(
    context: typer.Context,
    header_env: Headers = None,
    allow_origin: Allowed = None,
    config: ConfigOption = None,
    db: DbOption = None,
) -> None:
    """Detect, search and read a site that publishes an interface for agents."""
    context.obj = _SharedFlags(header_env, allow_origin, config, db)


@app.command()
def detect(
    context: typer.Context,
    origin: Origin,
    header_env: Headers = None,
    allow_origin: Allowed = None,
    config: ConfigOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say whether a site is Agentized, and why. Exits 0 only if it is."""
    from research.skills import agentize

    detection = _use(agentize.detect, origin, context.obj, _SharedFlags(header_env, allow_origin, config, db))
    print_json(detection.model_dump(mode="json"))
    raise typer.Exit(0 if detection.detected else 1)


@app.command()
def search(
    context: typer.Context,
    origin: Origin,
    query: Annotated[str, typer.Argument(help="One focused question. Identifiers are sent as typed.")],
    limit: Annotated[int, typer.Option(help="How many results to ask for.")] = 5,
    collection: Filter = None,
    type: Filter = None,
    tag: Filter = None,
    language: Filter = None,
    header_env: Headers = None,
    allow_origin: Allowed = None,
    config: ConfigOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search a site once, and print its reply as JSON."""
    from research.skills import agentize

    filters = {"collection": collection or [], "type": type or [], "tag": tag or [], "language": language or []}
    tool = partial(agentize.search, query=query, limit=limit)
    print_json(_use(tool, origin, context.obj, _SharedFlags(header_env, allow_origin, config, db), filters))


@app.command()
def get(
    context: typer.Context,
    origin: Origin,
    resource_id: Annotated[str, typer.Argument(metavar="ID", help="A resourceId that a search returned.")],
    header_env: Headers = None,
    allow_origin: Allowed = None,
    config: ConfigOption = None,
    db: DbOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Get it as JSON, with its metadata.")] = False,
) -> None:
    """Print a resource's Markdown."""
    from research.skills import agentize

    tool = partial(agentize.get_json if as_json else agentize.get, resource_id=resource_id)
    resource = _use(tool, origin, context.obj, _SharedFlags(header_env, allow_origin, config, db))
    if as_json:
        print_json(resource)
    elif sys.stdout.isatty():
        print(inert(resource).rstrip("\n"))  # a site must not drive the terminal
    else:
        sys.stdout.buffer.write(resource.encode())


@app.command()
def index(
    context: typer.Context,
    origin: Origin,
    header_env: Headers = None,
    allow_origin: Allowed = None,
    config: ConfigOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a site's collections and standalone resources as JSON. It is not a sitemap."""
    from research.skills import agentize

    print_json(_use(agentize.index, origin, context.obj, _SharedFlags(header_env, allow_origin, config, db)))


def _use(
    tool: Callable[..., Awaitable[T]],
    origin: str,
    before: _SharedFlags,
    after: _SharedFlags,
    filters: dict[str, list[str]] | None = None,
) -> T:
    import asyncio

    from research.config.question_file import load_settings
    from research.skills.agentize import site_spec
    from research.wiring import Toolbox

    spec = site_spec(
        origin,
        header_env=[*(before.header_env or ()), *(after.header_env or ())],
        allow_origins=[*(before.allow_origin or ()), *(after.allow_origin or ())],
        filters=filters,
    )
    settings = load_settings(config=after.config or before.config, given={"question": spec.label})

    async def use() -> T:
        async with Toolbox(after.db or before.db) as tools:
            return await tool(spec, tools=tools, settings=settings)

    return asyncio.run(use())
