import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from adapters.http import pacing


def test_a_cap_holds_across_the_event_loops_of_a_process():
    inside, crowds = [], []

    async def visit():
        async with pacing.turn("one host", 3):
            inside.append(1)
            crowds.append(len(inside))
            await asyncio.sleep(0.002)
            inside.pop()

    async def run():
        await asyncio.gather(*(visit() for _ in range(10)))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: asyncio.run(run()), range(4)))
    assert (len(crowds), max(crowds)) == (40, 3)


@pytest.mark.anyio
async def test_whoever_gives_up_waiting_costs_the_others_no_time():
    key, waits = object(), []

    async def sleep(seconds):
        waits.append(seconds)
        await asyncio.Event().wait()

    await pacing.pace(key, 0.01, sleep)
    for _ in range(2):
        waiting = [asyncio.create_task(pacing.pace(key, 0.01, sleep)) for _ in range(50)]
        await asyncio.sleep(0)
        for task in waiting:
            task.cancel()
        await asyncio.wait(waiting)
    assert [round(wait, -3) for wait in waits] == [6000, 12000]


@pytest.mark.anyio
async def test_an_allowance_is_used_at_once_and_then_waited_for():
    key, waits = object(), []

    async def sleep(seconds):
        waits.append(round(seconds, -3))

    for share, due in ((0.4, []), (0.6, []), (0.1, [6000])):
        await pacing.ration(key, share, 6000, sleep)
        assert waits == due
