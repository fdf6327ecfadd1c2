"""A worker: it takes workflows and activities from one task queue until it is told to stop."""

import asyncio
from collections.abc import Callable
from datetime import timedelta

from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from research.temporal.activities import Activities
from research.temporal.connection import check_address, connect
from research.temporal.part import PartWorkflow
from research.temporal.payloads import Payload
from research.temporal.row import RowWorkflow
from research.wiring import Toolbox

WORKFLOWS = (PartWorkflow, RowWorkflow, Payload)
GRACE = timedelta(seconds=30)


async def work(tools: Toolbox, address: str, queue: str, concurrency: int, tell: Callable[[str], None]) -> None:
    """Cancelling it lets the actions under way end first."""
    check_address(address)
    client = await connect(address)
    activities = Activities(tools, address)
    worker = Worker(
        client,
        task_queue=queue,
        workflows=WORKFLOWS,
        activities=[activities.begin, activities.fetch, activities.perform],
        # The machine is pure, and the sandbox would import it again for every row.
        workflow_runner=UnsandboxedWorkflowRunner(),
        max_concurrent_activities=concurrency,
        max_cached_workflows=4 * concurrency + 100,
        # So long does the next step of a dead worker's workflow wait for it.
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=3),
        max_heartbeat_throttle_interval=timedelta(seconds=1),
        graceful_shutdown_timeout=GRACE,
    )
    async with worker:
        tell(f"Working on the task queue '{queue}' of the namespace '{client.namespace}' at {address}. Ctrl-C stops.")
        await asyncio.Event().wait()
