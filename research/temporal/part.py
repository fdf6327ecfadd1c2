"""The workflow of a part of a batch: it begins rows a few at a time, shares out the money, and watches for outages.

Parts take turns, each handing the next a baton. So no history and no payload grows with the batch, and the batch
goes on with no submitter.
"""

import asyncio
from collections import deque

from temporalio import exceptions, workflow

from research.batch.spending_cap import cap_reached
from research.temporal.messages import BatchPart, Baton, Order, Receipt
from research.temporal.row import RowWorkflow

STOPPED = "it was stopped."


@workflow.defn(name="research.part", sandboxed=False, failure_exception_types=[Exception])
class PartWorkflow:
    @workflow.init
    def __init__(self, packed: bytes) -> None:
        self._part = BatchPart.unpack(packed)
        self._waiting = deque(self._part.orders)
        self._under_way: dict[str, float] = {}
        """The allowance of each, by key."""
        self._baton: Baton | None = None
        self._paused = ""
        self._set_aside: dict[str, None] = {}

    @workflow.signal
    def go(self, packed: bytes) -> None:
        self._baton = self._baton or Baton.unpack(packed)

    @workflow.signal
    def stop(self) -> None:
        """Begin no more rows. Those under way end first."""
        self._paused = self._paused or STOPPED

    @workflow.run
    async def run(self, packed: bytes) -> bytes:
        await workflow.wait_condition(lambda: bool(self._baton or self._paused))
        baton = self._baton or Baton()
        self._spent, self._need, self._breaker = baton.spent, baton.need, baton.breaker
        self._paused = self._paused or baton.paused
        rows: list[asyncio.Task[None]] = []
        while True:
            await workflow.wait_condition(lambda: self._may_begin() or not self._under_way)
            if not self._may_begin():
                break
            order, allowance = self._waiting.popleft(), self._allowance()
            self._under_way[order.key] = allowance or 0.0
            rows.append(asyncio.create_task(self._work(order.model_copy(update={"allowance": allowance}), len(rows))))
        await asyncio.gather(*rows)
        baton = Baton(
            spent=self._spent,
            need=self._need,
            breaker=self._breaker,
            paused=self._paused or self._breaker.reason,
            set_aside=tuple(self._set_aside),
        )
        if self._part.next_part:
            try:
                await workflow.get_external_workflow_handle(self._part.next_part).signal("go", baton.pack())
            except exceptions.FailureError:
                workflow.logger.info("the next part has ended already")
        return baton.pack()

    def _may_begin(self) -> bool:
        if not self._waiting or self._paused or self._breaker.reason:
            return False
        if (allowance := self._allowance()) is None or not self._under_way:
            return len(self._under_way) < self._part.concurrency
        fits = sum(self._under_way.values()) + allowance <= self._left()
        return fits and len(self._under_way) < self._part.concurrency

    def _left(self) -> float:
        return max(0.0, (self._part.max_usd or 0.0) - self._spent)

    def _allowance(self) -> float | None:
        """A share of what is left, or more once rows were seen to need more. Then fewer run at once."""
        if self._part.max_usd is None:
            return None
        return min(self._left(), max(self._left() / (self._part.concurrency + 1), self._need))

    async def _work(self, order: Order, number: int) -> None:
        name = f"{workflow.info().workflow_id}-row-{number}"
        try:
            receipt = Receipt.unpack(await workflow.execute_child_workflow(RowWorkflow.run, order.pack(), id=name))
        except exceptions.FailureError as error:
            # What it spent is not known, so all that it might have spent is gone for the rest of this submission.
            problem = f"the workflow {name} failed: {error.cause or error}"
            receipt = Receipt(key=order.key, row_id=order.row_id, usd=order.allowance or 0.0, problem=problem)
        finally:
            del self._under_way[order.key]
        self._spent += receipt.usd
        if not receipt.lacking:
            spoiled = self._breaker.note(order.key, receipt.health | {"a worker": receipt.problem})
            self._set_aside |= dict.fromkeys(spoiled)
        elif receipt.lacking > self._left():
            self._paused = self._paused or cap_reached(self._part.max_usd)
        else:
            self._need = max(self._need, 1.25 * (receipt.usd + receipt.lacking))
            self._waiting.appendleft(order.model_copy(update={"earlier": (*order.earlier, *receipt.bundles)}))
