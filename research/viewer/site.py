"""The site that `research serve` runs: its routes, and the list of runs."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from orchestrator.errors import BadInput, ResearchError
from orchestrator.model.settings import Settings
from research.audit.continuing import db_option
from research.audit.damage import DamagedRun
from research.viewer.access import HEADERS, MAX_FORM_BYTES, guard, posted
from research.viewer.asking import Asker
from research.viewer.originals import Originals
from research.viewer.pages import asset
from research.viewer.routes import batches, reviews, runs
from research.viewer.visits import choice, linker, number, page, reading
from stores.journal.batch_listing import row_of
from stores.journal.listing import STATUSES, count_runs, list_runs

PAGE = 50
MAX_SEARCH = 200
ASSETS = {"style.css": "text/css", "viewer.js": "text/javascript"}


def site(journal: Path, *, token: str = "", config: Settings | None = None) -> Starlette:
    """With no `token` it only reads, and with no `config` it starts no run."""
    app = Starlette(
        routes=[
            Route("/", _runs),
            Route("/ask", posted(runs.ask), methods=["POST"], max_body_size=MAX_FORM_BYTES),
            Route("/runs/{run}", runs.run),
            Route("/runs/{run}/stamp", runs.stamp),
            Route("/runs/{run}/download", partial(runs.run, alone=True)),
            Route("/runs/{run}/download/{ending}", runs.export),
            Route("/runs/{run}/original/{citation:int}", runs.original),
            Route("/runs/{run}/review", reviews.answer),
            Route("/runs/{run}/reviews", posted(reviews.add), methods=["POST"], max_body_size=MAX_FORM_BYTES),
            Route("/review", reviews.queue),
            Route("/batches", batches.batches),
            Route("/batches/{batch}", batches.batch),
            Route("/batches/{batch}/download", batches.sheet),
            Route("/assets/{name}", _asset),
        ],
        middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)],
        exception_handlers={HTTPException: _trouble, ResearchError: _trouble, 500: _fault},
        lifespan=_lifespan,
    )
    app.state.journal, app.state.token = journal, token
    app.state.originals, app.state.asker = Originals(journal), config and Asker(journal, config)
    return app


@asynccontextmanager
async def _lifespan(app: Starlette) -> AsyncIterator[None]:
    yield
    if app.state.asker:
        await app.state.asker.aclose()
    await app.state.originals.aclose()


def _runs(request: Request) -> Response:
    search = request.query_params.get("q", "").strip()[:MAX_SEARCH]
    status, at = choice(request, "status", STATUSES), number(request, "page")
    with reading(request) as records:
        found = list_runs(records, limit=PAGE + 1, offset=(at - 1) * PAGE, status=status, search=search)
        more = len(found) > PAGE
        total = count_runs(records, status=status, search=search) if more or at > 1 else len(found)
        any_run = bool(found or records.rows("select 1 from runs limit 1"))
        shown = [(run, row_of(records, run.run_id)) for run in found[:PAGE]]
    listing = {"runs": shown, "more": more, "total": total, "at": at, "any_run": any_run}
    filters = {"search": search, "status": status, "statuses": STATUSES, "link": linker("/", q=search, status=status)}
    return page(request, "runs.html", 200, **listing, **filters, db=db_option(records.path))


def _asset(request: Request) -> Response:
    if (name := request.path_params["name"]) not in ASSETS:
        raise HTTPException(404)
    return Response(asset(name), media_type=ASSETS[name])


def _fault(request: Request, error: Exception) -> Response:
    """Our own mistake, which has passed the guard by now. Its traceback goes to the terminal."""
    message = "This is a fault of the viewer. The terminal in which `research serve` runs has the details."
    response = page(request, "trouble.html", 500, status=500, message=message)
    response.headers.update(HEADERS)
    return response


def _trouble(request: Request, error: Exception) -> Response:
    match error:
        case DamagedRun():
            db = db_option(request.app.state.journal)
            return page(request, "damaged.html", damage=error, db=db, onward=getattr(request.state, "onward", None))
        case HTTPException():
            response = page(request, "trouble.html", error.status_code, status=error.status_code, message=error.detail)
            response.headers.update(error.headers or {})
            return response
    status = 400 if isinstance(error, BadInput) else 500
    return page(request, "trouble.html", status, status=status, message=str(error))
