"""`research serve`."""

from contextlib import closing, suppress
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
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Browse runs in a web page. It is read-only, and only this machine can reach it."""
    import json
    import socket

    import uvicorn

    from orchestrator.errors import ResearchError
    from research.config.places import database_path
    from research.viewer.site import site
    from stores.journal.records import Records

    Records(path := database_path(db)).close()  # a file that cannot be used is told now, and in the terminal
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0]
        raise ResearchError(f"Cannot listen on port {port}: {reason}. Choose another with --port.") from None
    url = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
    print(json.dumps({"url": url}) if as_json else url, flush=True)
    tell(f"Showing the runs in {path}{'' if path.exists() else ', which is not there yet'}. Ctrl-C stops.")
    if open_browser:
        typer.launch(url)
    config = uvicorn.Config(
        site(path), log_level="error", ws="none", lifespan="off", proxy_headers=False, server_header=False
    )
    with closing(listener), suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
