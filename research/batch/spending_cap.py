"""Keep a batch under `--max-usd`: each paid call sets its worst cost aside before it is sent.

A call that does not fit is refused as a service refuses an account with no credit. That pauses its run and spoils
nothing: with a higher cap it goes on from the same step.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable

from orchestrator.calls import ActionCall
from orchestrator.errors import OVER_CAP, BadInput, KeyRejected
from orchestrator.model.actions import Work
from orchestrator.model.events import Outcome
from orchestrator.model.settings import Budget, Settings
from orchestrator.model.values import Usage
from orchestrator.runner import Performer
from research.wiring import Toolbox

Charge = Callable[[float], Awaitable[object]]


def cap_reached(cap: float | None) -> str:
    return f"the next paid call might pass --max-usd {cap:g}. Raise it to go on."


async def check_price(tools: Toolbox, settings: Settings) -> None:
    if settings.model:
        writer = await tools.open("writer", "model", settings)
        try:
            writer.check_budget(Budget(usd=0))
        except BadInput:
            raise BadInput(
                f"--max-usd cannot be kept, since the price of the model '{settings.model.name}' is not known. "
                "Set model.usd_per_million: {input: …, output: …} (both 0 for a free one)."
            ) from None


class SpendingCap:
    def __init__(self, cap: float | None, spent: float, charge: Charge) -> None:
        """`charge` stores a change of `spent`, so that the cap outlives the process."""
        self.cap, self.spent, self.charge = cap, spent, charge
        self.lacking = 0.0
        """The worst cost of a call that was refused for good."""
        self.calls: list[_PaidCall] = []
        """Those that have set something aside."""
        self._settled = asyncio.Event()

    def wrap(self, perform: Performer) -> Performer:
        async def paid(work: Work, call: ActionCall) -> Outcome:
            wasted = Usage()
            while True:
                mine = _PaidCall(call, self)
                try:
                    outcome = await perform(work, mine)
                finally:
                    self._release(mine)
                wasted += outcome.usage
                if outcome.usage.usd != mine.charged:
                    self.spent += outcome.usage.usd - mine.charged
                    await self.charge(outcome.usage.usd - mine.charged)
                if not mine.refused or not await self._room_for(mine.refused):
                    return outcome.model_copy(update={"usage": wasted}) if wasted != outcome.usage else outcome

        return paid

    def fits(self, usd: float) -> bool:
        unsent = sum(call.held - call.charged for call in self.calls)
        return self.cap is None or self.spent + unsent + usd <= self.cap

    def _release(self, call: "_PaidCall") -> None:
        if call.held:
            self.calls = [other for other in self.calls if other is not call]
            settled, self._settled = self._settled, asyncio.Event()
            settled.set()

    async def _room_for(self, usd: float) -> bool:
        """Calls under way mostly cost far less than their worst, so there may be room once they end."""
        while not self.fits(usd):
            if not self.calls:
                self.lacking = usd
                return False
            await self._settled.wait()
        return True


class _PaidCall(ActionCall):
    def __init__(self, call: ActionCall, spending: SpendingCap) -> None:
        settings = call.settings
        if spending.cap is not None and settings.budget.usd is None:
            # A writer works out prices only when there is a dollar budget.
            settings = settings.model_copy(update={"budget": settings.budget.model_copy(update={"usd": math.inf})})
        super().__init__(call.action, settings, call.today, call.commit, call.used, call.seconds_left)
        self._spending, self.set_clock_back = spending, call.set_clock_back
        self.held = self.charged = self.refused = 0.0

    def afford(self, estimate: Usage) -> None:
        super().afford(estimate)
        worst = self.usage.usd + estimate.usd
        if worst <= self.held:
            return
        if not self._spending.fits(worst - self.held):
            self.refused = worst
            raise KeyRejected(OVER_CAP)
        if not self.held:
            self._spending.calls.append(self)
        self.held = worst

    async def sending(self, service: str, method: str, url: str, body: str = "") -> None:
        """The charge shares a commit with the request. If the process dies, the worst cost stays charged."""
        due, self.charged = self.held - self.charged, self.held
        self._spending.spent += due
        charging = [self._spending.charge(due)] if due else []
        await asyncio.gather(*charging, super().sending(service, method, url, body))
