"""One report on Temporal. Until it ends, it is a batch of one row named by its settings, so it can be found again."""

from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from orchestrator.errors import ResearchError, RunBusy
from orchestrator.model.result import RunResult
from orchestrator.model.settings import Settings
from research.batch.loading import askable
from research.batch.row_states import Roster
from research.batch.rows import Rows
from research.temporal.submitter import Fleet
from research.wiring import Toolbox
from stores.journal.batches import BatchStore
from stores.journal.ownership import owning


async def report_on(fleet: Fleet, tools: Toolbox, settings: Settings) -> RunResult:
    """A paused report goes on where it was. After a finished one, the same settings make a new one."""
    with ExitStack() as stack:
        rows = stack.enter_context(closing(Rows("The report", settings)))
        rows.add(row := askable(rows, "as given", "", {}, {}))
        store = BatchStore(tools.journal, Path(f"report-{row.key}"))
        try:
            stack.enter_context(owning(tools.path, f"batch-{store.batch_id}"))
        except RunBusy:
            raise RunBusy("Another process is waiting for this report.") from None
        await store.open()
        await replace(fleet, reports=True)(tools, Roster(rows, store))
        if not (run := store.run_of(row.key)) or not (result := tools.journal.result(run.run_id)):
            raise ResearchError("No report came back from Temporal. The same command tries again.")
        if run.finished:
            await store.forget()
        return result
