"""Hand a batch's rows to Temporal, and land the runs that come back.

What is out, and how far collecting has come, is committed with each run that lands. So the submitter may die at any
moment: the same command attaches again, and no run lands twice.
"""

import hashlib
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.history.v1 import HistoryEvent
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode

from orchestrator.errors import BadInput
from research.batch.row_states import Roster
from research.batch.submission import Submission
from research.runs import new_run_id, without_credentials
from research.temporal import payloads
from research.temporal.connection import check_address, check_private, connect, plain_failures
from research.temporal.messages import MAX_PAYLOAD, BatchPart, Baton, Order, Receipt
from research.temporal.part import STOPPED, PartWorkflow
from research.wiring import Toolbox
from stores.journal.family import with_sections

PART_ROWS = 1000
"""About 9,000 events of history, where Temporal allows 51,200."""


@dataclass(frozen=True)
class Fleet:
    """An engine for `run_batch`."""

    address: str
    queue: str
    concurrency: int
    max_usd: float | None
    tell: Callable[[str], None]
    detach: bool = False
    stop: bool = False
    reports: bool = False
    """Each row is a report, even with no outline."""

    async def __call__(self, tools: Toolbox, roster: Roster) -> None:
        check_address(self.address)
        digest = hashlib.sha256(repr((self.queue, self.concurrency, self.max_usd, roster.store.retrying)).encode())
        for row in roster.rows.distinct():
            check_private(self.address, settings := roster.rows.settings(row))
            digest.update(f"{row.key}{settings.limits}{settings.model}".encode())
        with plain_failures(self.address):
            await _Sitting(self, await connect(self.address), roster).run(digest.hexdigest())


