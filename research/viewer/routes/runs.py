"""One run: asking for it, its page, its files, and the originals that it cites."""

import re
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response

from orchestrator.errors import BadInput
from research.audit.damage import naming_damage
from research.viewer.access import Form, require_token, rooted
from research.viewer.asking import Asked
from research.viewer.pages import EXPORTS, run_page
from research.viewer.shown_run import ShownRun, shown_run, stamp_of
from research.viewer.visits import attachment, named_run, number, page, reading, visitor

AROUND = 15


async def ask(request: Request, form: Form) -> Response:
    if not (asker := request.app.state.asker):
        raise HTTPException(403, "Nothing can be started here. Start the viewer with: research serve --config FILE")
    question, follow, report = form.get("question", ""), form.get("follow", ""), form.get("kind") == "report"
    try:
        return RedirectResponse(f"/runs/{asker.start(question, follow=follow, report=report)}", 303)
    except BadInput as error:
        return page(request, "asked.html", 400, question=question, follow=follow, error=str(error), asked=None)


def run(request: Request, alone: bool = False) -> Response:
    asker, name = request.app.state.asker, request.path_params["run"]
    asked: Asked | None = asker and asker.asked.get(name)
    with reading(request) as records:
        if asked and not records.rows("select 1 from runs where run_id = ?", (name,)):
            follow = asked.settings.follow or ""
            return page(request, "asked.html", question=asked.question, follow=follow, error=asked.error, asked=asked)
        run_id, flagged = named_run(request, records), request.query_params.get("flagged") == "1"
        told = {} if alone else visitor(request) | {"failure": asked.error if asked else ""}
        text = run_page(records, run_id, flagged=flagged, alone=alone, **told)
    if alone:
        return HTMLResponse(text, headers={"Content-Disposition": f'attachment; filename="{_name(run_id)}.html"'})
    return HTMLResponse(rooted(request, text))


def stamp(request: Request) -> Response:
    with reading(request) as records:
        return PlainTextResponse(stamp_of(records, named_run(request, records)))


def export(request: Request) -> Response:
    from research.render.files import content

    with reading(request) as records, naming_damage(records, run_id := named_run(request, records)):
        result = records.result(run_id)
    if (ending := request.path_params["ending"]) not in EXPORTS or not result or result.status == "paused":
        raise HTTPException(404, f"A run that has ended can be saved as {', '.join(EXPORTS)}.")
    return attachment(name := f"{_name(run_id)}.{ending}", content(result, Path(name)))


async def original(request: Request) -> Response:
    require_token(request)
    shown, at = await run_in_threadpool(load, request), request.path_params["citation"]
    if not 1 <= at <= len(shown.citations.all):
        raise HTTPException(404, "The run has no such citation.")
    runs, item, start = [shown.account.state, *shown.sections], shown.citations.all[at - 1], number(request, "from", 0)
    found = await request.app.state.originals.open(runs, item.cited, start=start, around=AROUND)
    return page(request, "original.html", run=shown, item=item, original=found, paged=bool(start))


def load(request: Request) -> ShownRun:
    with reading(request) as records, naming_damage(records, run_id := named_run(request, records)):
        return shown_run(records, run_id)


def _name(run_id: str) -> str:
    return f"run-{re.sub(r'[^0-9a-z-]', '', run_id)}"
