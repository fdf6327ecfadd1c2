import asyncio

import pytest

from orchestrator.calls import ActionCall
from orchestrator.model.settings import Settings


@pytest.mark.anyio
async def test_waiting_for_a_turn_is_not_working_time_and_the_deadline_holds_after_it():
    waits = []
    call = ActionCall("write", Settings(question="Why?"), "2026-01-15", commit=None, set_clock_back=waits.append)
    with pytest.raises(TimeoutError):
        async with asyncio.timeout(0.05) as call.deadline:
            with call.queueing():
                await asyncio.sleep(0.1)
                waits.append("waited it out")
            await asyncio.sleep(60)
    assert waits[0] == "waited it out" and waits[1] > 0.05
