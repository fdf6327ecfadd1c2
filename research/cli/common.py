"""Options and output that commands share. It is imported by all of them, so it imports next to nothing."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from research.render.text import UNSAFE, inert

DbOption = Annotated[
    Path | None,
    typer.Option("--db", metavar="FILE", help="The database. Default: RESEARCH_DB, else one in your data folder."),
]
DocsOption = Annotated[
    list[str] | None, typer.Option(metavar="DIR|URL", help="A folder, file or site to search. Repeatable.")
]
SiteOption = Annotated[list[str] | None, typer.Option(metavar="ORIGIN", help="An Agentized site. Repeatable.")]
JudgeOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="auto, jev, local, lexical, model, or a plug-in.")
]
EmbedderOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="What finds documents by meaning: auto, multilingual or none.")
]
SinceOption = Annotated[
    str | None, typer.Option(metavar="DATE", help="Leave out sources dated before 2024-03-31, 2024-03 or 2024.")
]
UntilOption = Annotated[str | None, typer.Option(metavar="DATE", help="Leave out sources dated after this.")]
FollowOption = Annotated[
    str | None, typer.Option(metavar="RUN", help="Go on from that run's question, evidence and settings.")
]
OutOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write it to a .md, .html or .docx, or its references to a .bib.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="Defaults, written like a question file. Default: RESEARCH_CONFIG."),
]
RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, or the start of it.")]


def print_json(value: object) -> None:
    """Takes plain values, pydantic models and dataclasses. What a terminal would obey is escaped."""
    narrow = (sys.stdout.encoding or "").lower().replace("-", "") != "utf8"
    text = json.dumps(value, indent=2, ensure_ascii=narrow, default=_plain)
    print(UNSAFE.sub(lambda found: json.dumps(found[0])[1:-1].replace("\x7f", r"\u007f"), text))


def _plain(value: object) -> object:
    from pydantic_core import to_jsonable_python

    return to_jsonable_python(value)


def tell(message: str) -> None:
    """A message for the person, which is no part of the result."""
    print(inert(message), file=sys.stderr)
