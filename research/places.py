"""Where the database is."""

import os
from pathlib import Path

from orchestrator.errors import BadInput


def database_path(given: str | os.PathLike[str] | None = None) -> Path:
    """`--db`, else `RESEARCH_DB`, else the user's data folder. Resolved, so that its names share their locks."""
    if not (named := given or os.environ.get("RESEARCH_DB")):
        from platformdirs import user_data_path

        return user_data_path("research-loop", appauthor=False).resolve() / "research.db"
    path = Path(named).expanduser().resolve()
    if path.is_dir():
        raise BadInput(f"{path} is a folder. Name the database file, as in {path / 'research.db'}.")
    return path
