"""Reviewing: one answer at a time beside its originals, least confident first."""

import asyncio
import getpass
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any, get_args
from urllib.parse import quote, unquote

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from orchestrator.errors import BadInput
from orchestrator.masking import mask_credentials
from research.audit.damage import DamagedRun, naming_damage
from research.render.text import inert, one_line
from research.viewer.access import Form, require_token
from research.viewer.pages import LONGEST, proof_of
from research.viewer.shown_run import ShownRun, shown_run
from research.viewer.visits import choice, linker, named_batch, named_run, page, reading
from stores.journal import Journal
from stores.journal.batch_listing import ENDED, BatchSummary
from stores.journal.records import Records
from stores.journal.review_queue import Turn, turn_of
from stores.journal.reviews import Verdict, add_review, standing_review

OPENED = 3
"""Originals beside an answer. Further quotes are shown in their passages."""
_NAME_COOKIE = "research-reviewer"
_VERDICTS: dict[str, Verdict] = {verdict: verdict for verdict in get_args(Verdict)}


def queue(request: Request) -> Response:
    """Goes to the least confident answer that is not reviewed."""
    require_token(request)
    with reading(request) as records:
        batch, turn = _turn(request, records, None)
        if turn.after:
            return RedirectResponse(_link(request)(f"/runs/{turn.after}/review"), 303)
        return page(request, "reviewed.html", batch=batch, turn=turn, link=_link(request), last=_last(request, records))


async def answer(request: Request) -> Response:
    require_token(request)
    return await _form(request, {})


async def add(request: Request, form: Form) -> Response:
    try:
        after = await run_in_threadpool(_add, request, form)
    except BadInput as error:
        return await _form(request, form, str(error))
    response = RedirectResponse(after, 303)
    response.set_cookie(_NAME_COOKIE, quote(form["reviewer"]), max_age=365 * 86_400, httponly=True, samesite="strict")
    return response


def _add(request: Request, form: Form) -> str:
    """Gives the address to go on at."""
    if not (verdict := _VERDICTS.get(form.get("verdict", ""))):
        raise BadInput("Accept, edit or reject the answer.")
    if too_long := next((name for name, most in LONGEST.items() if len(form.get(name, "")) > most), None):
        raise BadInput(f"The {too_long.replace('_', ' ')} is longer than {LONGEST[too_long]:,} characters.")
    fields = ("note", "short_answer", "answer") if verdict == "edited" else ("note",)
    words = {name: mask_credentials(inert(form.get(name, ""))) for name in fields}
    if not (reviewer := one_line(form.get("reviewer", ""))):
        raise BadInput("A review needs your name.")
    with reading(request) as records:
        run_id = named_run(request, records)
        _, turn = _turn(request, records, run_id)
        last = standing_review(records, run_id)
    said = {"reviewer": reviewer, "verdict": verdict, **words}
    if not last or any(getattr(last, name) != value for name, value in said.items()):  # else it was sent twice
        with closing(Journal(request.app.state.journal)) as journal:
            add_review(journal, run_id, reviewer, verdict, **words)
    if verdict == "withdrawn":
        return _link(request)(f"/runs/{run_id}/review")
    if not request.query_params.get("of"):
        return f"/runs/{run_id}"
    return _link(request)(f"/runs/{turn.after}/review" if turn.after else "/review", last=run_id)


async def _form(request: Request, typed: Form, error: str = "") -> Response:
    def load() -> tuple[ShownRun, dict[str, Any]]:
        with reading(request) as records:
            batch, turn = _turn(request, records, run_id := named_run(request, records))
            try:
                with naming_damage(records, run_id):
                    run, proof = shown_run(records, run_id), proof_of(records, run_id)
            except DamagedRun:
                request.state.onward = turn.after and _link(request)(f"/runs/{turn.after}/review")
                raise
            return run, {"batch": batch, "turn": turn, "proof": proof, "last": _last(request, records)}

    run, values = await run_in_threadpool(load)
    if run.account.status not in ENDED:
        raise HTTPException(409, "This run has not ended, so it has no answer to review.")
    runs, opener = [run.account.state, *run.sections], request.app.state.originals
    originals = await asyncio.gather(*(opener.open(runs, item.cited, around=1) for item in run.citations.all[:OPENED]))
    values |= {"run": run, "originals": originals, "link": _link(request), "error": error}
    return page(request, "review.html", 400 if error else 200, **values, typed={"reviewer": _name(request)} | typed)


def _turn(request: Request, records: Records, run_id: str | None) -> tuple[BatchSummary | None, Turn]:
    """`of` names the queue: a batch, or `all`. An answer that is reviewed by itself has none."""
    if not (scope := request.query_params.get("of", "")) and run_id:
        return None, Turn(None, None, 0, 0)
    batch = None if scope in ("", "all") else named_batch(records, scope)
    return batch, turn_of(records, run_id, batch, choice(request, "status", ENDED))


def _link(request: Request) -> Callable[..., str]:
    scope = request.query_params.get("of") or ("" if "run" in request.path_params else "all")
    return linker("/review", of=scope, status=request.query_params.get("status"))


def _last(request: Request, records: Records) -> dict[str, Any] | None:
    """The review that was just made, so that a slip of the finger shows."""
    for row in records.rows("select run_id, question from runs where run_id = ?", (request.query_params.get("last"),)):
        if review := standing_review(records, row["run_id"]):
            return row | {"verdict": review.verdict}
    return None


def _name(request: Request) -> str:
    with suppress(OSError, KeyError):  # a container's user may have no name
        return unquote(request.cookies.get(_NAME_COOKIE, "")) or getpass.getuser()
    return ""
