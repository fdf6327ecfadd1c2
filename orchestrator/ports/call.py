"""What an adapter is handed along with each piece of work."""

from contextlib import AbstractContextManager
from typing import Protocol

from orchestrator.model.settings import Settings
from orchestrator.model.values import Manifest, Usage


class Call(Protocol):
    """One action's line back to its run. Adapters are shared between runs, so all that is the run's comes by here."""

    @property
    def settings(self) -> Settings: ...

    @property
    def today(self) -> str:
        """The date on which the run began, in ISO form."""

    async def sending(self, service: str, method: str, url: str, body: str = "") -> None:
        """Commit a row of `requests`. Await it before each request is sent, and pass no credential."""

    async def discovered(self, manifest: Manifest) -> None:
        """Commit a manifest that has just been fetched and validated, so that other runs may reuse it."""

    def queueing(self) -> AbstractContextManager[None]:
        """Around a wait for a turn or a download, with nothing else of the run under way. It is not working time."""

    def afford(self, estimate: Usage) -> None:
        """Ask before each paid request. Raises `BudgetSpent` if it might pass the budget."""

    def spend(self, usage: Usage) -> None:
        """Report what a request cost, even one whose reply was useless."""
