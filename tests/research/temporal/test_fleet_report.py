import pytest

from orchestrator.errors import ResearchError
from research.config.question_file import load_settings
from research.temporal.report import report_on
from research.temporal.submitter import Fleet
from research.wiring import Toolbox
from tests.support import kiln

pytestmark = pytest.mark.anyio


async def test_workers_plan_and_write_a_report_anew_each_time_or_say_that_they_could_not(
    tmp_path, db, address, queue, working
):
    text = "# Draining\n\nDraining is the way to empty the tank before the winter comes."
    settings = load_settings(given={"question": "Draining"} | kiln.folder(tmp_path, {"a.md": text}))
    fleet = Fleet(address, queue, 1, None, print)
    async with working(), Toolbox(db) as tools:
        first, second = [await report_on(fleet, tools, settings) for _ in range(2)]
        assert not tools.journal.rows("select 1 from batches union select 1 from batch_attempts")
        with pytest.raises(ResearchError, match="No report came back"):
            await report_on(fleet, tools, settings.model_copy(update={"judge": "jev"}))
    assert first.is_report and [section.heading for section in first.sections] == ["Draining"]
    assert first.run_id != second.run_id and first.claims == second.claims != []
    assert kiln.problems(db, first.run_id) == []
