"""What every route needs: the journal, the address's parameters, and a reply."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import quote, urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from orchestrator.errors import BadInput
from research.viewer.access import rooted
from research.viewer.pages import render
from stores.journal.batch_listing import BatchSummary, find_batch
from stores.journal.format2_views import add_views
from stores.journal.records import Records


@contextmanager
def reading(request: Request) -> Iterator[Records]:
    """Each request opens the journal read-only, and closes it again."""
    with closing(Records(request.app.state.journal)) as records:
        add_views(records)
        yield records


def named_run(request: Request, records: Records) -> str:
    try:
        return records.find(request.path_params["run"])
    except BadInput:
        raise HTTPException(404, "No one run has that id. If it was here before, it is gone: it was purged.") from None


def named_batch(records: Records, batch_id: str) -> BatchSummary:
    if not (batch := find_batch(records, batch_id)):
        raise HTTPException(404, "No batch has that id.")
    return batch


def choice(request: Request, name: str, choices: Sequence[str]) -> str:
    if (given := request.query_params.get(name, "")) not in ("", *choices):
        raise HTTPException(400, f"The {name} is one of: {', '.join(choices)}.")
    return given


def number(request: Request, name: str, default: int = 1) -> int:
    if (given := request.query_params.get(name)) is None:
        return default
    if not re.fullmatch("[1-9][0-9]{0,8}", given):
        raise HTTPException(400, f"The {name} is a number, from 1.")
    return int(given)


def linker(path: str, **kept: object) -> Callable[..., str]:
    """Makes addresses that keep these parameters, but for those that it is told to change."""

    def link(to: str = path, **changes: object) -> str:
        query = urlencode({name: value for name, value in (kept | changes).items() if value})
        return f"{to}?{query}" if query else to

    return link


def visitor(request: Request) -> dict[str, Any]:
    """What every page is told."""
    return {"token": request.state.token, "asker": request.app.state.asker}


def page(request: Request, template: str, code: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(rooted(request, render(template, **visitor(request), **values)), code)


def attachment(name: str, content: bytes) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"
    return Response(content, media_type="application/octet-stream", headers={"Content-Disposition": disposition})
