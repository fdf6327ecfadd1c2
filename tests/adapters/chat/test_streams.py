"""Replies that come piece by piece, and servers that make requests wait."""

import asyncio
import itertools
import json
import threading
import time

import pytest

from orchestrator.errors import BadReply, BudgetSpent, ServiceError, StoodAside
from tests.support.model import answer, events, honest, pointing, streamed
from tests.support.server import Reply

pytestmark = pytest.mark.anyio

CONTENT = json.dumps(answer(pointing("The sky is blue, très."), short="blue"), ensure_ascii=False)
PIECES = [CONTENT[at : at + 12] for at in range(0, len(CONTENT), 12)]


def slowly(chunks, pause):
    for chunk in chunks:
        time.sleep(pause)
        yield chunk


async def test_a_stream_is_put_together_however_it_is_cut_with_progress_and_the_servers_count(desk, model):
    thought = events("Hm.", field="reasoning", finish=None)
    whole = b"".join([b": hello\n\n", *thought, *events(*PIECES, usage={"prompt_tokens": 70, "completion_tokens": 9})])
    whole = whole.replace(b"\n", b"\r\n")
    model.queue(streamed(whole[at : at + 7] for at in range(0, len(whole), 7)))
    one = desk()
    draft = await one.write()
    assert (draft.claims[0].text, draft.model, one.call.usage.tokens) == ("The sky is blue, très.", "stand-in-1", 79)
    (task, done, total, unit), last = one.progress[0], one.progress[-1]
    assert (task, total, unit) == ("stand-in is writing", None, "tokens") and done < last[1] == last[2]


async def test_a_slow_model_that_keeps_writing_is_not_cut_off(desk, model):
    model.queue(streamed(slowly(events(*PIECES), 0.15)))
    assert (await desk({"timeout": 1}).write()).claims and len(PIECES) * 0.15 > 1


@pytest.mark.parametrize("idle", [b": keep-alive\n\n", events("", finish=None)[0]])
async def test_a_stream_that_stalls_times_out_and_counts_against_the_budget(desk, model, idle):
    model.queue(streamed(slowly([*events(PIECES[0], finish=None), *[idle] * 200], 0.05)))
    one = desk({"timeout": 0.4})
    with pytest.raises(StoodAside, match=r"model\.timeout"):
        await one.write()
    assert len(model.requests) == 1 and one.call.usage.tokens > model.requests[0]["max_tokens"]


async def test_a_stream_that_never_ends_is_cut_off_near_the_cap(desk, model):
    model.queue(streamed(itertools.repeat(events("and so on " * 20, finish=None)[0])))
    one = desk()
    with pytest.raises(BadReply, match="cut off"):
        await one.write()
    assert one.call.usage.tokens > model.requests[0]["max_tokens"]


def breaking(chunks):
    yield from chunks
    raise ConnectionResetError


@pytest.mark.parametrize(
    "broken",
    [
        lambda _: streamed(breaking(events(*PIECES[:3], finish=None))),
        lambda _: streamed(events(*PIECES[:3], finish=None)),
        lambda _: streamed([*events(PIECES[0], finish=None), b'data: {"error": {"code": 502, "message": "gone"}}\n\n']),
        lambda _: Reply(b'{"choices": [{"message": {"content": "The'),
    ],
    ids=["connection", "no end", "error event", "half a body"],
)
async def test_each_try_that_may_have_been_billed_counts_and_must_fit_the_budget(desk, model, broken):
    model.queue(broken)
    assert (await desk().write()).claims
    model.otherwise = broken
    one = desk({"usd_per_million": {"input": 10, "output": 100}}, budget={"usd": 0.25})
    with pytest.raises(BudgetSpent):
        await one.write()
    assert len(model.requests) == 2 + 2 and 0.2 < one.call.usage.usd <= 0.25


async def test_a_request_that_was_turned_away_costs_nothing(desk, model):
    model.otherwise = Reply("<h1>Down for maintenance</h1>")
    one = desk()
    with pytest.raises(ServiceError, match="Down for maintenance"):
        await one.write()
    assert one.call.usage.tokens == 0


async def test_a_server_that_takes_one_request_at_a_time_times_none_out_and_is_then_sent_one_at_a_time(desk, model):
    serving, inside, most = threading.Lock(), [], []

    def one_at_a_time(body):
        inside.append(body)
        most.append(len(inside))
        with serving:
            time.sleep(0.25)
        inside.pop()
        return honest(body)

    model.otherwise = one_at_a_time
    one = desk({"timeout": 1})
    for count in (6, 3):
        most.clear()
        assert all(draft.claims for draft in await asyncio.gather(*(one.write() for _ in range(count))))
    assert (len(model.requests), max(most)) == (9, 1)
