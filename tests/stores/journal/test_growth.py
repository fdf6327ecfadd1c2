"""A row costs the same however many came before it."""

import re
import sqlite3
from contextlib import closing

from research.batch.local import run_here
from tests.support.batches import desk, vendors  # noqa: F401


def test_no_statement_of_a_row_reads_a_whole_table_that_grows(desk):  # noqa: F811
    statements = set()

    async def traced(tools, roster):
        tools.journal.db.conn.set_trace_callback(statements.add)
        await run_here(tools, roster, 2, None)

    desk.vendors(2)
    assert desk.run(engine=traced).ended == 2
    with closing(sqlite3.connect(desk.db)) as db:
        asked = [sql for sql in statements if re.match(r"\s*(select|insert|update|delete|with)\b", sql, re.IGNORECASE)]
        steps = {step for sql in asked for *_, step in db.execute(f"explain query plan {sql}")}
    assert any(step.startswith("SEARCH") for step in steps)
    fixed = r"phrases|sqlite_master|VIRTUAL TABLE|CONSTANT ROW"
    assert [step for step in steps if step.startswith("SCAN") and not re.search(fixed, step)] == []
