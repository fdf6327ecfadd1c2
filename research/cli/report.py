"""`research report`."""

from typing import Annotated

import typer

from research.cli.batch import QUEUE, QueueOption
from research.cli.common import (
    ConfigOption,
    DbOption,
    DocsOption,
    EmbedderOption,
    FollowOption,
    JsonOption,
    JudgeOption,
    OutOption,
    SinceOption,
    SiteOption,
    UntilOption,
    tell,
)

app = typer.Typer()


@app.command()
def report(
    topic: Annotated[list[str], typer.Argument(metavar="TOPIC|FILE", help="What to report on, or a question file.")],
    docs: DocsOption = None,
    site: SiteOption = None,
    section: Annotated[
        list[str] | None, typer.Option(metavar="QUESTION", help="One line of the outline. Repeatable.")
    ] = None,
    max_sections: Annotated[int | None, typer.Option(metavar="N", help="How many to plan at most. Default: 6.")] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="A language model to plan and write it.")] = None,
    judge: JudgeOption = None,
    embedder: EmbedderOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    follow: FollowOption = None,
    out: OutOption = None,
    temporal: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Have the workers of this Temporal server write it.")
    ] = None,
    task_queue: QueueOption = QUEUE,
    config: ConfigOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a report: a summary, sections researched side by side, and one list of references.

    Exits 0 when every section is answered, 3 when one is not, 1 when paused, and 2 on bad input.
    """
    from research.config.question_file import load_settings, names_a_file

    sources = [*({"docs": path} for path in docs or ()), *({"agentize": origin} for origin in site or ())]
    options = {"sources": sources, "outline": section, "max_sections": max_sections, "follow": follow}
    options |= {"model": model, "judge": judge, "embedder": embedder, "since": since, "until": until}
    given = {name: value for name, value in options.items() if value not in (None, [])}
    if names_a_file(text := " ".join(topic)):
        settings = load_settings(file=text, config=config, given=given)
    else:
        settings = load_settings(config=config, given=given | {"question": text})

    from orchestrator.errors import BadInput
    from research import runs
    from research.cli.answering import answer

    if temporal is not None:
        from research.temporal import require_extra

        require_extra()
        from research.temporal.report import report_on
        from research.temporal.submitter import Fleet

        fleet = Fleet(temporal, task_queue, 1, None, tell)
        away = "The workers go on. The same command attaches again."
        answer(lambda tools, _: report_on(fleet, tools, settings), db, as_json, out, if_interrupted=away)
    if task_queue != QUEUE:
        raise BadInput("--task-queue needs --temporal HOST:PORT.")
    answer(lambda tools, on_event: runs.start(tools, settings, on_event=on_event, report=True), db, as_json, out)
