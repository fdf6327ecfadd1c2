"""`research plugins`."""

from itertools import groupby
from typing import get_args

import typer

from research.cli.common import JsonOption, print_json

app = typer.Typer()


@app.command()
def plugins(as_json: JsonOption = False) -> None:
    """List the sources, judges, writers and file formats that are installed. None of them is imported."""
    from textwrap import fill

    from adapters.registry import Role, installed, package

    found = [{"role": role, "name": p.name, "package": package(p)} for role in get_args(Role) for p in installed(role)]
    if as_json:
        print_json(found)
        return
    for role, plugins in groupby(found, key=lambda plugin: plugin["role"]):
        print(f"{role.title()}s")
        for name, own in groupby(sorted(plugins, key=lambda p: p["package"]), key=lambda p: p["package"]):
            listed = ", ".join(plugin["name"] for plugin in own)
            print(fill(f"{name}: {listed}", 100, initial_indent="  ", subsequent_indent="    "))
