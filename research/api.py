"""The Python API. `research/__init__.py` says which names are public."""

import os
import re
from collections.abc import Callable
from typing import Any

from orchestrator.events import Entry
from orchestrator.result import RunResult
from research import runs
from research.question_file import load_settings
from research.sharing import shared_toolbox, wait_for

PathLike = str | os.PathLike[str]
OnEvent = Callable[[Entry], object]


async def arun(
    question_or_path: PathLike,
    *,
    db: PathLike | None = None,
    config: PathLike | None = None,
    on_event: OnEvent | None = None,
    **settings: Any,
) -> RunResult:
    """Answer a question, or the question file at a path.

    `settings` are the keys of a question file, and win over it and over `config`. `on_event` is called with each
    event once it is committed. A failed service gives a result whose status is `paused`; a wrong setting raises
    `BadInput` before anything is spent.
    """
    if _names_a_file(question_or_path):
        loaded = load_settings(file=question_or_path, config=config, given=settings)
    else:
        loaded = load_settings(config=config, given=settings | {"question": question_or_path})
    async with shared_toolbox(db) as tools:
        return await runs.start(tools, loaded, on_event=on_event)


async def aresume(
    run_id: str | None = None, *, db: PathLike | None = None, on_event: OnEvent | None = None
) -> RunResult:
    """Continue a run, named by its id or a unique prefix; by default the latest unfinished one that nobody owns.

    A finished run gives its result again. Raises `RunBusy` while another process owns the run.
    """
    async with shared_toolbox(db) as tools:
        return await runs.resume(tools, run_id, on_event=on_event)


def run(
    question_or_path: PathLike,
    *,
    db: PathLike | None = None,
    config: PathLike | None = None,
    on_event: OnEvent | None = None,
    **settings: Any,
) -> RunResult:
    """`arun`, waited for. Safe from any thread and inside a running loop; `on_event` is called on another thread."""
    return wait_for(arun(question_or_path, db=db, config=config, on_event=on_event, **settings))


def resume(run_id: str | None = None, *, db: PathLike | None = None, on_event: OnEvent | None = None) -> RunResult:
    """`aresume`, waited for. Safe from any thread and inside a running loop; `on_event` is called on another thread."""
    return wait_for(aresume(run_id, db=db, on_event=on_event))


def _names_a_file(given: PathLike) -> bool:
    """ "What goes in compose.yaml" is a question; "my questions/q.yaml" is a file if there is one."""
    if not isinstance(given, str):
        return isinstance(given, os.PathLike)
    return given.lower().endswith((".yaml", ".yml")) and (not re.search(r"\s", given) or os.path.isfile(given))  # noqa: PTH113
