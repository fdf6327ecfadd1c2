"""`research mcp`."""

from typing import Annotated

import typer

from research.cli.common import ConfigOption, DbOption

app = typer.Typer()


@app.command()
def mcp(
    config: ConfigOption = None,
    wait: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How long a call waits before it returns a run id.")
    ] = 40,
    db: DbOption = None,
) -> None:
    """Serve research tools to an MCP client, over stdin and stdout.

    Sources and credentials come from the config alone; a caller can name no path, variable or host.
    """
    import asyncio

    from research.config.question_file import load_settings

    base = load_settings(config=config, given={"question": "(each call's own)", "queries": (), "candidate_queries": ()})

    from research.mcp.tools import serve
    from research.wiring import Toolbox

    async def serving() -> None:
        async with Toolbox(db) as tools:
            await serve(tools, base, wait)

    asyncio.run(serving())
