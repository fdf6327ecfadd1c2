"""The site that `research serve` runs. Each request opens the journal read-only, and closes it again."""

import re
from collections.abc import Awaitable, Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from orchestrator.errors import BadInput, ResearchError
from research.viewer.pages import asset, render, run_page
from stores.journal.family import IS_SECTION
from stores.journal.listing import STATUSES, list_runs
from stores.journal.records import Records

PAGE = 50
MAX_SEARCH = 200
ASSETS = {"style.css": "text/css", "viewer.js": "text/javascript"}
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",  # or a purged run would live on in the browser's cache
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
# Any port, since a tunnel may change it. Any other name may be a stranger's, pointed at this machine.
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?", re.IGNORECASE)


def site(journal: Path) -> Starlette:
    app = Starlette(
        routes=[
            Route("/", _runs),
            Route("/runs/{run}", _run),
            Route("/runs/{run}/download", partial(_run, alone=True)),
            Route("/assets/{name}", _asset),
        ],
        middleware=[Middleware(BaseHTTPMiddleware, dispatch=_guard)],
        exception_handlers={HTTPException: _trouble, ResearchError: _trouble},
    )
    app.state.journal = journal
    return app


async def _guard(request: Request, onward: Callable[[Request], Awaitable[Response]]) -> Response:
    if not _OWN_HOST.fullmatch(request.headers.get("host", "")):
        response: Response = PlainTextResponse("This viewer answers only as localhost or 127.0.0.1.", 403)
    elif request.method not in ("GET", "HEAD"):
        response = PlainTextResponse("This viewer is read-only.", 405, {"Allow": "GET, HEAD"})
    else:
        response = await onward(request)
    response.headers.update(HEADERS)
    return response


def _runs(request: Request) -> Response:
    asked = request.query_params
    search, status, page = asked.get("q", "").strip()[:MAX_SEARCH], asked.get("status", ""), asked.get("page", "1")
    if status not in ("", *STATUSES):
        raise HTTPException(400, f"The status is one of: {', '.join(STATUSES)}.")
    if not re.fullmatch("[1-9][0-9]{0,8}", page):
        raise HTTPException(400, "The page is a number, from 1.")
    with closing(Records(request.app.state.journal)) as records:
        found = list_runs(records, limit=PAGE + 1, offset=(int(page) - 1) * PAGE, status=status, search=search)
        total = records.rows(f"select count(*) as runs from runs where not {IS_SECTION}")[0]["runs"]

    def link(**changes: object) -> str:
        kept = {name: value for name, value in ({"q": search, "status": status} | changes).items() if value}
        return f"/?{urlencode(kept)}" if kept else "/"

    listing = {"runs": found[:PAGE], "more": len(found) > PAGE, "total": total, "page": int(page)}
    return HTMLResponse(render("runs.html", **listing, search=search, status=status, statuses=STATUSES, link=link))


def _run(request: Request, alone: bool = False) -> Response:
    with closing(Records(request.app.state.journal)) as records:
        try:
            run_id = records.find(request.path_params["run"])
        except BadInput:
            raise HTTPException(404, "No one run has that id. It may have been purged.") from None
        page = run_page(records, run_id, flagged=request.query_params.get("flagged") == "1", alone=alone)
    name = re.sub(r"[^0-9a-z-]", "", run_id)
    return HTMLResponse(
        page, headers={"Content-Disposition": f'attachment; filename="run-{name}.html"'} if alone else {}
    )


def _asset(request: Request) -> Response:
    if (name := request.path_params["name"]) not in ASSETS:
        raise HTTPException(404)
    return Response(asset(name), media_type=ASSETS[name])


def _trouble(request: Request, error: Exception) -> Response:
    status, message = (error.status_code, error.detail) if isinstance(error, HTTPException) else (500, str(error))
    return HTMLResponse(render("trouble.html", status=status, message=message), status)
