"""A crawl's requests: allowed by robots.txt, paced, retried, and with credentials for its own origin alone."""

import asyncio
from collections.abc import Callable, Mapping

from httpx import Cookies

from adapters.http.addresses import same_origin
from adapters.http.client import GaveUp, Http, Reply, Service
from adapters.reading.attempt import Access, Attempt
from adapters.reading.reader import MAX_PAGE_BYTES, MAX_REDIRECTS, check_status
from adapters.reading.redirects import redirect
from adapters.reading.robots import Robots, Rules, check_signal
from adapters.sources.docs.crawl.site import Site
from orchestrator.errors import BadReply, Unreadable
from orchestrator.model.values import Result
from orchestrator.ports.call import Call
from orchestrator.ports.source import Reading

# Not Markdown, which would lack the links of a page's menus and the anchors of its headings.
_ACCEPT = "text/html, */*;q=0.5"
_TRIES = 3


class Forbidden(Unreadable):
    """The site's own rules keep us from the page."""


class Fetcher:
    def __init__(self, http: Http, call: Call, site: Site, credentials: Mapping[str, str]) -> None:
        self._http, self._call, self._site = http, call, site
        self._origin = site.origin
        """Becomes the secure one, once the site has sent us there."""
        self._access = Access((site.origin, site.secure_origin), credentials)
        self._rules: Rules | None = None

    async def rules(self) -> Rules:
        """Raises `Unreadable` when the site is down."""
        if self._rules is None:
            seconds = self._call.settings.read_timeout
            try:
                async with asyncio.timeout(seconds) as clock:
                    self._rules = await Robots().rules(self._origin, self._attempt(clock))
            except TimeoutError:
                raise Unreadable(f"timed out after {seconds:g} s (read_timeout)", may_pass=True) from None
        return self._rules

    async def get(
        self,
        url: str,
        conditions: Mapping[str, str] | None = None,
        *,
        follow: Callable[[str], bool] = lambda url: True,
        max_bytes: int = MAX_PAGE_BYTES,
    ) -> Reply:
        """A page, a 304, or a redirect that is not followed. None is, to another site. Raises `Unreadable`."""
        rules, settings = await self.rules(), self._call.settings
        rate, at_once = 60 / rules.delay if rules.delay else None, settings.limits.per_host
        service = Service("docs", rate, settings.read_timeout, max_bytes, tries=_TRIES, at_once=at_once)
        if url.startswith(f"{self._site.origin}/"):
            url = self._origin + url.removeprefix(self._site.origin)
        cookies = Cookies()
        for _ in range(MAX_REDIRECTS + 1):
            _obey(rules.check, url)
            headers = {"Accept": _ACCEPT, **(conditions or {}), **self._access.headers_for(url)}
            try:
                reply = await self._http.send(self._call, service, "GET", url, headers=headers, cookies=cookies)
            except (GaveUp, BadReply) as error:
                if not isinstance(error, GaveUp) or not error.reply:
                    may_pass = isinstance(error, GaveUp) and error.may_pass
                    raise Unreadable(str(error).partition(": ")[2], may_pass=may_pass) from None
                reply = error.reply
            _obey(check_signal, reply.headers.get("content-signal", ""))
            if not (onward := redirect(reply)):
                if not (conditions and reply.status == 304):
                    check_status(reply, self._attempt(asyncio.timeout(None)))
                return reply
            if same_origin(onward, self._site.secure_origin):
                self._origin = self._site.secure_origin
            if not same_origin(onward, self._origin) or not follow(onward):
                return reply
            url = onward
        raise Unreadable(f"it redirects more than {MAX_REDIRECTS} times")

    def _attempt(self, clock: asyncio.Timeout) -> Attempt:
        reading = Reading(Result(id=self._origin, url=self._origin))
        return Attempt(self._http, reading, self._call, self._access, clock, None)


def _obey(check: Callable[[str], None], text: str) -> None:
    try:
        check(text)
    except Unreadable as error:
        raise Forbidden(str(error)) from None
