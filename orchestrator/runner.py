"""Drive the machine: commit "started", perform, commit the outcome, ask again.

It is deterministic given its journal, performer and clocks, so a durable workflow can run it as it is.
"""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime

from pydantic_core import PydanticSerializationError

from orchestrator.calls import ActionCall
from orchestrator.machine import after_crash, next_actions, replay
from orchestrator.model.actions import Delegate, Record, Work
from orchestrator.model.events import Entry, Event, Outcome
from orchestrator.model.result import RunResult
from orchestrator.model.state import State
from orchestrator.ports.journal import JournalWriter

Performer = Callable[[Work, ActionCall], Awaitable[Outcome]]
Delegator = Callable[[Delegate], Awaitable[Outcome]]
"""Drives the run of a section."""
OnEvent = Callable[[Entry], object]


def timestamp(epoch: float) -> str:
    return datetime.fromtimestamp(epoch, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Runner:
    """One sitting at one run, which the caller must own."""

    def __init__(
        self,
        run_id: str,
        state: State,
        journal: JournalWriter,
        *,
        on_event: OnEvent | None = None,
        delegate: Delegator | None = None,
        clock: Callable[[], float] = time.monotonic,
        wall: Callable[[], float] = time.time,
    ) -> None:
        self.state, self._delegate = state, delegate
        self._run_id, self._journal, self._on_event, self._clock, self._wall = run_id, journal, on_event, clock, wall
        self._zero = clock() - state.seconds
        self._unsaved: list[Entry] = []

    async def run(self, perform: Performer, *first: Event) -> RunResult:
        """Go on until the run pauses or finishes. A new run gives its `RunStarted` as `first`."""
        ended: asyncio.Queue[asyncio.Task[Outcome]] = asyncio.Queue()
        tasks: list[asyncio.Task[Outcome]] = []

        async def start(work: Work | Delegate) -> Outcome:
            if isinstance(work, Delegate):
                assert self._delegate, "this runner cannot drive sections"
                return await self._delegate(work)
            return await perform(work, self.call(work.id))

        self._note(*(first or after_crash(self.state)))
        try:
            while True:
                # An outcome, the conclusions drawn from it and the starts that follow share one commit.
                works = self._advance()
                await self.commit()
                if self.state.result:
                    return self.state.result
                for work in works:
                    tasks.append(asyncio.create_task(start(work)))
                    tasks[-1].add_done_callback(ended.put_nowait)
                self._note((await ended.get()).result())
                while not ended.empty():
                    self._note(ended.get_nowait().result())
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def call(self, action: str) -> ActionCall:
        state, limit = self.state, self.state.settings.budget.seconds
        left = None if limit is None or state.result else limit - self._seconds()
        frozen = state.frozen
        return ActionCall(
            action, frozen.as_meant, frozen.today, self.commit, state.usage, left, set_clock_back=self._set_back
        )

    def _set_back(self, seconds: float) -> None:
        self._zero += seconds

    async def commit(self, *events: Event) -> None:
        """Store these events, after any that are waiting."""
        self._note(*events)
        entries, self._unsaved = self._unsaved, []
        if entries:
            await self._journal.append(entries)
        if self._on_event:
            for entry in entries:
                self._on_event(entry)

    def _advance(self) -> list[Work | Delegate]:
        works = []
        while actions := next_actions(self.state):
            for action in actions:
                self._note(action.event if isinstance(action, Record) else action.started())
            works += [action for action in actions if not isinstance(action, Record)]
        return works

    def _note(self, *events: Event) -> None:
        for event in events:
            # Looking at a finished run again is not working time.
            seconds = self.state.seconds if self.state.phase == "finished" else round(self._seconds(), 3)
            entry = Entry(self._run_id, self.state.seq + 1, timestamp(self._wall()), seconds, storable(event))
            self.state = replay([entry], self.state)
            self._unsaved.append(entry)

    def _seconds(self) -> float:
        return self._clock() - self._zero


def storable(event: Event) -> Event:
    """JSON from outside can hold half of a surrogate pair, as when an engine cuts a snippet inside an emoji."""
    try:
        event.model_dump_json()
    except PydanticSerializationError:
        return event.model_validate_json(json.dumps(event.model_dump(), ensure_ascii=False).encode(errors="replace"))
    return event
