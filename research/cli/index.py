"""`research index`: index a folder ahead of time, and say what was skipped."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from research.cli.common import DbOption, JsonOption, print_json

if TYPE_CHECKING:
    from orchestrator.ports.index import IndexReport

app = typer.Typer()


@app.command()
def index(
    path: Annotated[Path, typer.Argument(help="A folder, a file, or a .jsonl of {id, title, text}.")],
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Index documents ahead of time, and list what was skipped and why."""
    import asyncio
    from dataclasses import asdict

    from orchestrator.errors import BadInput

    if not path.exists():
        raise BadInput(f"The docs path {path} does not exist.")
    report = asyncio.run(_index(path.resolve(), db))
    if as_json:
        print_json(asdict(report))
        return
    print(
        f"{_count(report.documents, 'document')} in {_count(report.passages, 'passage')}. "
        f"{_count(report.parsed, 'file')} new or changed, {report.removed:,} removed."
    )
    if not report.files:
        print("It holds no HTML, Markdown, reStructuredText, text, PDF, DOCX or JSONL file.")
    if report.skipped:
        print(f"\nSkipped {len(report.skipped):,}:")
    for skipped in report.skipped:
        print(" ", "".join(c if c.isprintable() else "?" for c in str(skipped)))  # a file's name may hold escapes


async def _index(path: Path, db: Path | None) -> "IndexReport":
    from research.cli.progress import bars
    from research.wiring import Toolbox

    async with Toolbox(db) as tools:
        with bars() as progress:
            return await tools.index(path, progress)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
