"""The `Call` that an adapter is handed: it records requests and keeps the budget."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from orchestrator.errors import BudgetSpent
from orchestrator.model.events import Event, ManifestStored, RequestSent
from orchestrator.model.settings import Settings
from orchestrator.model.values import Manifest, Usage


@dataclass(slots=True)
class ActionCall:
    action: str
    settings: Settings
    today: str
    commit: Callable[[Event], Awaitable[None]]
    used: Usage = field(default_factory=Usage)
    """By the run, before this action."""
    seconds_left: float | None = None
    usage: Usage = field(default_factory=Usage)
    """By this action."""
    requested: bool = False
    set_clock_back: Callable[[float], None] | None = None
    deadline: asyncio.Timeout | None = None
    """What cuts the action short when `seconds_left` have passed."""

    async def sending(self, service: str, method: str, url: str, body: str = "") -> None:
        self.requested = True
        await self.commit(RequestSent(action=self.action, service=service, method=method, url=url, body=body))

    async def discovered(self, manifest: Manifest) -> None:
        await self.commit(ManifestStored(action=self.action, manifest=manifest))

    @contextmanager
    def queueing(self) -> Iterator[None]:
        now, deadline = asyncio.get_running_loop().time, self.deadline
        deadline = None if deadline is None or deadline.expired() else deadline
        began, due = now(), deadline.when() if deadline else None
        if deadline:
            deadline.reschedule(None)
        try:
            yield
        finally:
            if deadline and due is not None:
                deadline.reschedule(due + now() - began)
            if self.set_clock_back:
                self.set_clock_back(now() - began)

    def afford(self, estimate: Usage) -> None:
        total, budget = self.used + self.usage + estimate, self.settings.budget
        if budget.tokens is not None and total.tokens > budget.tokens:
            raise BudgetSpent(f"the next call might pass budget.tokens ({budget.tokens})")
        if budget.usd is not None and total.usd > budget.usd:
            raise BudgetSpent(f"the next call might pass budget.usd ({budget.usd:g})")

    def spend(self, usage: Usage) -> None:
        self.usage += usage
