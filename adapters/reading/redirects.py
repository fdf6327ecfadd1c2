"""Where a reply sends a browser on to: by its status, or by a refresh in its header or its markup."""

import re
from urllib.parse import urljoin

from adapters.http.reply import Reply
from orchestrator.errors import Unreadable

_START = 32_000
"""The bytes in which a refresh is looked for."""
_LONGEST_DELAY = 30
_NOTICE = 500
"""A page with more characters than "We have moved" is there to be read, until its delay is over."""
_NOT_SHOWN = r"(?is)<!--.*?(?:-->|\Z)|<(noscript|script|style)\b.*?(?:</\1|\Z)"
_META = r"""(?i)<meta\b(?=[^<>]*http-equiv\s*=\s*["']?refresh)[^<>]*?\scontent\s*=\s*("[^"]*"|'[^']*'|[^\s<>]+)"""
_DIRECTIVE = r"""(?is)\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(.+)"""


def redirect(reply: Reply) -> str | None:
    """By its status."""
    if reply.status not in (301, 302, 303, 307, 308) or not (location := reply.headers.get("location")):
        return None
    return _joined(reply.url, location)


def refresh(reply: Reply) -> str | None:
    """Not one that only loads the same page again, that opens an app, or that is for browsers without scripts."""
    start, directive = reply.body[:_START], reply.headers.get("refresh", "")
    is_page = "html" in reply.headers.get("content-type", "html")
    if not reply.ok or not is_page or not (directive or b"refresh" in start.lower()):
        return None
    markup = re.sub(_NOT_SHOWN, "<!", start.decode(errors="replace"))
    if not directive and (meta := re.search(_META, markup)):
        from html import unescape

        # Only what ends in a semicolon: in an address, "&copy=1" is a parameter.
        directive = re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), meta[1].strip("\"'"))
    if not (told := re.fullmatch(_DIRECTIVE, directive)):
        return None
    delay, words = int(told[1]), re.sub(r"<[^<>]*>?|\s+", "", markup)
    if delay and (delay > _LONGEST_DELAY or len(words) > _NOTICE or len(reply.body) > _START):
        return None
    onward = _joined(reply.url, told[2].strip("\"' \t\r\n"))
    if not onward.lower().startswith(("http://", "https://")):
        return None
    return onward if onward != reply.url or (not delay and "set-cookie" in reply.headers) else None


def _joined(url: str, location: str) -> str:
    try:
        return urljoin(url, location).partition("#")[0]
    except ValueError:
        raise Unreadable("it redirects to a malformed address") from None
