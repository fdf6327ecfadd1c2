"""What the web sources have in common: queries that fit, hits made into results, and pages read by the reader."""

import html
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit

from adapters.http.client import Http, Reply
from adapters.http.credentials import headers_from_env
from adapters.reading.attempt import Access
from adapters.reading.reader import PageReader
from orchestrator.errors import BadReply, ServiceError
from orchestrator.passages import shorten
from orchestrator.ports.call import Call
from orchestrator.ports.source import Page, Reading
from orchestrator.settings import Settings, SourceSpec
from orchestrator.terms import STOP_WORDS, fold
from orchestrator.values import Result

MAX_RESULTS = 20
MAX_TITLE = 200
MAX_SNIPPET = 1000
MAX_URL = 4000
# Only what engines use to mark words up. Any other tag is what the page says, as in "the <canvas> element".
_MARKUP = r"(?i)</?(?:b|i|u|em|strong|span|mark|sub|sup|font|a)(?:\s[^<>]*)?>"


class PageSource:
    """A source whose results are web pages."""

    def __init__(self, spec: SourceSpec, http: Http, reader: PageReader, *addresses: str) -> None:
        self.addresses: tuple[str, ...] = addresses
        """What it will talk to, apart from the pages that it finds."""
        self._http, self._reader = http, reader
        self._access = Access((spec.target, *spec.urls), headers_from_env(spec.header_env))

    async def read(self, reading: Reading, call: Call) -> Page:
        return await self._reader.read(reading, call, self._access)


def fit(query: str, characters: int, words: int = 1000) -> str:
    """The query, shortened to what an engine takes. The ask of a long text mostly stands in its last question."""
    query = " ".join(query.split())
    if len(query) <= characters and query.count(" ") < words:
        return query
    sentences = re.split(r"(?<=[.?!])\s|(?<=[。？！])", query)
    asks = [sentence for sentence in reversed(sentences) if sentence.endswith(("?", "？"))]
    kept: dict[str, str] = {}
    room = characters + 1
    for word in " ".join([*asks, *sentences]).split():
        word = word.strip(".,;:?!()\"'“”")[:characters]
        if word and len(word) < room and len(kept) < words and fold(word) not in STOP_WORDS and fold(word) not in kept:
            kept[fold(word)] = word
            room -= len(word) + 1
    return " ".join(kept.values()) or " ".join(query.split()[:words])[:characters]


def with_sites(query: str, settings: Settings, characters: int, words: int = 1000) -> str:
    """The query with `site:` operators for the domain lists, where these leave it at least half of the room."""
    if settings.include_domains:
        sites = " OR ".join(f"site:{domain}" for domain in settings.include_domains)
        sites = f"({sites})" if len(settings.include_domains) > 1 else sites
    else:
        sites = " ".join(f"-site:{domain}" for domain in settings.exclude_domains)
    if not sites or len(sites) > characters / 2 or len(sites.split()) > words / 2:
        return fit(query, characters, words)
    return f"{fit(query, characters - len(sites) - 1, words - len(sites.split()))} {sites}"


def plain(value: object, limit: int) -> str:
    """An engine's title or snippet, as text."""
    text = str(value)[: 20 * limit] if isinstance(value, str | int | float) else ""
    text = re.sub(r"(?i)</?(?:br|p)\s*/?>", " ", re.sub(_MARKUP, "", text))
    # Only whole entities: html.unescape alone would read the "&copy" of "?a=1&copy=2" as one.
    return shorten(" ".join(re.sub(r"&#?\w{1,32};", lambda entity: html.unescape(entity[0]), text).split()), limit)


def results(hits: Iterable[object], *, url: str, snippet: str, title: str = "title") -> tuple[Result, ...]:
    """The hits that have an address, given the names of their fields. Raises `BadReply` if there are only others."""
    found: dict[str, Result] = {}
    seen = False
    for hit in hits:
        seen = True
        if not isinstance(hit, dict) or not isinstance(address := hit.get(url), str):
            continue
        if 0 < len(address := address.strip()) <= MAX_URL and address not in found:
            words = plain(hit.get(snippet), MAX_SNIPPET)
            found[address] = Result(id=address, url=address, title=plain(hit.get(title), MAX_TITLE), snippet=words)
        if len(found) == MAX_RESULTS:
            break
    if seen and not found:
        raise BadReply("none of the search's hits has an address")
    return tuple(found.values())


def answer(reply: Reply, who: str) -> dict[str, Any]:
    """The JSON object of a search that worked. Raises `ServiceError` for all else, an error sent as 200 too."""
    if 300 <= reply.status < 400:
        onward = reply.headers.get("location", "").partition("?")[0][:200] or "nowhere"
        raise ServiceError(f"{who} redirects to {onward}. Redirects are not followed; give the service's own address.")
    if not reply.ok:
        raise ServiceError(f"{who} answered {reply.summary}")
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


def search_url(address: str, path: str = "/search") -> str:
    """Where to search, given a service's base address or the whole of it."""
    parts = urlsplit(address)
    base = parts.path.rstrip("/")
    return parts._replace(path=base if base.endswith("/search") else base + path, fragment="").geturl()
