"""`research doctor`."""

from pathlib import Path
from typing import Annotated

import typer

from research.cli.common import ConfigOption, DbOption, JsonOption, print_json
from research.render.text import inert

app = typer.Typer()


@app.command()
def doctor(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="A question file to check too.")] = None,
    config: ConfigOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check the models, database, keys, servers and OCR, and say how to mend what is wrong.

    It asks only servers that the file or config names, spends nothing, and prints no key. Exits 1 on a problem.
    """
    import asyncio
    import platform
    from textwrap import fill

    from orchestrator.errors import BadInput
    from orchestrator.model.settings import Settings
    from orchestrator.version import __version__
    from research.doctor import Check, machine
    from research.doctor.servers import servers, settings_to_check
    from stores.database import sqlite_problem

    about = f"research-loop {__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    checks = [Check("Install", "ok", f"{about}.")]
    try:
        settings = settings_to_check(file, config)
    except BadInput as error:
        settings = Settings(question="?")
        checks.append(Check("Settings", "problem", str(error), "Its keys and servers are checked once it is read."))
    checks += [machine.database(db), *machine.models(settings), *machine.keys(settings), *machine.extras()]
    if not sqlite_problem() and checks[1].subject != "Settings":
        checks += asyncio.run(servers(settings))
    problems = sum(check.state == "problem" for check in checks)
    if as_json:
        print_json(checks)
    else:
        for check in checks:
            first = f"{check.state.replace('problem', 'PROBLEM'):8}{check.subject:10}"
            for lead, text in ((first, check.found), (" " * 18, check.remedy)):
                if text:
                    print(
                        fill(
                            inert(text),
                            110,
                            initial_indent=lead,
                            subsequent_indent=" " * 18,
                            break_long_words=False,
                            break_on_hyphens=False,
                        )
                    )
        print(f"\n{problems or 'No'} problem{'s' * (problems != 1)}.")
    raise typer.Exit(1 if problems else 0)
