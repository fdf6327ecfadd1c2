"""`research schema`."""

import typer

from research.cli.common import JsonOption, print_json

app = typer.Typer()


@app.command()
def schema(as_json: JsonOption = True) -> None:
    """Print the JSON Schema of a question file, for an editor to check and complete it."""
    from research.config.json_schema import question_schema

    print_json(question_schema())
