"""The `research` command: its table of subcommands, and how errors end it."""

import io
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from orchestrator.errors import BadInput, ResearchError
from orchestrator.version import __version__
from research.cli.common import tell
from research.cli.startup import end_lean, end_loading, start_lean

# Each is the `app` of the module of that name, which is imported only when the command is used.
COMMANDS = {
    "run": "Answer the question in a file.",
    "ask": "Answer a question, with no file.",
    "report": "Write a report in sections, as Markdown, HTML or Word.",
    "resume": "Continue a run that was interrupted or paused.",
    "batch": "Answer a sheet of questions.",
    "grid": "Ask every question of every file in a folder.",
    "index": "Index a folder ahead of time.",
    "runs": "List runs.",
    "show": "Print an answer again, or save it as a page.",
    "audit": "Tell how an answer came about, and prove it.",
    "recheck": "See whether the sources still say it.",
    "purge": "Delete runs, and the pages that only they used.",
    "serve": "Ask, review and browse in a web page.",
    "mcp": "Serve research tools to an MCP client.",
    "worker": "Work on Temporal batches.",
    "jev": "Judge one round of your own search with Jev.",
    "agentize": "Detect, search and read an Agentized site.",
    "doctor": "Check the models, database, keys, servers and OCR.",
    "plugins": "List the sources, judges, writers and formats that are installed.",
    "schema": "Print the JSON Schema of a question file.",
}


class LazyGroup(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.commands = {name: TyperCommand(name, short_help=summary) for name, summary in COMMANDS.items()}

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if (name := args[0]) in COMMANDS:
            command: typer.Typer = import_module(f"research.cli.{name}").app
            command.rich_markup_mode, command._add_completion = None, False
            self.commands[name] = typer.main.get_command(command)
        return super().resolve_command(ctx, args)


app = typer.Typer(cls=LazyGroup, rich_markup_mode=None, no_args_is_help=True, pretty_exceptions_enable=False)


def _version(wanted: bool) -> None:
    if wanted:
        print(f"research-loop {__version__}")
        raise typer.Exit


@app.callback()
def research(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Answer a question from the web, Agentized sites or a folder, with every quote checked.

    Try: research ask "How do I rotate a key?" --docs ./manuals
    """
    end_loading()


def main() -> None:
    _tolerant_streams()
    start_lean()
    try:
        app(prog_name="research", windows_expand_args=False)  # a question holds ? and *
    except ResearchError as error:
        tell(f"Error: {error}")
        sys.exit(2 if isinstance(error, BadInput) else 1)
    except OSError as error:
        tell(f"Error: {error.filename or 'output'}: {error.strerror or error}.")
        os._exit(1)  # an orderly exit would try to flush the same output again
    finally:
        end_lean()


def _tolerant_streams() -> None:
    """A console shows what it can; a pipe or file gets UTF-8; a closed stream is the null device."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
