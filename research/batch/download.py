"""A batch's sheet as it would be written now, with the reviews so far. The batch's own output is left alone."""

import json
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from orchestrator.errors import BadInput
from research.batch.fill.job import FillJob
from research.batch.job import Job, read_inputs
from research.blocking import wait_for
from research.grid.job import GridJob
from research.wiring import Toolbox
from stores.journal.batches import BatchStore

_KINDS = {kind.__name__: kind for kind in (Job, FillJob, GridJob)}


def sheet_of(db: Path, batch_id: str) -> tuple[str, bytes]:
    """Its file's name and content. The user's columns are stored nowhere, so the input is read again."""
    return wait_for(_sheet(db, batch_id))


async def _sheet(db: Path, batch_id: str) -> tuple[str, bytes]:
    async with Toolbox(db) as tools:
        noted = tools.journal.rows("select job from batches where batch_id = ? and job != ''", (batch_id,))
        if not noted:
            raise BadInput("How this batch was started is not known. Its own command writes the sheet again.")
        fields = json.loads(noted[0]["job"])
        job = _KINDS[fields.pop("kind")].restored(fields)
        with ExitStack() as stack:
            try:
                rows, previous = await read_inputs(tools, job, lambda note: None, stack)
            except BadInput as error:
                raise BadInput(f"The sheet is made from the batch's input, which cannot be read: {error}") from None
            draft = Path(stack.enter_context(TemporaryDirectory()), "sheet")
            job.output(job.out, BatchStore(tools.journal, job.out), rows, previous).write_to(draft)
            return job.out.name, draft.read_bytes()
