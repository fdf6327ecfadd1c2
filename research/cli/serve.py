"""`research serve`."""

from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from research.cli.common import DbOption, JsonOption, tell

app = typer.Typer()
LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8765


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any that is free.")] = DEFAULT_PORT,
    open_browser: Annotated[bool, typer.Option("--open", help="Open it in your browser.")] = False,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Sources and settings for a box to ask in. Default: no box.")
    ] = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ask, review and browse in a web page. Only this machine can reach it.

    The address that it prints holds a token, without which the runs can only be read.
    """
    import json
    import socket

    import uvicorn

    from orchestrator.errors import ResearchError
    from research.config.places import database_path
    from research.viewer.access import entrance, new_token
    from research.viewer.site import site
    from stores.journal.records import Records

    settings, token = None, new_token()
    if config:
        from research.config.question_file import load_settings

        settings = load_settings(config=config, given={"question": "?", "queries": (), "candidate_queries": ()})
    Records(path := database_path(db)).close()  # a file that cannot be used is told now, and in the terminal
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0]
        raise ResearchError(f"Cannot listen on port {port}: {reason}. Choose another with --port.") from None
    url = f"http://{LOOPBACK}:{listener.getsockname()[1]}{entrance(token)}"
    print(json.dumps({"url": url}) if as_json else url, flush=True)
    tell(f"Showing the runs in {path}{'' if path.exists() else ', which is not there yet'}. Ctrl-C stops.")
    if open_browser:
        typer.launch(url)
    viewer = site(path, token=token, config=settings)
    serving = uvicorn.Config(viewer, log_level="error", ws="none", proxy_headers=False, server_header=False)
    with closing(listener), suppress(KeyboardInterrupt):
        uvicorn.Server(serving).run([listener])
