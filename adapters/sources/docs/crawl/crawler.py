"""Bringing an index up to date with a site.

A crawl asks once for every address that it knows or finds. What it learns of an address is committed with the page's
passages, so a crawl that is killed goes on where it was. Only a site that answers can say that a page has gone.
"""

import asyncio
import hashlib
import re
import time
from collections.abc import Iterable
from dataclasses import replace

from adapters.formats import ocr, walls
from adapters.http.reply import Reply
from adapters.reading.reader import conditions, validator
from adapters.reading.redirects import redirect
from adapters.services import Services
from adapters.sources.docs.crawl import listings
from adapters.sources.docs.crawl.fetching import Fetcher, Forbidden
from adapters.sources.docs.crawl.frontier import Frontier, Visit
from adapters.sources.docs.crawl.links import outline
from adapters.sources.docs.crawl.site import TOP, Site, may_be_page, name_of, other_kind
from adapters.sources.docs.patterns import LEFT_OUT, Patterns
from adapters.sources.docs.storing import Batch
from orchestrator.errors import Unreadable
from orchestrator.masking.addresses import secret_parameters
from orchestrator.ports.index import File, Index, IndexEntry, Skipped, Update
from orchestrator.text.passages import shorten

_OUTAGE = 8
"""After so many failures in a row of a kind that may pass, the site is taken to be down."""


