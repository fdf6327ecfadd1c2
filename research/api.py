"""The Python API. `research/__init__.py` says which names are public."""

import inspect
import os
from collections.abc import Callable
from typing import Any

from orchestrator.errors import BadInput
from orchestrator.model.events import Entry
from orchestrator.model.result import RunResult
from orchestrator.model.settings import Settings
from research import runs
from research.blocking import wait_for
from research.config.question_file import load_settings, names_a_file
from research.render.markdown import markdown
from research.sharing import shared_toolbox

PathLike = str | os.PathLike[str]
OnEvent = Callable[[Entry], object]


async def arun(
    question_or_path: PathLike | None = None,
    *,
    db: PathLike | None = None,
    config: PathLike | None = None,
    on_event: OnEvent | None = None,
    **settings: Any,
) -> RunResult:
    """Answer a question, or the question file at a path. Text given as `question=` is never taken for a path.

    `settings` are the keys of a question file, and win over it and over `config`. `on_event` is called with each
    event once it is committed. A failed service gives a result whose status is `paused`; a wrong setting raises
    `BadInput` before anything is spent.
    """
    loaded = _settings(question_or_path, config, settings)
    async with shared_toolbox(db) as tools:
        return await runs.start(tools, loaded, on_event=_plain(on_event))


async def areport(
    question_or_path: PathLike | None = None,
    *,
    db: PathLike | None = None,
    config: PathLike | None = None,
    on_event: OnEvent | None = None,
    **settings: Any,
) -> RunResult:
    """Write a report on a topic, or on the question file at a path. The arguments are those of `arun`.

    The result's `claims` are the summary, and its `sections` the rest. `on_event` also gets the events of each
    section, under that section's `run_id`.
    """
    loaded = _settings(question_or_path, config, settings)
    async with shared_toolbox(db) as tools:
        return await runs.start(tools, loaded, on_event=_plain(on_event), report=True)


async def aresume(
    run_id: str | None = None, *, db: PathLike | None = None, on_event: OnEvent | None = None
) -> RunResult:
    """Continue a run, named by its id or a unique prefix; by default the latest unfinished one that nobody owns.

    A finished run gives its result again. Raises `RunBusy` while another process owns the run.
    """
    if not isinstance(run_id, str | None):
        raise TypeError(f"run_id is text, such as result.run_id, not {type(run_id).__name__}")
    async with shared_toolbox(db) as tools:
        return await runs.resume(tools, run_id, on_event=_plain(on_event))


def run(
    question_or_path: PathLike | None = None,
    *,
    db: PathLike | None = None,
    config: PathLike | None = None,
    on_event: OnEvent | None = None,
    **settings: Any,
) -> RunResult:
    """`arun`, waited for. Safe from any thread and inside a running loop; `on_event` is called on another thread."""
    return wait_for(arun(question_or_path, db=db, config=config, on_event=on_event, **settings))


def report(
    question_or_path: PathLike | None = None,
    *,
    db: PathLike | None = None,
    config: PathLike | None = None,
    on_event: OnEvent | None = None,
    **settings: Any,
) -> RunResult:
    """`areport`, waited for, as `run` waits for `arun`."""
    return wait_for(areport(question_or_path, db=db, config=config, on_event=on_event, **settings))


def resume(run_id: str | None = None, *, db: PathLike | None = None, on_event: OnEvent | None = None) -> RunResult:
    """`aresume`, waited for. Safe from any thread and inside a running loop; `on_event` is called on another thread."""
    return wait_for(aresume(run_id, db=db, on_event=on_event))


def to_markdown(result: RunResult) -> str:
    """The answer with its quotes, sources and gaps, as the command prints it to a file. Retrieved text is escaped."""
    return markdown(result)


def _settings(question_or_path: PathLike | None, config: PathLike | None, given: dict[str, Any]) -> Settings:
    if question_or_path is None or names_a_file(question_or_path):
        return load_settings(file=question_or_path, config=config, given=given)
    if "question" in given:
        raise BadInput("The question is given twice: as the first argument, and as question=.")
    return load_settings(config=config, given=given | {"question": question_or_path})


def _plain(on_event: OnEvent | None) -> OnEvent | None:
    if inspect.iscoroutinefunction(on_event):
        raise TypeError("on_event is called and not awaited, so give a plain function, such as a queue's put_nowait")
    return on_event
