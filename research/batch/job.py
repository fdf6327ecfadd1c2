"""One sitting at a batch: read the input, run what is left, and write the output however that ends."""

import asyncio
import json
import os
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from orchestrator.errors import BadInput, RunBusy, ServiceError
from orchestrator.masking import mask_credentials
from research.batch.loading import Tell, load
from research.batch.output import FORMS, Output, output_path
from research.batch.previous import Previous
from research.batch.row_states import Roster, RowStates
from research.batch.rows import Row, Rows
from research.config.places import user_path
from research.config.question_file import Layer, config_layers
from research.wiring import Toolbox
from stores.database import plain_errors
from stores.journal.batch_listing import ENDED
from stores.journal.batches import BatchStore, Place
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
    command: str = ""
    """What goes on with it, from the current folder."""
    from_environment: bool = True
    """Whether RESEARCH_CONFIG stands in for a missing `config`."""

    def layers(self) -> list[Layer]:
        return config_layers(self.config) if self.config or self.from_environment else []

    def stored(self) -> dict[str, Any]:
        """What `restored` takes to read the same input from any folder."""
        paths = {"config": self.config or os.environ.get("RESEARCH_CONFIG"), "previous": self.previous}
        return {
            "inputs": [str(path.absolute()) for path in self.inputs],
            "out": str(self.out.expanduser().resolve()),
            **{name: str(user_path(path).absolute()) for name, path in paths.items() if path},
            "encoding": self.encoding,
            "sheet": self.sheet,
            "columns": dict(self.columns),
        }

    @classmethod
    def restored(cls, fields: dict[str, Any]) -> Self:
        typed = {
            name: Path(given) if name in ("out", "config", "previous") else given for name, given in fields.items()
        }
        fields = typed | {"inputs": list(map(Path, fields["inputs"]))}
        return cls(**fields, from_environment=False)

    def forms(self) -> tuple[str, ...]:
        """The endings that the output may have."""
        return FORMS

    async def rows(self, tools: Toolbox, tell: Tell) -> Rows:
        return load(self.inputs, self.layers(), tell, encoding=self.encoding, sheet=self.sheet, names=self.columns)

    def named(self, row: Row) -> tuple[str, str]:
        """A row's label and document, for the viewer."""
        return row.id or row.place, ""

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
        rows, previous = await read_inputs(tools, job, tell, stack)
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
        stored = json.dumps({"kind": type(job).__name__, **job.stored()})
        await store.record(_places(job, rows), command=job.command, folder=str(Path.cwd()), job=stored)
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
        await store.note_pause(roster.states.paused or "")
        if not roster.states.paused and not store.submission:
            await store.end_retry()
        if previous:
            tell(previous.summary())
        return output.as_written(roster.states)


async def read_inputs(tools: Toolbox, job: Job, tell: Tell, stack: ExitStack) -> tuple[Rows, Previous | None]:
    with plain_errors(Path("the temporary folder")):
        rows = stack.enter_context(closing(await job.rows(tools, tell)))
        return rows, stack.enter_context(closing(Previous(job.previous, rows.asking))) if job.previous else None


def _places(job: Job, rows: Rows) -> Iterator[Place]:
    for row in rows:
        label, document = job.named(row)
        question, problem = (mask_credentials(text) for text in (row.own.get("question", ""), row.problem))
        yield Place(row.key, label, question, document, problem)


async def _finish(roster: Roster, output: Output) -> None:
    roster.recount()
    await output.write()
