"""One attempt at a page, within `read_timeout`: robots.txt, the request, its redirects, the parse and the cache."""

import asyncio
import hashlib
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from http.client import responses
from urllib.parse import unquote, urlsplit

from httpx import Cookies

from adapters.formats.pool import Parsers
from adapters.http.addresses import Refused, named_by_sources, permit
from adapters.http.client import Http, Reply, Service, may_pass
from adapters.reading.attempt import Access, Attempt
from adapters.reading.redirects import redirect, refresh
from adapters.reading.robots import Robots, check_signal
from adapters.reading.sharing import Shared
from orchestrator.errors import Unreadable
from orchestrator.masking.addresses import secret_parameters
from orchestrator.ports.call import Call
from orchestrator.ports.pages import CachedPage, PageStore
from orchestrator.ports.source import Page, Reading
from orchestrator.text.urls import canonical, domain_allowed, host_of

MAX_PAGE_BYTES = 25_000_000
MAX_REDIRECTS = 10
ACCEPT = "text/markdown, text/html;q=0.9, */*;q=0.5"
_LOGIN_PATH = r"(?i)[/:_](?:log-?in|sign[-_]?in|userlogin|servicelogin|sso|authorize|authwall)(?:$|[/.?])"

Opener = Callable[[Attempt], Awaitable[CachedPage]]


class PageReader:
    """Shared by all the runs of one event loop. Only `Reading.again` is served without asking the site."""

    def __init__(self, http: Http, cache: PageStore, parsers: Parsers) -> None:
        self._http, self._cache, self._parsers = http, cache, parsers
        self._robots = Robots()
        self._shared: Shared[Page] = Shared()

    def warm(self) -> None:
        """Pages are about to come."""
        self._parsers.warm()

    async def read(
        self, reading: Reading, call: Call, access: Access | None = None, opener: Opener | None = None
    ) -> Page:
        """Raises `Unreadable`. A source with an API of its own for the text of a page passes an `opener`."""
        access, url, settings = access or Access(), reading.result.url, call.settings
        if reading.again and (cached := await self._cache.get(url, access.fingerprint)):
            check_destination(cached.page.url, reading, call)
            return cached.page
        # Runs share an attempt only when it would go the same way for each of them.
        terms = (
            (canonical(url), reading.banned, access.fingerprint, access.endpoints, opener is None),
            (named_by_sources(settings), settings.allow_hosts, settings.private, settings.read_timeout),
            (settings.include_domains, settings.exclude_domains),
        )
        return await self._shared.do(terms, lambda: self._attempt(reading, call, access, opener or self.open_page))

    async def _attempt(self, reading: Reading, call: Call, access: Access, opener: Opener) -> Page:
        url, seconds = reading.result.url, call.settings.read_timeout
        cached = await self._cache.get(url, access.fingerprint)
        try:
            async with asyncio.timeout(seconds) as clock:
                opened = await opener(attempt := Attempt(self._http, reading, call, access, clock, cached))
        except TimeoutError:
            raise Unreadable(f"timed out after {seconds:g} s (read_timeout)", may_pass=True) from None
        if attempt.no_store:
            opened = CachedPage(opened.page, no_store=True)
        if opened != cached:
            await self._cache.put(url, access.fingerprint, opened)
        return opened.page

    async def open_page(self, attempt: Attempt) -> CachedPage:
        """The ordinary opener: ask for the result's address."""
        url, cached = attempt.reading.result.url.strip().partition("#")[0], attempt.cached
        cookies, citable = Cookies(), url
        for hop in range(MAX_REDIRECTS + 1):
            try:
                permit(url, attempt.call.settings, trusted=attempt.trusts(url))
            except Refused as error:
                raise Unreadable(f"its redirect was {error}" if hop else str(error)) from None
            if hop:
                check_destination(url, attempt.reading, attempt.call)
            await self._robots.check(url, attempt)
            same = cached and canonical(cached.page.url) == canonical(url)
            unless = conditions(cached.etag, cached.last_modified) if cached and same else {}
            reply = await _ask(attempt, url, unless, cookies)
            check_signal(reply.headers.get("content-signal", ""))
            if cached and unless and reply.status == 304:
                return cached
            if onward := redirect(reply) or refresh(reply):
                url = onward
                citable = citable if secret_parameters(url) else url
                continue
            check_status(reply, attempt)
            page = await self.parse(attempt, url, reply.body, reply.headers.get("content-type", ""))
            if hop and _is_login(page) and not re.search(_LOGIN_PATH, attempt.reading.result.url):
                raise Unreadable("it redirects to a login wall")
            if citable != url:  # a signed link, which is a secret and will expire
                return CachedPage(replace(page, url=citable))
            return CachedPage(page, validator(reply, "etag"), validator(reply, "last-modified"))
        raise Unreadable(f"it redirects more than {MAX_REDIRECTS} times")

    async def parse(self, attempt: Attempt, url: str, data: bytes, content_type: str, *, web: bool = True) -> Page:
        """Bytes that have not changed since the last reading are not parsed again. `web` drops menus and footers."""
        name = unquote(urlsplit(url).path.rpartition("/")[2])
        digest = hashlib.sha256(data).hexdigest()
        if attempt.cached and attempt.cached.page.digest == digest:
            return Page(attempt.cached.page.document, url, digest)
        return Page(await self._parsers.parse(data, content_type=content_type, name=name, web=web), url, digest)


