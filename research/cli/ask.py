"""`research ask`."""

from typing import Annotated

import typer

from research.cli.common import (
    ConfigOption,
    DbOption,
    DocsOption,
    EmbedderOption,
    FollowOption,
    JsonOption,
    JudgeOption,
    SinceOption,
    SiteOption,
    UntilOption,
)

app = typer.Typer()


@app.command()
def ask(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="What to find out.")],
    docs: DocsOption = None,
    site: SiteOption = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="A language model to write, as ollama/NAME.")
    ] = None,
    judge: JudgeOption = None,
    embedder: EmbedderOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    follow: FollowOption = None,
    config: ConfigOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Answer a question, with no file. With no --docs, --site or configured sources, it searches the web and Wikipedia.

    Exits 0 when answered, 3 when the evidence is thin or missing, 1 when paused, and 2 on bad input.
    """
    from research.config.question_file import load_settings

    sources = [*({"docs": path} for path in docs or ()), *({"agentize": origin} for origin in site or ())]
    options = {"sources": sources, "model": model, "judge": judge, "embedder": embedder, "since": since, "until": until}
    options["follow"] = follow
    given = {"question": " ".join(question)} | {name: value for name, value in options.items() if value}
    settings = load_settings(config=config, given=given)

    from research import runs
    from research.cli.answering import answer

    answer(lambda tools, on_event: runs.start(tools, settings, on_event=on_event), db, as_json)
