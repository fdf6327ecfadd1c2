"""Batches and grids."""

from itertools import groupby
from pathlib import PurePath

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from orchestrator.errors import ResearchError
from research.audit.continuing import batch_command, db_option
from research.viewer.access import require_token
from research.viewer.shown_row import shown_row
from research.viewer.visits import attachment, choice, linker, named_batch, number, page, reading
from stores.journal import batch_listing
from stores.journal.batch_listing import ROW_REVIEWS, ROW_STATUSES

BATCHES = 20
ROWS = 50
CELLS = 200
"""Each on a page."""


def batches(request: Request) -> Response:
    at = number(request, "page")
    with reading(request) as records:
        found = batch_listing.list_batches(records, limit=BATCHES + 1, offset=(at - 1) * BATCHES)
        shown = [(one, PurePath(one.out).parent, batch_listing.tally(records, one)) for one in found[:BATCHES]]
    paging = {"at": at, "more": len(found) > BATCHES, "link": linker("/batches")}
    return page(request, "batches.html", 200, batches=shown, db=db_option(records.path), **paging)


def batch(request: Request) -> Response:
    """A grid is drawn as one, until a filter picks cells from it."""
    status, review = choice(request, "status", ROW_STATUSES), choice(request, "review", ROW_REVIEWS)
    at, columns = number(request, "page"), []
    with reading(request) as records, records.snapshot():
        one = named_batch(records, request.path_params["batch"])
        tally = batch_listing.tally(records, one)
        if one.is_grid and not status and not review:
            columns = batch_listing.grid_columns(records, one)
            files = max(CELLS // len(columns), 1)
            found = batch_listing.grid_cells(records, one, limit=files, offset=(at - 1) * files)
            more = bool(found) and found[-1].position < batch_listing.last_position(records, one)
        else:
            offset = (at - 1) * ROWS
            found = batch_listing.list_rows(records, one, limit=ROWS, offset=offset, status=status, review=review)
            more = at * ROWS < tally.count(status, review)
        rows = [shown_row(records, one, row) for row in found]
    by_file = groupby(rows if columns else (), lambda shown: shown.row.document)
    grid = [(name, {(cell.row.label, cell.row.question): cell for cell in cells}) for name, cells in by_file]
    about = {"batch": one, "tally": tally, "command": batch_command(one)}
    filters = {"status": status, "review": review, "statuses": ROW_STATUSES, "verdicts": ROW_REVIEWS}
    paging = {"at": at, "more": more, "link": linker(f"/batches/{one.batch_id}", status=status, review=review)}
    return page(request, "batch.html", 200, rows=rows, columns=columns, grid=grid, **about, **filters, **paging)


def sheet(request: Request) -> Response:
    from research.batch.download import sheet_of

    require_token(request)
    with reading(request) as records:
        one = named_batch(records, request.path_params["batch"])
    try:
        return attachment(*sheet_of(records.path, one.batch_id))
    except ResearchError as error:
        raise HTTPException(409, str(error)) from None
