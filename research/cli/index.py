"""`research index`: index a folder ahead of time, and say what was skipped."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.text.wording import count
from research.cli.common import ConfigOption, DbOption, EmbedderOption, JsonOption, print_json, tell
from research.config.places import user_path

if TYPE_CHECKING:
    from orchestrator.model.settings import Settings
    from orchestrator.ports.index import IndexReport

app = typer.Typer()


@app.command()
def index(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A folder, a file, or a .jsonl of {id, title, text}.")],
    embedder: EmbedderOption = None,
    config: ConfigOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Index documents ahead of time, and list what was skipped and why."""
    import asyncio
    from dataclasses import asdict

    from orchestrator.ports.index import NO_DOCUMENTS
    from research.config.question_file import load_settings

    settings = load_settings(config=config, given={"question": "index", "embedder": embedder})
    try:
        report = asyncio.run(_index(user_path(path), settings, db))
    except KeyboardInterrupt:
        tell("Interrupted. What was indexed is kept, and the same command continues.")
        raise typer.Exit(130) from None
    if as_json:
        print_json(asdict(report))
        return
    print(
        f"{count(report.documents, 'document')}, {count(report.passages, 'passage')}. "
        f"{count(report.parsed, 'file')} new or changed, {report.removed:,} removed."
    )
    if not report.files:
        print(f"It {NO_DOCUMENTS}.")
    if report.skipped:
        print(f"\nSkipped {len(report.skipped):,}:")
    for skipped in report.skipped:
        print(" ", "".join(c if c.isprintable() else "?" for c in str(skipped)))  # a file's name may hold escapes


async def _index(path: Path, settings: "Settings", db: Path | None) -> "IndexReport":
    from adapters.sources.docs.source import DocsSource
    from research.cli.progress import bars
    from research.wiring import Toolbox

    with bars() as progress:
        async with Toolbox(db, progress, patient=True) as tools:
            source = DocsSource(DocsSource.Options(target=str(path)), tools)
            report = await source.refresh(progress)
            note = await source.meaning.prepare(tools.lone_call(settings))
    if note:
        tell(note)
    return report
