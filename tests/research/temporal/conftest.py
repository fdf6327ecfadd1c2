import asyncio
import secrets
from contextlib import asynccontextmanager

import pytest

from research.temporal.submitter import Fleet
from research.temporal.worker import work
from research.wiring import Toolbox
from tests.support.batches import desk, vendors  # noqa: F401
from tests.support.temporal import CLI, NO_SERVER, temporal_server


@pytest.fixture(scope="session")
def address():
    if not CLI:
        pytest.skip(NO_SERVER)
    # So low that a run of several rounds continues as new, as a very long one does on a real server.
    with temporal_server("limit.historyCount.suggestContinueAsNew=40") as address:
        yield address


@pytest.fixture
def queue():
    return f"test-{secrets.token_hex(4)}"


@pytest.fixture
def submit(desk, address, queue):  # noqa: F811
    def run(concurrency=4, max_usd=None, retry=(), **flags):
        return desk.arun(engine=Fleet(address, queue, concurrency, max_usd, desk.told.append, **flags), retry=retry)

    return run


@pytest.fixture
def working(address, queue, tmp_path):
    """A worker in this process, which starts sooner than one of its own."""

    @asynccontextmanager
    async def within():
        async with Toolbox(tmp_path / "worker" / "worker.db") as tools:
            task = asyncio.create_task(work(tools, address, queue, 16, lambda message: None))
            try:
                yield
            finally:
                task.cancel()
                await asyncio.wait([task])

    return within
