"""Where the database is, and what a path that the user wrote means."""

import os
from pathlib import Path

from orchestrator.errors import BadInput


def user_path(given: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(given))  # noqa: PTH111 (Path's raises for a name such as ~notes.yaml)


def database_path(given: str | os.PathLike[str] | None = None) -> Path:
    """`--db`, else `RESEARCH_DB`, else the user's data folder. Resolved, so that its names share their locks."""
    if not (named := given or os.environ.get("RESEARCH_DB")):
        from platformdirs import user_data_path

        return user_data_path("research-loop", appauthor=False).resolve() / "research.db"
    if os.fspath(named) == ":memory:":
        raise BadInput("The database must be a file. For runs that need not be kept, name one in a temporary folder.")
    path = user_path(named).resolve()
    if path.is_dir():
        raise BadInput(f"{path} is a folder. Name the database file, as in {path / 'research.db'}.")
    return path
