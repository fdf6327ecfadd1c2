"""Drive a run that this process owns, and with it the runs of its sections."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import replace

from orchestrator import log
from orchestrator.calls import ActionCall
from orchestrator.errors import BadInput, RunBusy, ServiceError, StorageError
from orchestrator.machine import IllegalEvent, replay
from orchestrator.masking import mask_credentials
from orchestrator.model.actions import Delegate, Read, Search, Work
from orchestrator.model.events import Entry, Failed, Interrupted, Outcome, PageRead, RunStarted
from orchestrator.model.result import RunResult
from orchestrator.model.state import State
from orchestrator.perform import Ports
from orchestrator.quoting.sections import section_ended
from orchestrator.runner import OnEvent, Performer, Runner
from research.warming import warming_up
from research.wiring import Toolbox
from stores.journal.ownership import owning, retire

Wrapper = Callable[[Performer], Performer]
"""Stands between a run and its adapters, as a batch does to keep its cost cap."""


class Family:
    """One sitting at a run and its sections. A page that one of them has read is not fetched for another."""

    def __init__(self, tools: Toolbox, on_event: OnEvent | None, wrap: Wrapper | None) -> None:
        self._tools, self._on_event, self._wrap = tools, _logged(on_event), wrap
        self._opened: set[str] = set()

    async def drive(self, state: State, ports: Ports, *first: RunStarted) -> RunResult:
        """A new run gives its `first` event."""
        sections = [load_state(self._tools, run_id) for run_id in (state.divided.run_ids if state.divided else ())]
        self._opened.update(key for run in (state, *sections) for key, page in run.pages.items() if page.opened_at)
        runner = self._runner((first[0] if first else state.frozen).run_id, state)
        return await runner.run(self._performer(ports), *first)

    def _runner(self, run_id: str, state: State) -> Runner:
        return Runner(run_id, state, self._tools.journal, on_event=self._on_event, delegate=self._section)

    def _performer(self, ports: Ports) -> Performer:
        async def perform(work: Work, call: ActionCall) -> Outcome:
            if isinstance(work, Read) and work.listed.result.key in self._opened:
                work = replace(work, stored=True)
            with warming_up() if isinstance(work, Search) and not work.traits.free else nullcontext():
                outcome = await ports.perform(work, call)
            if isinstance(outcome, PageRead):
                self._opened.add(outcome.key)
            return outcome

        return self._wrap(perform) if self._wrap else perform

    async def _section(self, work: Delegate) -> Outcome:
        run_id = work.first.run_id
        with owning(self._tools.path, run_id):
            runner = self._runner(run_id, load_state(self._tools, run_id))
            if not (result := runner.state.result) or result.status == "paused":
                try:
                    ports = await ports_of(self._tools, work.first)
                except (BadInput, ServiceError) as error:
                    return Failed(action=work.id, by=run_id, cause="service", message=mask_credentials(str(error)))
                result = await runner.run(self._performer(ports), *(() if runner.state.start else (work.first,)))
        let_go(self._tools, result)
        return section_ended(work.id, runner.state)


@asynccontextmanager
async def sitting(tools: Toolbox, run_id: str) -> AsyncIterator[None]:
    """Own a run. What it has under way when it is cancelled was stopped on purpose, and does not count as a crash."""
    try:
        with owning(tools.path, run_id):
            yield
    except asyncio.CancelledError:
        with suppress(StorageError):  # then it does count as one, which loses nothing
            await tools.journal.write(lambda db: None)  # its last events may still be waiting for their commit
            await _stand_down(tools, run_id)
        raise


async def _stand_down(tools: Toolbox, run_id: str) -> None:
    with suppress(RunBusy), owning(tools.path, run_id):
        state = load_state(tools, run_id)
        stopped = (Interrupted(action=action, on_request=True) for action in state.in_flight)
        await Runner(run_id, state, tools.journal).commit(*stopped)
        for started in state.in_flight.values():
            if started.step == "section":
                await _stand_down(tools, started.by)


async def ports_of(tools: Toolbox, started: RunStarted) -> Ports:
    return await tools.ports(started.as_meant, judge=started.judge, writer=started.writer, run_id=started.run_id)


def load_state(tools: Toolbox, run_id: str) -> State:
    try:
        return replay(tools.journal.entries(run_id))
    except (IllegalEvent, LookupError) as error:
        raise StorageError(
            f"The events of run {run_id} do not fit together. Try: research audit {run_id} --verify"
        ) from error


def _logged(on_event: OnEvent | None) -> OnEvent | None:
    def both(entry: Entry) -> None:
        facts = entry.event.model_dump(
            include={"action", "round", "step", "by", "target", "decision", "message", "reason"}
        )
        log.info(entry.type, run_id=entry.run_id, seq=entry.seq, **facts)
        if on_event:
            on_event(entry)

    return both if log.wanted() else on_event


def let_go(tools: Toolbox, result: RunResult) -> RunResult:
    if result.status != "paused":
        retire(tools.path, result.run_id)
    return result
