"""One sitting at a batch: read the input, run what is left, and write the output however that ends."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from orchestrator.errors import BadInput, RunBusy, ServiceError
from research.batch.answers import ENDED
from research.batch.loading import Tell, load
from research.batch.output import FORMS, Output, output_path
from research.batch.previous import Previous
from research.batch.row_states import Roster, RowStates
from research.batch.rows import Rows
from research.config.question_file import config_layers
from research.wiring import Toolbox
from stores.database import plain_errors
from stores.journal.batches import BatchStore
from stores.journal.ownership import owning

Engine = Callable[[Toolbox, Roster], Awaitable[None]]
"""Runs the rows that are left, here or on Temporal."""


@dataclass(frozen=True)
class Job:
    inputs: Sequence[Path]
    out: Path
    config: Path | None = None
    previous: Path | None = None
    retry: Sequence[str] = ()
    encoding: str | None = None
    sheet: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """From our name for a column, as a `name_key`, to the user's."""

    def forms(self) -> tuple[str, ...]:
        """The endings that the output may have."""
        return FORMS

    async def rows(self, tools: Toolbox, tell: Tell) -> Rows:
        return load(
            self.inputs, config_layers(self.config), tell, encoding=self.encoding, sheet=self.sheet, names=self.columns
        )

    def output(self, path: Path, store: BatchStore, rows: Rows, previous: Previous | None) -> Output:
        return Output(path, store, rows, previous)


async def run_batch(
    tools: Toolbox, job: Job, engine: Engine, tell: Tell, show: Callable[[RowStates], None]
) -> RowStates:
    """`show` is handed the states once, and may watch it change."""
    if unknown := [status for status in job.retry if status not in ENDED]:
        raise BadInput(f"--retry takes {', '.join(ENDED)}, not '{unknown[0]}'. Rows that have not ended always go on.")
    tools.patient = True
    out = output_path(job.out, [*job.inputs, *filter(None, [job.previous])], job.forms())
    with ExitStack() as stack:
        with plain_errors(Path("the temporary folder")):
            rows = stack.enter_context(closing(await job.rows(tools, tell)))
            previous = stack.enter_context(closing(Previous(job.previous, rows.asking))) if job.previous else None
        store = BatchStore(tools.journal, out)
        try:
            stack.enter_context(owning(tools.path, f"batch-{store.batch_id}"))
        except RunBusy:
            raise RunBusy(f"Another process is working on the batch that writes {job.out}.") from None
        await store.open()
        output, roster = job.output(out, store, rows, previous), Roster(rows, store)
        output.check()
        for note in output.notes():
            tell(note)
        await store.begin_retry(job.retry)
        roster.recount()
        show(roster.states)
        ended = roster.states.ended
        try:
            await engine(tools, roster)
        except (asyncio.CancelledError, BadInput, ServiceError) as stop:
            if isinstance(stop, asyncio.CancelledError) or roster.states.ended != ended:
                await _finish(roster, output)
            raise
        await _finish(roster, output)
        if not roster.states.unended:  # a stop that came too late to leave any row
            roster.states.paused = None
        if not roster.states.paused and not store.submission:
            await store.end_retry()
        if previous:
            tell(previous.summary())
        return output.as_written(roster.states)


async def _finish(roster: Roster, output: Output) -> None:
    roster.recount()
    await output.write()
