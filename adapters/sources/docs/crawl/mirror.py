"""A site's copy in an index: when it is crawled again, and what a user is told of the last crawl."""

import asyncio
import hashlib
import time
from collections import Counter
from dataclasses import replace

from adapters.http.credentials import fingerprint, headers_from_env
from adapters.services import Services
from adapters.sources.docs.crawl.crawler import Crawler
from adapters.sources.docs.crawl.fetching import Fetcher
from adapters.sources.docs.crawl.frontier import Frontier
from adapters.sources.docs.crawl.site import Site, name_of
from adapters.sources.docs.options import DocsOptions
from adapters.sources.docs.patterns import Patterns
from adapters.sources.docs.storing import claimed
from orchestrator.errors import ServiceError, Unreadable
from orchestrator.model.values import Value
from orchestrator.ports.call import Call
from orchestrator.ports.index import WHOLE, IndexReport
from orchestrator.ports.source import Page
from orchestrator.text.urls import canonical
from orchestrator.text.wording import count

MAX_AGE = 24 * 3600
RETRY_AFTER = 600
"""Seconds for which questions leave a site alone that was down, and do with what the index has."""
_LAST_CRAWL = ""
"""Its memo, beside those of the addresses."""


class _Crawl(Value):
    began: float = 0.0
    ended: float = 0.0
    max_pages: int = 0
    failure: str = ""
    notes: tuple[str, ...] = ()
    passed_over: dict[str, int] = {}


class Mirror:
    scope = WHOLE

    def __init__(self, options: DocsOptions, patterns: Patterns, services: Services) -> None:
        self.site, self._patterns, self._services = Site(options.target), patterns, services
        self.name, self.url_of = self.site.url, self.site.url_of
        self._max_pages, self._header_env = options.max_pages, options.header_env
        self._credentials = headers_from_env(options.header_env)
        # What is fetched depends on the patterns, and what is seen on the credentials.
        variant = patterns.scope.name + fingerprint(self._credentials)
        self.index = services.document_index(f"{canonical(options.target)}\0{variant}")
        self._failure = ""

    def address_of(self, url: str) -> str:
        return self.site.address_of(url) or ""

    def check(self, report: IndexReport) -> None:
        """Raise `ServiceError` if the crawl failed, and no earlier one left anything to search."""
        if self._failure and not report.documents:
            raise ServiceError(self._failure)

    async def update(self, call: Call, *, now: bool) -> IndexReport:
        """Crawl if it is time to, or `now`."""
        asked, parsed, removed = time.time(), 0, 0
        last, _ = await self._recall()
        if now or await self._is_due(last):
            async with claimed(
                self.index, lambda: self._services.progress(f"Crawling {self.site.url}", 0, None, "pages")
            ):
                last, memos = await self._recall()
                if last.ended < asked or last.max_pages < self._max_pages:  # else another process has just done it
                    last, parsed, removed = await self._crawl(last, memos, call, now)
        self._failure = f"{self.site.start} could not be crawled: {last.failure}." if last.failure else ""
        report = await asyncio.to_thread(self.index.report, parsed=parsed, removed=removed)
        kept = (f"{self._failure} Its pages are searched as they were last read.",) if last.failure else ()
        empty = () if report.files else (f"{self.site.url} has no page that include and exclude let through.",)
        return replace(report, passed_over=last.passed_over, notes=(*(kept or empty), *last.notes))

    async def open(self, url: str, call: Call) -> Page:
        """The page as the site has it now. Raises `Unreadable`."""
        reply = await self._fetcher(call).get(url)
        if not reply.ok:
            raise Unreadable("it redirects to another site")
        served, name = reply.headers.get("content-type", ""), name_of(reply.url)
        document = await self._services.parsers.parse(reply.body, content_type=served, name=name, web=True)
        return Page(document, reply.url, hashlib.sha256(reply.body).hexdigest())

    async def _recall(self) -> tuple[_Crawl, dict[str, str]]:
        memos = await asyncio.to_thread(self.index.memos)
        return _Crawl.model_validate_json(memos.pop(_LAST_CRAWL, "{}")), memos

    async def _is_due(self, last: _Crawl) -> bool:
        if last.failure and not (await asyncio.to_thread(self.index.report, parsed=0, removed=0)).documents:
            return True
        age = abs(time.time() - last.ended)
        return age > (RETRY_AFTER if last.failure else MAX_AGE) or last.max_pages < self._max_pages

    async def _crawl(self, last: _Crawl, memos: dict[str, str], call: Call, now: bool) -> tuple[_Crawl, int, int]:
        # One that was killed, broken off or stopped at a lower max_pages goes on.
        goes_on = abs(time.time() - last.began) < MAX_AGE and (not now or not last.ended or last.failure)
        crawl = _Crawl(began=last.began if goes_on else time.time(), max_pages=self._max_pages)
        await self._remember(crawl)
        frontier = Frontier(memos, crawl.began, self._max_pages)
        crawler = Crawler(self.site, self._patterns, self.index, frontier, self._fetcher(call), self._services)
        try:
            await crawler.run(crawl.began, call.settings.limits.per_host)
        except Unreadable as error:
            advice = "; name your credentials in header_env" if str(error).startswith(("HTTP 401", "HTTP 403")) else ""
            outcome = {"failure": f"{error}{advice}", "began": crawl.began if error.may_pass else 0.0}
        else:
            outcome = {"notes": (*self._notes(frontier), *await self._agentized(call))}
        visits = frontier.visits.values()
        kinds = Counter(visit.reason for visit in visits if visit.outcome == "passed")
        kinds.update("dead or redirected links" for visit in visits if visit.outcome == "gone")
        crawl = crawl.model_copy(update=outcome | {"ended": time.time(), "passed_over": dict(kinds.most_common())})
        await self._remember(crawl)
        return crawl, crawler.parsed, crawler.removed

    async def _remember(self, crawl: _Crawl) -> None:
        await asyncio.to_thread(self.index.store, (), {_LAST_CRAWL: crawl.model_dump_json()})

    def _notes(self, frontier: Frontier) -> list[str]:
        notes, url, visits = [], self.site.url, frontier.visits.values()
        if left := frontier.unvisited:
            notes.append(
                f"The crawl of {url} stopped at max_pages ({self._max_pages:,}), with at least {count(left, 'page')} "
                "not read. Raise it, or narrow the crawl with include or exclude."
            )
        if shapes := Counter(visit.shape for visit in visits if visit.outcome == "endless"):
            notes.append(
                f"Links such as {url}{shapes.most_common(1)[0][0][:100]} were followed no further: like an endless "
                "calendar, page after page said nothing new."
            )
        if stale := [visit for visit in visits if visit.outcome == "failed" and visit.digest]:
            notes.append(
                f"{count(len(stale), 'page')} of {url} could not be checked for changes ({stale[0].reason}), "
                "so an earlier copy is searched."
            )
        return notes

    async def _agentized(self, call: Call) -> list[str]:
        from adapters.sources.agentize.discovery import Discovery
        from adapters.sources.agentize.options import SiteOptions

        origin, services = self.site.origin, self._services
        options = SiteOptions(target=origin, header_env=dict(self._header_env))
        if not (await Discovery(options, services.http, services.manifests).detect(call)).detected:
            return []
        return [f"{origin} is Agentized, so `--site {origin}` is the better way: its own search, and no crawl."]

    def _fetcher(self, call: Call) -> Fetcher:
        return Fetcher(self._services.http, call, self.site, self._credentials)
