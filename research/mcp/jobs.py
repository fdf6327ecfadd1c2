"""Runs that go on in the background, since an MCP client gives up on a call after about a minute."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from typing import Any

from orchestrator.errors import BadInput, RunBusy
from orchestrator.model.result import RunResult
from orchestrator.model.settings import Settings
from research import runs
from research.render.markdown import markdown
from research.wiring import Toolbox
from stores.journal.listing import summary

MAX_AT_ONCE = 8
MAX_WAITING = 200


class Jobs:
    def __init__(self, tools: Toolbox, base: Settings, wait: float) -> None:
        self._tools, self._base, self._wait = tools, base, wait
        self._tasks: dict[str, asyncio.Task[RunResult]] = {}
        self._slots = asyncio.Semaphore(MAX_AT_ONCE)

    async def start(self, settings: Settings, *, report: bool = False) -> dict[str, Any]:
        run_id = runs.new_run_id()
        self._launch(run_id, lambda: runs.start(self._tools, settings, run_id=run_id, report=report))
        return await self._outcome(run_id)

    def settings_of(self, run_id: str) -> Settings:
        """The database may hold other people's answers, so it takes a whole id, of a run over the config's sources."""
        frozen = runs.load_state(self._tools, run_id).settings if self._stored(run_id) else None
        if not frozen or frozen.sources != self._base.sources:
            raise BadInput("This server has no run with that id. Give the whole run_id that `research` returned.")
        return frozen

    async def result(self, run_id: str) -> dict[str, Any]:
        if run_id not in self._tasks:
            frozen = self.settings_of(run_id)
            if (given := self._tools.journal.result(run_id)) and given.status != "paused":
                return _reply(given)
            if frozen.model_copy(update=self._base.model_dump(include={"question", "follow", "outline"})) != self._base:
                raise BadInput(
                    f"That run has other settings than this server. Continue it with: research resume {run_id}"
                )
            self._launch(run_id, lambda: runs.resume(self._tools, run_id))
        return await self._outcome(run_id)

    async def aclose(self) -> None:
        """What is unfinished stays in the journal, and `get_result` takes it up after a restart."""
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _stored(self, run_id: str) -> bool:
        return bool(self._tools.journal.rows("select 1 from runs where run_id = ?", (run_id,)))

    def _launch(self, run_id: str, work: Callable[[], Awaitable[RunResult]]) -> None:
        if sum(not task.done() for task in self._tasks.values()) >= MAX_WAITING:
            raise BadInput(
                f"{MAX_WAITING} questions are under way, which is the limit. Ask again when some have ended."
            )

        async def in_turn() -> RunResult:
            async with self._slots:
                result = await work()
            del self._tasks[run_id]  # the journal has it now; only an error has to wait here for its caller
            return result

        self._tasks[run_id] = asyncio.create_task(in_turn())

    async def _outcome(self, run_id: str) -> dict[str, Any]:
        task = self._tasks[run_id]
        await asyncio.wait([task], timeout=self._wait)
        if task.done():
            self._tasks.pop(run_id, None)
            if not isinstance(task.exception(), RunBusy):
                return _reply(task.result())
        steps = [asdict(step) for step in summary(self._tools.journal, run_id).steps] if self._stored(run_id) else []
        return {"run_id": run_id, "status": "running", "steps": steps, "next": "Call get_result with this run_id."}


def _reply(result: RunResult) -> dict[str, Any]:
    return {"answer": markdown(result)} | result.model_dump(mode="json")
