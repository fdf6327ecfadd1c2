import pytest
from openpyxl import Workbook, load_workbook

from research.batch.fill.job import FillJob
from research.batch.job import run_batch
from research.grid.job import GridJob
from research.temporal.submitter import Fleet
from research.wiring import Toolbox
from tests.support.batches import question
from tests.support.indexes import write

pytestmark = pytest.mark.anyio


async def test_workers_answer_each_cell_of_a_grid_from_its_own_file(desk, address, queue, working):
    docs = write(desk.folder / "leases", {f"{rent}.txt": f"The monthly rent is {rent} euros." for rent in (75, 90)})
    desk.rows({"question": "What is the monthly rent?"})
    job, fleet = GridJob([desk.input], desk.out, desk.config, docs=str(docs)), Fleet(address, queue, 4, None, print)
    async with working(), Toolbox(desk.db) as tools:
        await run_batch(tools, job, fleet, print, lambda states: None)
    said = [[claim["text"] for claim in claims] for claims in desk.column("claims")]
    assert said == [["The monthly rent is 75 euros."], ["The monthly rent is 90 euros."]]


async def test_workers_answer_the_rows_of_a_workbook_that_is_filled(desk, vendors, address, queue, working):
    book = Workbook()
    for row in (["Question", "Answer"], [question(1)], [question(2)], [question(1)]):
        book.active.append(row)
    desk.input, desk.out = desk.folder / "in.xlsx", desk.folder / "done.xlsx"
    book.save(desk.input)
    async with working():
        await desk.arun(kind=FillJob, engine=Fleet(address, queue, 4, None, print))
    said = [cell.value.split(".")[0] + "." for cell in load_workbook(desk.out).active["B"][1:]]
    assert said == [vendors.fact(f"vendor{number}") for number in (1, 2, 1)]
