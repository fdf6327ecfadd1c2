import asyncio

import pytest
from temporalio.activity import ActivityCancellationDetails
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.testing import ActivityEnvironment

from research.temporal.activities import _beating

pytestmark = pytest.mark.anyio


async def test_an_action_that_temporal_gave_up_on_ends_with_one_line_and_no_traceback(capsys):
    environment = ActivityEnvironment()

    async def slow():
        async with _beating(bytes):
            environment.cancel(ActivityCancellationDetails(timed_out=True))
            await asyncio.Event().wait()

    with pytest.raises(ApplicationError) as raised:
        await environment.run(slow)
    assert raised.value.category == ApplicationErrorCategory.BENIGN
    (line,) = capsys.readouterr().err.splitlines()
    assert "action_given_up" in line