class _Sitting:
    def __init__(self, fleet: Fleet, client: Client, roster: Roster) -> None:
        self._fleet, self._client, self._roster, self._store = fleet, client, roster, roster.store
        self._told: list[str] = []
        self._lost = False

    async def run(self, digest: str) -> None:
        fleet, states = self._fleet, self._roster.states
        if noted := self._store.submission:
            self._out = Submission.model_validate_json(noted)
            same = self._out.digest == digest and not fleet.stop
            if same:
                fleet.tell(f"Attached to the rows that are out on {fleet.address}.")
                await self._follow()
            else:
                fleet.tell("Stopping the rows that are out. Those under way end first, and their answers are kept.")
                await self._stop_parts()
                await self._collect()
            if (same and not self._lost) or fleet.stop:
                return
        states.paused = None
        if not fleet.stop and await self._submit(digest):
            await self._follow()

    async def _submit(self, digest: str) -> bool:
        """No part begins before all exist, and each is noted first, so that one cut short can be stopped."""
        fleet = self._fleet
        name = f"research-{self._store.batch_id}-{secrets.token_hex(4)}"
        self._out = Submission(name=name, address=fleet.address, queue=fleet.queue, spent=self._store.usd)
        orders: list[Order] = []
        size = 0
        for number, (row, run_id) in enumerate(self._roster.left()):
            settings, sensitive = without_credentials(self._roster.rows.settings(row))
            if settings.follow:
                raise BadInput("'follow' does not work with --temporal: workers cannot see the earlier run.")
            family = with_sections(self._store.journal, [run_id] if run_id else [])
            entries = [entry for name in family for entry in self._store.journal.entries(name)]
            order = Order(
                key=row.key,
                row_id=row.id,
                run_id=run_id or new_run_id(),
                settings=settings,
                sensitive=sensitive,
                report=fleet.reports,
                earlier=(await payloads.send(entries, f"{name}-row-{number}", self._start_payload),) if entries else (),
            )
            if (own := len(order.model_dump_json().encode())) > MAX_PAYLOAD:
                raise BadInput(f"{self._roster.rows.name}, {row.place}: its settings are too large for Temporal.")
            if len(orders) == PART_ROWS or size + own > MAX_PAYLOAD:
                await self._start_part(orders, last=False)
                orders, size = [], 0
            orders.append(order)
            size += own
        if orders:
            await self._start_part(orders, last=True)
            await self._note(digest=digest)
        return bool(orders)

    async def _start_payload(self, name: str, content: bytes) -> None:
        await self._client.start_workflow(payloads.Payload.run, content, id=name, task_queue=self._fleet.queue)

    async def _start_part(self, orders: list[Order], *, last: bool) -> None:
        fleet, number = self._fleet, self._out.parts
        await self._note(parts=number + 1)
        following = "" if last else self._out.part_name(number + 1)
        part = BatchPart(
            orders=tuple(orders), concurrency=fleet.concurrency, max_usd=fleet.max_usd, next_part=following
        )
        await self._client.start_workflow(
            PartWorkflow.run, part.pack(), id=self._out.part_name(number), task_queue=fleet.queue
        )

    async def _follow(self) -> None:
        with _unless_gone():
            first = self._client.get_workflow_handle(self._out.part_name(0))
            await first.signal("go", Baton(spent=self._out.spent).pack())
        if self._fleet.detach:
            await self._look_for_workers()
        else:
            await self._collect()

    async def _stop_parts(self) -> None:
        for number in range(self._out.part, self._out.parts):
            with _unless_gone():
                await self._client.get_workflow_handle(self._out.part_name(number)).signal("stop")

    async def _collect(self) -> None:
        """A part's history lists its rows' receipts in the order in which they came, and reading it needs no worker."""
        await self._look_for_workers()
        while self._out.part < self._out.parts:
            handle = self._client.get_workflow_handle(self._out.part_name(self._out.part))
            with _unless_gone(self._lose):
                async for event in handle.fetch_history_events(wait_new_event=True):
                    if event.event_id > self._out.event:
                        await self._take(event)
            await self._note(part=self._out.part + 1, event=0)
        await self._store.note_submission(None)

    async def _take(self, event: HistoryEvent) -> None:
        decode = self._client.data_converter.decode
        match event.WhichOneof("attributes"):
            case "child_workflow_execution_completed_event_attributes":
                (packed,) = await decode(event.child_workflow_execution_completed_event_attributes.result.payloads)
                await self._land(Receipt.unpack(packed), event.event_id)
            case "child_workflow_execution_failed_event_attributes":
                failure = event.child_workflow_execution_failed_event_attributes.failure
                self._tell_once(f"The workflow of a row failed: {failure.message[:300]}")
            case "workflow_execution_completed_event_attributes":
                (packed,) = await decode(event.workflow_execution_completed_event_attributes.result.payloads)
                baton, states = Baton.unpack(packed), self._roster.states
                await self._roster.set_aside(list(baton.set_aside))
                states.paused = states.paused or baton.paused or None
            case str(kind) if kind.startswith(_BROKEN_OFF):
                self._roster.states.paused = STOPPED
                await self._stop_parts()  # or they would wait for its baton for ever

    async def _land(self, receipt: Receipt, event: int) -> None:
        if receipt.problem:
            self._tell_once(f"A worker could not begin a row: {receipt.problem}")
        entries = []
        with _unless_gone(self._lose):
            entries = await payloads.receive(receipt.bundles, partial(payloads.content_of, self._client))
        before, self._out = self._roster.status(receipt.key), self._out.model_copy(update={"event": event})
        await self._store.land(receipt.key, receipt.row_id, entries, receipt.usd, self._out.model_dump_json())
        self._roster.moved(receipt.key, before)

    async def _look_for_workers(self) -> None:
        request = DescribeTaskQueueRequest(
            namespace=self._client.namespace,
            task_queue=TaskQueue(name=self._out.queue),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
        )
        if not (await self._client.workflow_service.describe_task_queue(request)).pollers:
            self._tell_once(
                f"No worker is on the task queue '{self._out.queue}' yet. Rows wait for one: "
                f"research worker --temporal {self._fleet.address} --task-queue {self._out.queue}"
            )

    async def _note(self, **changes: object) -> None:
        self._out = self._out.model_copy(update=changes)
        await self._store.note_submission(self._out.model_dump_json())

    def _lose(self) -> None:
        self._lost = True
        self._tell_once("Temporal no longer has some of the rows, as after its retention period. They are run again.")

    def _tell_once(self, message: str) -> None:
        if message not in self._told and len(self._told) < 10:
            self._told.append(message)
            self._fleet.tell(message)


_BROKEN_OFF = tuple(f"workflow_execution_{how}_event" for how in ("failed", "terminated", "canceled", "timed_out"))


@contextmanager
def _unless_gone(then: Callable[[], None] = lambda: None) -> Iterator[None]:
    """For a workflow that has ended, where it is signalled, or that the server has forgotten."""
    try:
        yield
    except RPCError as error:
        if error.status != RPCStatusCode.NOT_FOUND:
            raise
        then()
