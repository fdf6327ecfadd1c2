"""Which command goes on with a run that has not ended. `research resume` knows nothing of a batch's output or cap."""

import os
from pathlib import Path

from orchestrator.model.result import RunResult
from research.config.places import database_path
from research.render.text import for_shell
from stores.journal import Journal
from stores.journal.batch_listing import BatchSummary, row_of

_ADVICE = " Continue with:"


def command_for(journal: Journal, run_id: str) -> str:
    if row := row_of(journal, run_id):
        return batch_command(row.batch)
    return f"research resume {run_id}{db_option(journal.path)}"


def batch_command(batch: BatchSummary) -> str:
    if not batch.command:
        return f"the same research batch command, with --out {for_shell(batch.out)}"
    return f"cd {for_shell(batch.folder)} && {batch.command}"


def db_option(path: Path) -> str:
    """What a command needs to reach this database from any shell."""
    usual = not os.environ.get("RESEARCH_DB") and path == database_path()
    return "" if usual else f" --db {for_shell(str(path))}"


def cause_of(pause: RunResult) -> str:
    """Less the advice that was stored with it."""
    return pause.gaps[0].partition(_ADVICE)[0] if pause.gaps else "Paused."


def advised(journal: Journal, result: RunResult) -> RunResult:
    """A batch's paused row names the batch's command."""
    if result.status != "paused" or not (row := row_of(journal, result.run_id)):
        return result
    cause = f"{cause_of(result)}{_ADVICE} {batch_command(row.batch)}"
    return result.model_copy(update={"gaps": [cause, *result.gaps[1:]]})
