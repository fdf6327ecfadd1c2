"""`research show`."""

from contextlib import closing

import typer

from research.cli.common import DbOption, JsonOption, RunArgument

app = typer.Typer()


@app.command()
def show(run: RunArgument, db: DbOption = None, as_json: JsonOption = False) -> None:
    """Print an answer again, exactly as it was given."""
    from orchestrator.errors import ResearchError
    from research.cli.answering import print_result
    from research.places import database_path
    from stores.journal import Journal
    from stores.listing import summary

    with closing(Journal(database_path(db))) as journal:
        run_id = journal.find(run)
        if not (result := journal.result(run_id)):
            running = summary(journal, run_id).status == "running"
            advice = (
                "it is still running" if running else f"it was interrupted. Continue with: research resume {run_id}"
            )
            raise ResearchError(f"Run {run_id} has no answer yet: {advice}")
    print_result(result, as_json)
