"""Run a batch's rows on this machine, a few at a time."""

import asyncio
import time

from orchestrator import log
from orchestrator.errors import BadInput, ResearchError, RunBusy
from orchestrator.masking import mask_credentials
from research import runs
from research.batch.breaker import Breaker, Watch
from research.batch.row_states import Roster
from research.batch.rows import Row
from research.batch.spacing import Spacing
from research.batch.spending_cap import SpendingCap, cap_reached, check_price
from research.batch.submission import Submission
from research.wiring import Toolbox


async def run_here(tools: Toolbox, roster: Roster, concurrency: int, max_usd: float | None) -> None:
    if noted := roster.store.submission:
        raise BadInput(
            f"Rows of this batch are out on Temporal. Add --temporal {Submission.model_validate_json(noted).address} "
            "to collect them, with --stop to end the work there, or name a new --out."
        )
    await _check(tools, roster, max_usd)
    store, breaker, spacing = roster.store, Breaker(), Spacing(concurrency)
    spending = SpendingCap(max_usd, store.usd, store.charge)

    async def answer(row: Row, begun: str | None) -> None:
        run_id = begun or runs.new_run_id()
        watch, before, began = Watch(), roster.status(row.key), time.monotonic()
        try:
            if begun:
                await runs.resume(tools, run_id, on_event=watch, wrap=spending.wrap)
            else:
                await store.assign(row.key, row.id, run_id)
                await runs.start(tools, roster.rows.settings(row), run_id=run_id, on_event=watch, wrap=spending.wrap)
        except RunBusy:
            return  # somebody is resuming this one by hand
        except ResearchError:
            raise  # a full disk, a folder that has gone: the next row would fare no better
        except Exception as error:
            log.warning("row_failed", row=row.place, run_id=run_id, error=mask_credentials(repr(error)))
        spacing.took(time.monotonic() - began)
        roster.moved(row.key, before)
        await roster.set_aside(breaker.note(row.key, {} if spending.lacking else watch.health))

    left, under_way = roster.left(), set[asyncio.Task[None]]()
    try:
        while True:
            while (
                len(under_way) < concurrency and not (breaker.reason or spending.lacking) and (item := next(left, None))
            ):
                under_way.add(asyncio.create_task(answer(*item)))
                await spacing.wait()
            if not under_way:
                break
            ended, _ = await asyncio.wait(under_way, return_when=asyncio.FIRST_COMPLETED)
            for task in ended:
                task.result()
            under_way -= ended
    finally:
        for task in under_way:
            task.cancel()
        await asyncio.gather(*under_way, return_exceptions=True)
    roster.states.paused = cap_reached(max_usd) if spending.lacking else breaker.reason or None


async def _check(tools: Toolbox, roster: Roster, max_usd: float | None) -> None:
    """A missing key or price is told before anything is spent. Question files may each name services of their own."""
    last = None
    for row, _ in roster.left():
        settings = roster.rows.settings(row)
        services = (
            settings.sources,
            settings.judge,
            settings.writer,
            settings.model,
            settings.embedder,
            settings.budget,
            settings.private,
        )
        if services != last:
            await tools.check(settings)
            if max_usd is not None:
                await check_price(tools, settings)
        last = services
