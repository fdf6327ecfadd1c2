"""`research index`: index a folder or a site ahead of time, and say what was skipped."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.text.wording import count
from research.cli.common import ConfigOption, DbOption, EmbedderOption, JsonOption, print_json, tell

if TYPE_CHECKING:
    from orchestrator.model.settings import Settings
    from orchestrator.ports.index import IndexReport

app = typer.Typer()
_NAMED = 10
"""Files that are named for one reason. `--json` has them all."""


@app.command()
def index(
    path: Annotated[
        str, typer.Argument(metavar="PATH|URL", help="A folder, a file, a .jsonl of {id, title, text}, or a site.")
    ],
    include: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Only these, as in .gitignore. Repeatable.")
    ] = None,
    exclude: Annotated[list[str] | None, typer.Option(metavar="PATTERN", help="Not these. Repeatable.")] = None,
    max_pages: Annotated[int | None, typer.Option(metavar="N", help="Where a crawl stops. Default: 2000.")] = None,
    header_env: Annotated[
        list[str] | None, typer.Option(metavar="HEADER=VARIABLE", help="Credentials for the site. Repeatable.")
    ] = None,
    embedder: EmbedderOption = None,
    config: ConfigOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Index documents ahead of time, and list what was skipped and why."""
    import asyncio
    from dataclasses import asdict

    from research.config.question_file import load_settings

    headers = dict(pair.partition("=")[::2] for pair in header_env or ())
    source = {"docs": path, "include": include, "exclude": exclude, "max_pages": max_pages, "header_env": headers}
    settings = load_settings(config=config, given={"question": "index", "sources": [source], "embedder": embedder})
    try:
        report = asyncio.run(_index(settings, db))
    except KeyboardInterrupt:
        tell("Interrupted. What was indexed is kept, and the same command continues.")
        raise typer.Exit(130) from None
    if as_json:
        print_json(asdict(report))
        return
    for line in _lines(report):
        print("".join(c if c.isprintable() else "?" for c in line))  # a file's name may hold escapes


def _lines(report: "IndexReport") -> Iterator[str]:
    from orchestrator.ports.index import by_reason

    yield (
        f"{count(report.documents, 'document')}, {count(report.passages, 'passage')}. "
        f"{count(report.parsed, 'file')} new or changed, {report.removed:,} removed."
    )
    if report.copies:
        yield f"Copies of other documents, which count once: {report.copies:,}."
    yield from report.notes
    for label, items in (("Skipped", report.skipped), ("Read in part", report.partly_read)):
        if items:
            yield from ("", f"{label} {len({item.place for item in items}):,}:")
        for group in by_reason(items):
            more = f" and {len(group) - _NAMED:,} more" if len(group) > _NAMED else ""
            yield f"  {', '.join(item.place for item in group[:_NAMED])}{more}: {group[0].reason}"
    if report.passed_over:
        yield from ("", "Passed over:")
    yield from (f"  {kind}: {number:,}" for kind, number in report.passed_over.items())


async def _index(settings: "Settings", db: Path | None) -> "IndexReport":
    from adapters.sources.docs.source import DocsSource
    from research.cli.progress import bars
    from research.wiring import Toolbox

    with bars() as progress:
        async with Toolbox(db, progress, patient=True) as tools:
            source, call = tools.source(settings.sources[0]), tools.lone_call(settings)
            assert isinstance(source, DocsSource)
            await tools.check(settings, judge="lexical", writer="extractive")
            report = await source.refresh(call, now=True)
            note = await source.meaning.prepare(call)
    if note:
        tell(note)
    return report
