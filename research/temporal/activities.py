"""All that touches the outside. It runs on a worker, with that worker's keys, folders and caches."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from orchestrator import log
from orchestrator.calls import ActionCall
from orchestrator.errors import KeyRejected, ResearchError
from orchestrator.masking import mask_credentials
from orchestrator.model.events import Event
from orchestrator.perform import failure
from research.batch.spending_cap import SpendingCap, check_price
from research.runs import first_event
from research.temporal.connection import check_private
from research.temporal.messages import MAX_PAYLOAD, Beginning, Order, Report, Task, written_event
from research.temporal.payloads import content_of
from research.wiring import Toolbox

HEARTBEAT_SECONDS = 1.5


class Activities:
    def __init__(self, tools: Toolbox, address: str) -> None:
        self._tools, self._address = tools, address

    @activity.defn(name="research.begin")
    async def begin(self, packed: bytes) -> bytes:
        """Which judge `auto` means depends on the worker's keys, so a run's first event is made here."""
        order = Order.unpack(packed)
        async with _beating(bytes):
            try:
                check_private(self._address, order.settings)
                if order.allowance is not None:
                    await check_price(self._tools, order.settings)
                ports = await self._tools.ports(order.settings, sensitive=order.sensitive, run_id=order.run_id)
            except ResearchError as error:
                return Beginning(problem=mask_credentials(str(error))).pack()
        started = first_event(order.run_id, order.settings, ports, sensitive=order.sensitive, report=order.report)
        return Beginning(started=started).pack()

    @activity.defn(name="research.fetch")
    async def fetch(self, payload: str) -> bytes:
        async with _beating(bytes):
            return await content_of(activity.client(), payload)

    @activity.defn(name="research.perform")
    async def perform(self, packed: bytes) -> bytes:
        task = Task.unpack(packed)
        work, events = task.read_work(), list[Event]()
        spending = SpendingCap(task.allowance, 0.0, lambda _: asyncio.sleep(0))

        def report(*last: Event, seconds: float = 0.0) -> bytes:
            written = tuple(map(written_event, (*events, *last)))
            return Report(events=written, seconds=seconds, usd=spending.spent, lacking=spending.lacking).pack()

        def under_way() -> bytes:
            return made if len(made := report()) <= MAX_PAYLOAD else Report(usd=spending.spent).pack()

        async def commit(event: Event) -> None:
            events.append(event)
            if spending.spent:  # should this worker die now, the workflow still learns what the call may have cost
                activity.heartbeat(under_way())

        async with _beating(under_way):
            try:
                ports = await self._tools.ports(task.settings, judge=task.judge, writer=task.writer)
            except ResearchError as error:
                # Like a rejected key, it is for the user to mend, and no lesser judge should stand in.
                return report(failure(work, KeyRejected(f"on the worker: {error}")))
            call = ActionCall(work.id, task.settings, task.today, commit, task.used, task.seconds_left)
            began = time.monotonic()
            outcome = await spending.wrap(ports.perform)(work, call)
        if len(made := report(outcome, seconds=time.monotonic() - began)) > MAX_PAYLOAD:
            events.clear()
            too_large = failure(work, ResearchError("what came of it is too large for Temporal"))
            return report(too_large.model_copy(update={"usage": outcome.usage}))
        return made


@asynccontextmanager
async def _beating(details: Callable[[], bytes]) -> AsyncIterator[None]:
    async def beat() -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            activity.heartbeat(details())

    beating = asyncio.create_task(beat())
    try:
        yield
    except asyncio.CancelledError:
        if not activity.cancellation_details():
            raise
        # The workflow has gone on without it. Temporal's own account of that is a traceback of a hundred lines.
        log.warning("action_given_up", workflow=activity.info().workflow_id)
        raise ApplicationError("it was given up", category=ApplicationErrorCategory.BENIGN) from None
    finally:
        beating.cancel()