def check_destination(url: str, reading: Reading, call: Call) -> None:
    """Raise `Unreadable` if the run may not use what a redirect leads to."""
    if canonical(url) in reading.banned:
        raise Unreadable("it redirects to an address that the screen has flagged", keep_snippet=False)
    if url != reading.result.url and not domain_allowed(url, call.settings):
        reason = f"it redirects to {host_of(url)}, which include_domains or exclude_domains rules out"
        raise Unreadable(reason, keep_snippet=False)


def check_status(reply: Reply, attempt: Attempt) -> None:
    """Raise `Unreadable` unless the reply is a page. A stranger's words are left out: reasons reach the answer."""
    if reply.ok:
        return
    status = f"HTTP {reply.status} {responses.get(reply.status, '')}".rstrip()
    if reply.headers.get("cf-mitigated") == "challenge":
        raise Unreadable(f"a challenge page stands in the way ({status})")
    wait = reply.retry_after or 0.0
    if may_pass(reply) and wait > attempt.call.settings.read_timeout:
        raise Unreadable(f"{status}, with a wait of {wait:,.0f} s asked for")
    gone = reply.status in (404, 410)
    raise Unreadable(status, may_pass=may_pass(reply) and reply.status not in (501, 505), gone=gone)


async def _ask(attempt: Attempt, url: str, unless: dict[str, str], cookies: Cookies) -> Reply:
    settings = attempt.call.settings
    host = Service("page", at_once=settings.limits.per_host)
    async with attempt.queueing(attempt.http.turn(attempt.call, host, url)):
        reply = await attempt.get(host.name, url, {"Accept": ACCEPT, **unless}, MAX_PAGE_BYTES, cookies=cookies)
        if reply.status in (429, 503) and 0 < (wait := reply.retry_after or 0.0) <= settings.read_timeout:
            attempt.http.hold_back(host, url, wait)
        return reply


def _is_login(page: Page) -> bool:
    """The parser knows a wall by its words. A redirect gives one away in any language."""
    short = sum(len(passage.text) for passage in page.document.passages) < 1500
    return short and re.search(_LOGIN_PATH, urlsplit(page.url).path) is not None


def conditions(etag: str, last_modified: str) -> dict[str, str]:
    pairs = (("If-None-Match", etag), ("If-Modified-Since", last_modified))
    return {name: value for name, value in pairs if value}


def validator(reply: Reply, name: str) -> str:
    """The header's value, if it can be sent back."""
    value = reply.headers.get(name, "")
    return value if value.isascii() and value.isprintable() and len(value) <= 1000 else ""
