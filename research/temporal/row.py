"""The workflow of one row: the ordinary `Runner`, with a list for its journal and activities for its adapters.

The sections of a row run in the same workflow, each with a runner of its own, and their events travel with the row's.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, nullcontext
from datetime import timedelta
from functools import partial

from temporalio import exceptions, workflow
from temporalio.common import RetryPolicy

from orchestrator.calls import ActionCall
from orchestrator.errors import ResearchError
from orchestrator.machine import after_crash, replay
from orchestrator.model.actions import Delegate, Work
from orchestrator.model.events import Entry, Event, Outcome, RoundStarted
from orchestrator.perform import failure
from orchestrator.quoting.sections import section_ended
from orchestrator.runner import Runner
from research.batch.breaker import Watch
from research.temporal import payloads
from research.temporal.messages import MAX_PAYLOAD, MAX_REQUEST, Beginning, Order, Receipt, Report, Task, written_work

SILENCE = timedelta(seconds=20)
"""A worker that has not been heard for so long is taken for dead. One on a crowded machine was silent for eight."""
LONGEST = timedelta(hours=12)
"""Adapters keep their own deadlines. Only indexing a large folder comes anywhere near this."""
SIDE_BY_SIDE = 24
"""Actions of one row."""


class _HistoryLong(Exception):
    """Stops the runner between two rounds, when nothing is under way."""


# A fault, or a replay that no longer fits after an upgrade, ends this row's workflow and holds up no other.
@workflow.defn(name="research.row", sandboxed=False, failure_exception_types=[Exception])
class RowWorkflow:
    @workflow.init
    def __init__(self, packed: bytes) -> None:
        self._order = order = Order.unpack(packed)
        self._receipt = order.so_far or Receipt(key=order.key, row_id=order.row_id)
        self._usd, self._lacking = self._receipt.usd, 0.0
        self._entries: list[Entry] = []
        self._watch = Watch()
        self._turns = asyncio.Semaphore(SIDE_BY_SIDE)
        self._bytes_out = 0
        self._paying = asyncio.Lock()
        self._worked = 0.0
        """The run's clock. It moves only while a worker works, so waiting for one uses up no `budget.seconds`."""

    @workflow.run
    async def run(self, packed: bytes) -> bytes:
        order, first = self._order, list[Event]()
        self._earlier = earlier = await payloads.receive((*order.earlier, *self._receipt.bundles), self._fetch)
        if not earlier:
            beginning = Beginning.unpack(await self._harmless("research.begin", packed))
            if not beginning.started:
                return self._receipt.model_copy(update={"problem": beginning.problem}).pack()
            first.append(beginning.started)
        runner = self._runner(order.run_id)
        try:
            await runner.run(partial(self._perform, runner), *first)
        except _HistoryLong:
            workflow.continue_as_new(order.model_copy(update={"so_far": await self._hand_in()}).pack())
        return (await self._hand_in()).pack()

    def _runner(self, run_id: str) -> Runner:
        state = replay(entry for entry in self._earlier if entry.run_id == run_id)
        return Runner(run_id, state, self, delegate=self._section, clock=lambda: self._worked, wall=workflow.time)

    async def _section(self, work: Delegate) -> Outcome:
        """Each call may spend all that is left of the row's allowance, so under one, sections take turns."""
        async with nullcontext() if self._order.allowance is None else self._paying:
            runner = self._runner(work.first.run_id)
            if runner.state.phase != "finished":
                await runner.run(partial(self._perform, runner), *(() if runner.state.start else (work.first,)))
        return section_ended(work.id, runner.state)

    async def append(self, entries: Sequence[Entry]) -> None:
        """The `Journal` port. Temporal's history makes it durable: replaying that fills this list again."""
        long = bool(self._entries) and workflow.info().is_continue_as_new_suggested()
        for entry in entries:
            self._entries.append(entry)
            self._watch(entry)
            if long and isinstance(entry.event, RoundStarted) and entry.run_id == self._order.run_id:
                raise _HistoryLong

    async def _perform(self, runner: Runner, work: Work, call: ActionCall) -> Outcome:
        allowance, began = self._order.allowance, self._worked
        task = Task(
            **written_work(work),
            settings=call.settings,
            judge=runner.state.frozen.judge,
            writer=runner.state.frozen.writer,
            today=call.today,
            used=call.used,
            seconds_left=call.seconds_left,
            allowance=None if allowance is None else max(0.0, allowance - self._usd),
        ).pack()
        if len(task) > MAX_PAYLOAD:
            return failure(work, ResearchError("it is too large for Temporal"))
        async with self._turns, self._room_for(len(task)):
            report = await self._attempt(work, task)
        self._worked = max(self._worked, began + report.seconds)
        self._usd, self._lacking = self._usd + report.usd, max(self._lacking, report.lacking)
        events = report.read_events()
        await runner.commit(*(event for event in events if not isinstance(event, Outcome)))
        # With no outcome, the worker died. The machine tries again as it does after any crash, three times at most.
        outcomes = (event for event in (*events, *after_crash(runner.state)) if isinstance(event, Outcome))
        return next(outcome for outcome in outcomes if outcome.action == work.id)

    @asynccontextmanager
    async def _room_for(self, size: int) -> AsyncIterator[None]:
        """Actions that start together travel in one request, so all that are under way must fit in one."""

        def fits() -> bool:
            return self._bytes_out + size <= MAX_REQUEST

        while not fits():  # several wake at once, and the first may take the room
            await workflow.wait_condition(fits)
        self._bytes_out += size
        try:
            yield
        finally:
            self._bytes_out -= size

    async def _attempt(self, work: Work, task: bytes) -> Report:
        """One try: the HTTP layer retries services and the machine retries the rest, and retries never stack."""
        try:
            return Report.unpack(await self._activity("research.perform", task, tries=1, summary=work.id))
        except exceptions.ActivityError as error:
            last = error.cause.last_heartbeat_details if isinstance(error.cause, exceptions.TimeoutError) else ()
            return Report.unpack(last[0]) if last else Report()

    async def _fetch(self, payload: str) -> bytes:
        return await self._harmless("research.fetch", payload)

    async def _harmless(self, name: str, argument: bytes | str) -> bytes:
        """For what costs nothing to do twice."""
        return await self._activity(name, argument, tries=3)

    async def _activity(self, name: str, argument: bytes | str, *, tries: int, summary: str | None = None) -> bytes:
        made: bytes = await workflow.execute_activity(
            name,
            argument,
            result_type=bytes,
            start_to_close_timeout=LONGEST,
            heartbeat_timeout=SILENCE,
            retry_policy=RetryPolicy(maximum_attempts=tries),
            summary=summary,
        )
        return made

    async def _hand_in(self) -> Receipt:
        async def start(name: str, content: bytes) -> None:
            policy = workflow.ParentClosePolicy.ABANDON
            await workflow.start_child_workflow(payloads.Payload.run, content, id=name, parent_close_policy=policy)

        bundle = await payloads.send(self._entries, workflow.info().workflow_id, start)
        return self._receipt.model_copy(
            update={
                "bundles": (*self._receipt.bundles, bundle),
                "usd": self._usd,
                "lacking": self._lacking,
                "health": self._receipt.health | self._watch.health,
            }
        )
