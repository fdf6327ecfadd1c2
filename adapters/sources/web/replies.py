"""From a search engine's reply to results. A failure in disguise is never taken for an empty search."""

import html
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

from adapters.http.client import Reply
from orchestrator.errors import BadReply, ServiceError
from orchestrator.model.values import Result
from orchestrator.text.passages import shorten

MAX_RESULTS = 20
MAX_TITLE = 200
MAX_SNIPPET = 1000
MAX_URL = 4000
# Only what engines use to mark words up. Any other tag is what the page says, as in "the <canvas> element".
_MARKUP = r"(?i)</?(?:b|i|u|em|strong|span|mark|sub|sup|font|a)(?:\s[^<>]*)?>"


def plain(value: object, limit: int) -> str:
    """An engine's title or snippet, as text."""
    text = str(value)[: 20 * limit] if isinstance(value, str | int | float) else ""
    text = re.sub(r"(?i)</?(?:br|p)\s*/?>", " ", re.sub(_MARKUP, "", text))
    # Only whole entities: html.unescape alone would read the "&copy" of "?a=1&copy=2" as one.
    return shorten(" ".join(re.sub(r"&#?\w{1,32};", lambda entity: html.unescape(entity[0]), text).split()), limit)


def results(
    hits: Iterable[object], *, url: str, snippet: str, title: str = "title", date: str = ""
) -> tuple[Result, ...]:
    """The hits that have an address, given the names of their fields. Raises `BadReply` if there are only others."""
    found: dict[str, Result] = {}
    seen = False
    for hit in hits:
        seen = True
        if not isinstance(hit, dict) or not isinstance(address := hit.get(url), str):
            continue
        if 0 < len(address := address.strip()) <= MAX_URL and address not in found:
            name, words = plain(hit.get(title), MAX_TITLE), plain(hit.get(snippet), MAX_SNIPPET)
            found[address] = Result(id=address, url=address, title=name, snippet=words, date=_day(hit.get(date)))
        if len(found) == MAX_RESULTS:
            break
    if seen and not found:
        raise BadReply("none of the search's hits has an address")
    return tuple(found.values())


def _day(value: object) -> str | None:
    """Engines write dates as ISO or mail does, and some give 1970 for none."""
    for read in (datetime.fromisoformat, parsedate_to_datetime) if isinstance(value, str) else ():
        with suppress(ValueError, OverflowError):
            day = read(str(value)).date()
            return day.isoformat() if day.year > 1970 else None
    return None


def check_reply(reply: Reply, who: str) -> None:
    """Raises `ServiceError` unless the status is a success."""
    if 300 <= reply.status < 400:
        onward = reply.headers.get("location", "").partition("?")[0][:200] or "nowhere"
        raise ServiceError(f"{who} redirects to {onward}. Redirects are not followed; give the service's own address.")
    if not reply.ok:
        raise ServiceError(f"{who} answered {reply.summary}")


def answer(reply: Reply, who: str) -> dict[str, Any]:
    """The JSON object of a search that worked. Raises `ServiceError` for all else, an error sent as 200 too."""
    check_reply(reply, who)
    try:
        data = reply.json()
    except BadReply as error:
        raise BadReply(f"{who}: {error}") from None
    if not isinstance(data, dict) or data.get("error"):
        raise BadReply(f"{who} answered with an error: {reply.message}")
    return data


def listed(data: object, *path: str, who: str) -> list[Any]:
    """The list at `path`. Raises `BadReply` when it is missing: that is a failure, and not an empty search."""
    for key in path:
        if not isinstance(data, dict) or key not in data:
            keys = ", ".join(list(data)[:10])[:200] if isinstance(data, dict) else ""
            raise BadReply(f"{who} answered without '{'.'.join(path)}' (it sent: {keys or 'nothing'})")
        data = data[key]
    if not isinstance(data, list):
        raise BadReply(f"{who} answered with a '{'.'.join(path)}' that is not a list")
    return data


def error_code(reply: Reply) -> str:
    """What an error body gives as its `error.code`, whatever the status. Empty for any other body."""
    try:
        return str(reply.json()["error"]["code"]) if b'"error"' in reply.body else ""
    except (BadReply, LookupError, TypeError):
        return ""
