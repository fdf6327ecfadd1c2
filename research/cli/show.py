"""`research show`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from orchestrator.errors import BadInput, ResearchError
from research.cli.common import DbOption, JsonOption, OutOption, RunArgument, tell

app = typer.Typer()


@app.command()
def show(
    run: RunArgument,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save it as one page, with its rounds; - is standard output.")
    ] = None,
    flagged: Annotated[bool, typer.Option("--flagged", help="With --html: put flagged text in the page.")] = False,
    out: OutOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print an answer again, exactly as it was given, or save it as a page to send to someone."""
    if html and (as_json or out):
        raise BadInput(f"Give --html or {'--json' if as_json else '--out'}, not both.")
    if flagged and not html:
        raise BadInput("--flagged goes with --html. For the terminal, use: research audit RUN --flagged")
    if html:
        _save(run, html, flagged, db)
    else:
        _print(run, db, as_json, out)


def _save(run: str, file: Path, flagged: bool, db: Path | None) -> None:
    from research.audit.files import replacing
    from research.config.places import database_path
    from research.viewer.pages import run_page
    from stores.journal.records import Records

    with closing(Records(database_path(db))) as records:
        page = run_page(records, records.find(run), flagged=flagged, alone=True)
    if file == Path("-"):
        print(page)
        return
    with replacing(file, records.path) as out:
        out.write(page)
    tell(f"Wrote {file}. It holds the cited passages, so send it only to someone who may read them.")


def _print(run: str, db: Path | None, as_json: bool, out: Path | None) -> None:
    from research.audit import phrases
    from research.audit.continuing import advised, command_for
    from research.cli.answering import check_out, print_result, save
    from research.config.places import database_path
    from stores.journal import Journal
    from stores.journal.listing import last_recheck, summary
    from stores.journal.reviews import standing_review

    check_out(out, db)
    with closing(Journal(database_path(db))) as journal:
        run_id = journal.find(run)
        if not (result := journal.result(run_id)):
            running = summary(journal, run_id).status == "running"
            stopped = f"it was interrupted. Continue with: {command_for(journal, run_id)}"
            raise ResearchError(f"Run {run_id} has no answer yet: {'it is still running' if running else stopped}")
        result, review = advised(journal, result), standing_review(journal, run_id)
        if warning := phrases.recheck_warning(last_recheck(journal, run_id)):
            tell(warning)
        if review:
            tell(phrases.review(review))
    if out:
        save(result, out, db)
    if as_json or not out:
        print_result(result, as_json)