class Crawler:
    """One pass over a site."""

    def __init__(
        self, site: Site, patterns: Patterns, index: Index, frontier: Frontier, fetcher: Fetcher, services: Services
    ) -> None:
        self._site, self._patterns, self._index, self._frontier = site, patterns, index, frontier
        self._fetcher, self._services = fetcher, services
        self._batch = Batch(index)
        self._failures: list[Unreadable] = []
        self._done = self.parsed = self.removed = 0

    async def run(self, began: float, at_once: int) -> None:
        """Raises `Unreadable` when the site is down, or gives no page. All that the index held then stays."""
        site, frontier, task = self._site, self._frontier, f"Crawling {self._site.url}"
        self._services.progress(task, 0, None, "pages")
        try:
            await self._fetcher.rules()
            await self._check_open(began)
            start = Visit(site.address_of(site.start) or TOP)
            listed = [] if site.is_one_file else await listings.in_llms_txt(site, self._fetcher)
            mapped = [] if site.is_one_file else await listings.in_sitemaps(site, self._fetcher)
            if frontier.is_new(start.address):
                frontier.add(start)
            await self._note([*mapped, *(address for address in listed if not address.endswith(".md"))])
            await self._visit_all(task, at_once)
            await self._note(address for address in listed if not self._has_twin(address))
            await self._visit_all(task, at_once)
        finally:
            self._services.progress(task, self._done, self._done, "pages")
        visits = frontier.visits.values()
        if not any(visit.outcome == "read" and visit.checked >= began for visit in visits):
            raise Unreadable(frontier.visits[start.path].reason)
        gone = [visit for visit in visits if visit.outcome == "gone"]
        await asyncio.to_thread(self._index.remove, [visit.path for visit in gone])
        for visit in gone:
            self.removed += bool(visit.digest)
            visit.digest = ""
            await self._batch.add(memos=visit.memo)
        await self._batch.commit()

    async def _check_open(self, began: float) -> None:
        """A site that is closed for maintenance may say so with a 200, at every address. One request mostly tells."""
        due = (visit for visit in self._frontier.visits.values() if visit.outcome == "read" and visit.checked < began)
        known = [*{visit.digest: visit for visit in due if may_be_page(visit.address)}.values()]
        if len(known) < 2:
            return
        said = set()
        for visit in [known[at] for at in sorted({0, len(known) // 2, len(known) - 1})]:
            try:
                asked = conditions(visit.etag, visit.last_modified)
                reply = await self._fetcher.get(self._site.url_of(visit.address), asked)
            except Unreadable:
                return
            if reply.status != 200 or hashlib.sha256(reply.body).hexdigest() == visit.digest:
                return
            page = await asyncio.to_thread(outline, reply)
            said.add(re.sub(r"\S*\d\S*", "", page.text if page else reply.text))  # less a time or a request's id
            if len(said) > 1:
                return
        raise Unreadable("it gives one and the same page at every address, as if closed for maintenance", may_pass=True)

    async def _visit_all(self, task: str, at_once: int) -> None:
        running: set[asyncio.Task[None]] = set()
        try:
            while True:
                while len(running) < at_once and len(self._failures) < _OUTAGE and (visit := self._frontier.next()):
                    running.add(asyncio.create_task(self._visit(visit)))
                if not running:
                    break
                self._services.progress(task, self._done, self._done + len(running) + self._frontier.waiting, "pages")
                ended, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                await asyncio.gather(*ended)
        finally:
            for each in running:
                each.cancel()
            await asyncio.gather(*running, return_exceptions=True)
        await self._batch.commit()
        if len(self._failures) >= _OUTAGE:
            raise self._failures[-1]

    async def _visit(self, visit: Visit) -> None:
        update, checked = None, time.time()
        try:
            if self._frontier.is_endless(visit):
                visit.outcome = "endless"
            else:
                update = await self._open(visit)
                self._failures.clear()
        except Unreadable as error:
            visit.outcome, visit.reason = "gone" if error.gone else "failed", str(error)
            if error.may_pass:
                self._failures.append(error)
                checked = 0.0
            if isinstance(error, Forbidden):
                visit.digest = ""
            if not visit.digest and self._patterns.holds(visit.path) and not error.gone:
                update = Update(File(visit.path, ""), skipped=(Skipped(visit.path, str(error)),))
        visit.checked = checked
        self._done += visit.outcome == "read"
        self._frontier.settle(visit)
        await self._batch.add(update, visit.memo)

    async def _open(self, visit: Visit) -> Update | None:
        """Its update, if there is one. Raises `Unreadable` for whatever is no reason to drop what was read before."""
        site = self._site
        asked = conditions(visit.etag, visit.last_modified) if visit.digest else None

        def is_this_page(url: str) -> bool:
            """A signed link is a secret and will expire, so its page is kept under the address that leads to it."""
            address = site.address_of(url)
            return address == visit.address or bool(address and secret_parameters(url))

        reply = await self._fetcher.get(site.url_of(visit.address), asked, follow=is_this_page)
        if onward := redirect(reply):
            await self._moved(visit, onward, for_good=reply.status in (301, 308))
        if kind := other_kind(visit.address, reply.headers.get("content-type", "application/")):
            visit.outcome, visit.reason = "passed", kind
            return None
        update, digest = None, hashlib.sha256(reply.body).hexdigest()
        if reply.status != 304:
            if digest != visit.digest:
                await self._follow(visit, reply)
                update = await self._parse(visit, reply, digest) if self._patterns.holds(visit.path) else None
            visit.digest = digest
            visit.etag, visit.last_modified = validator(reply, "etag"), validator(reply, "last-modified")
        visit.outcome, visit.reason = "read", ""
        return update

    async def _moved(self, visit: Visit, onward: str, *, for_good: bool) -> None:
        if address := self._site.address_of(onward):
            await self._note([address], visit.depth + 1, visit.barren + bool(visit.depth))
            raise Unreadable("it redirects to another page", gone=for_good or not visit.digest)
        target = shorten(onward.partition("?")[0], 200)  # the rest may hold a token
        advice = "; to crawl that, name it instead" if visit.address == self._site.address_of(self._site.start) else ""
        raise Unreadable(f"it redirects out of the prefix, to {target}{advice}", gone=for_good)

    async def _follow(self, visit: Visit, reply: Reply) -> None:
        def links() -> tuple[list[str], str]:
            if not (page := outline(reply)):
                return [], ""
            own = self._site.address_of(reply.url)  # it may be signed
            found = (self._site.address_of(link, page.base) for link in page.links)
            return [address for address in found if address and address != own], page.text

        addresses, text = await asyncio.to_thread(links)
        if text or addresses:
            await self._note(addresses, visit.depth + 1, self._frontier.weigh(visit, text))

    async def _parse(self, visit: Visit, reply: Reply, digest: str) -> Update:
        file, name = File(visit.path, "", digest), name_of(visit.address)
        self.parsed += 1
        try:
            served = reply.headers.get("content-type", "")
            document = await self._services.parsers.parse(reply.body, content_type=served, name=name, web=True)
        except Unreadable as error:
            if error.may_pass or str(error) in (walls.CHALLENGE, walls.LOGIN) or ocr.MISSING in str(error):
                raise
            return Update(file, skipped=(Skipped(visit.path, str(error)),))
        own = self._site.url if visit.address == TOP else visit.path
        return Update(file, (IndexEntry(own, visit.address, digest, replace(document, title=document.title or own)),))

    async def _note(self, addresses: Iterable[str], depth: int = 0, barren: int = 0) -> None:
        """Before the page that names them is stored, so that none is lost to a kill."""
        memos: dict[str, str] = {}
        for address in filter(self._frontier.is_new, addresses):
            visit = Visit(address, depth, barren)
            if kind := other_kind(address) or ("" if self._is_wanted(visit) else LEFT_OUT):
                visit.outcome, visit.reason = "passed", kind
            self._frontier.add(visit)
            memos |= visit.memo
        await self._batch.add(memos=memos)

    def _is_wanted(self, visit: Visit) -> bool:
        """A page that is not included may still be the way to those that are."""
        path, patterns = visit.path, self._patterns
        folder = path[: path.rfind("/") + 1]
        on_the_way = may_be_page(visit.address) and not patterns.excludes(path) and patterns.reach(folder)
        return on_the_way or patterns.holds(path)

    def _has_twin(self, address: str) -> bool:
        """llms.txt links to pages' Markdown twins. The page itself is better to cite."""
        stem = address.removesuffix(".md")
        twins = (stem, f"{stem}.html", f"{stem}/", re.sub(r"index(?:\.html)?$", "", stem) or TOP)
        return any((twin := self._frontier.visits.get(Visit(each).path)) and twin.digest for each in twins)
