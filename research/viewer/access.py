"""Who may do what. Any program on this machine may read runs. Changing anything, or opening a file, takes the token.

The token stands in the path of the address that `serve` prints, so that a route can be added to it. Opening it
sets a cookie, for which pages carry their forms. A cookie alone changes nothing: a form must hold the token too.
"""

import re
import secrets
from collections.abc import Awaitable, Callable
from functools import wraps
from urllib.parse import parse_qsl

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

MAX_FORM_BYTES = 500_000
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
NEEDS_TOKEN = "This needs the token. Open the address that `research serve` printed, which is new at each start."
# Any port, since a tunnel may change it. Any other name may be a stranger's, pointed at this machine.
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(?::(\d{1,5}))?", re.IGNORECASE)
_WITH_TOKEN = re.compile(r"/token/([^/]*)/?(.*)")

Form = dict[str, str]


def new_token() -> str:
    return secrets.token_urlsafe(24)


def entrance(token: str) -> str:
    return f"/token/{token}/"


async def guard(request: Request, onward: Callable[[Request], Awaitable[Response]]) -> Response:
    """Sets `request.state.token`, which is empty for whoever has not shown it."""
    if not (host := _OWN_HOST.fullmatch(request.headers.get("host", ""))):
        return PlainTextResponse("This viewer answers only as localhost or 127.0.0.1.", 403, HEADERS)
    cookie = f"research-token-{host[2] or 80}"  # a browser sends a host's cookies to all its ports
    token, entered = request.app.state.token, False
    if in_path := _WITH_TOKEN.fullmatch(request.scope["path"]):
        request.scope["path"], entered = f"/{in_path[2]}", _same(in_path[1], token)
    request.state.token = token if entered or _same(request.cookies.get(cookie, ""), token) else ""
    response = await onward(request)
    if entered:
        response.set_cookie(cookie, token, httponly=True, samesite="strict")
    response.headers.update(HEADERS)
    return response


def require_token(request: Request) -> None:
    if not request.state.token:
        raise HTTPException(403, NEEDS_TOKEN)


def posted(handle: Callable[[Request, Form], Awaitable[Response]]) -> Callable[[Request], Awaitable[Response]]:
    """The only way to a form's fields."""

    @wraps(handle)
    async def checked(request: Request) -> Response:
        # With no referrer, a browser gives "null" as the origin of our own forms too.
        own_origin = request.headers.get("origin", "null") in ("null", f"http://{request.headers['host']}")
        if not own_origin or request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
            raise HTTPException(403, "Only the viewer's own pages may send this.")
        fields = parse_qsl((await request.body()).decode(errors="replace"))
        form = {name: value.replace("\r\n", "\n").strip() for name, value in fields}
        if not _same(form.get("token", ""), request.app.state.token):
            raise HTTPException(403, NEEDS_TOKEN)
        return await handle(request, form)

    return checked


def _same(given: str, token: str) -> bool:
    return bool(token) and secrets.compare_digest(given.encode(errors="replace"), token.encode())
