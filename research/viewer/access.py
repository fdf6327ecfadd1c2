"""Who may do what. Any program on this machine may read runs. Changing anything, or opening a file, takes the token.

The token stands in the path of the address that `serve` prints, so that a route can be added to it. Opening it
sets a cookie, for which pages carry their forms. A cookie alone changes nothing: a form must hold the token too.

A browser sends a host's cookies to all its ports. So ours is for one path that no other server can guess, and the
token's holder is kept under that path. An address that is copied from there opens nothing without the cookie.
"""

import hashlib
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
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_PREFIXED = re.compile(r"/(token|in)/([^/]*)/?(.*)")
_COOKIE = "research-token"

Form = dict[str, str]


def new_token() -> str:
    return secrets.token_urlsafe(24)


def entrance(token: str) -> str:
    return f"/token/{token}/"


def holders_root(token: str) -> str:
    return f"/in/{hashlib.sha256(token.encode()).hexdigest()[:16]}"


def rooted(request: Request, html: str) -> str:
    """Keeps a page's links under its reader's root. Text is escaped, so only a template can have written these."""
    return re.sub(r' (href|action)="/', rf' \1="{request.state.root}/', html) if request.state.root else html


async def guard(request: Request, onward: Callable[[Request], Awaitable[Response]]) -> Response:
    """Sets `request.state.token` and `root`, which are empty for whoever has not shown it."""
    if not _OWN_HOST.fullmatch(request.headers.get("host", "")):
        return PlainTextResponse("This viewer answers only as localhost or 127.0.0.1.", 403, HEADERS)
    token, entered = request.app.state.token, False
    if prefixed := _PREFIXED.fullmatch(request.scope["path"]):
        request.scope["path"], entered = f"/{prefixed[3]}", _same(prefixed[2], token)
    holder = entered or _same(request.cookies.get(_COOKIE, ""), token)
    request.state.token, request.state.root = (token, holders_root(token)) if holder else ("", "")
    response = await onward(request)
    if entered:
        response.set_cookie(_COOKIE, token, path=request.state.root, httponly=True, samesite="strict")
    # The router's own redirect, from an address that ends in a slash, names the host.
    if (location := response.headers.get("location", "").removeprefix(f"http://{request.url.netloc}")).startswith("/"):
        response.headers["location"] = request.state.root + location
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
