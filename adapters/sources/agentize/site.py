"""The three things that an Agentized site does after discovery: search, give a resource, and give its index."""

import asyncio
import hashlib
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from adapters.http.client import GaveUp, Http, NoReply, Refused, Reply, Service, may_pass
from adapters.sources.agentize import wire
from adapters.sources.agentize.discovery import Discovery
from adapters.sources.agentize.manifest import Interface, origin_of
from adapters.sources.agentize.options import Filters
from adapters.sources.agentize.wire import JSON, MARKDOWN
from orchestrator.errors import BadReply, KeyRejected, ServiceError, Unreadable
from orchestrator.model.document import Document, Passage
from orchestrator.ports.call import Call
from orchestrator.ports.pages import CachedPage, PageStore
from orchestrator.ports.source import Page

_SEARCH = Service("agentize", timeout=15.0, deadline=60.0, max_bytes=1_000_000)
_INDEX = Service("agentize", timeout=15.0, deadline=60.0, max_bytes=5_000_000)
_RESOURCE = Service("agentize", max_bytes=5_000_000)


@dataclass(frozen=True, slots=True)
class SiteSearch:
    interface: Interface
    reply: dict[str, Any]
    """As the site sent it."""
    hits: list[wire.SiteHit]


def is_address(text: str) -> bool:
    """Agentize takes no URL to fetch, so one must not be sent in place of a query or an id."""
    return len(text.split()) == 1 and bool(origin_of(text.strip()))


class AgentizedSite:
    def __init__(self, discovery: Discovery, http: Http, cache: PageStore) -> None:
        self.discovery, self._http, self._cache = discovery, http, cache

    async def search(self, query: str, limit: int, filters: Filters, call: Call) -> SiteSearch:
        body, origin = wire.search_body(query, limit, filters), self.discovery.origin

        async def send(interface: Interface) -> Reply:
            headers = self.discovery.headers(interface.search, JSON)
            return await self._http.send(call, _SEARCH, "POST", interface.search, headers=headers, json=body)

        interface, reply = await self._ask("search", send, call)
        try:
            data = wire.json_of(reply)
            hits = wire.hits(data)
        except BadReply as error:
            raise BadReply(f"{origin} gave no usable search: {error}") from None
        for hit in hits[:limit]:
            if is_address(hit.resource_id):  # an empty entry in the cache, for `takes_id`
                await self._cache.put(origin, self._scope("id", hit.resource_id), _entry("", origin))
        return SiteSearch(interface, data, hits)

    async def takes_id(self, text: str) -> bool:
        """An id is opaque, so it may look like a URL. Only the site's own search can tell it from a page's address."""
        return not is_address(text) or await self._cache.get(self.discovery.origin, self._scope("id", text)) is not None

    async def index(self, call: Call) -> Any:
        async def send(interface: Interface) -> Reply:
            headers = self.discovery.headers(interface.index, JSON)
            return await self._http.send(call, _INDEX, "GET", interface.index, headers=headers)

        _, reply = await self._ask("index", send, call)
        try:
            return wire.json_of(reply)
        except BadReply as error:
            raise BadReply(f"{self.discovery.origin} gave no usable index: {error}") from None

    @asynccontextmanager
    async def attempt(self, call: Call) -> AsyncIterator[None]:
        """One try at a resource. It waits its turn, and then all that it does shares `read_timeout`.

        Any failure inside it is raised as `Unreadable`.
        """
        settings = call.settings
        queue = Service(_RESOURCE.name, at_once=settings.limits.per_host)
        try:
            async with self._http.turn(call, queue, self.discovery.origin), asyncio.timeout(settings.read_timeout):
                yield
        except TimeoutError:
            raise Unreadable(f"timed out after {settings.read_timeout:g} s (read_timeout)", may_pass=True) from None
        except (NoReply, Refused, ServiceError) as error:
            raise Unreadable(str(error), may_pass=isinstance(error, NoReply | GaveUp) and error.may_pass) from None

    async def resource(
        self, resource_id: str, call: Call, *, accept: str = MARKDOWN, url: str = "", again: bool = False
    ) -> str:
        """The resource's text. Call it inside `attempt`.

        `url` is its canonical address, if known. With `again`, a stored text is not checked.
        """
        scope = self._scope(accept, resource_id)

        async def send(interface: Interface) -> Reply:
            """A successful reply holds the text in UTF-8, whether it came now or was stored."""
            address = interface.resource(resource_id)
            cached = await self._cache.get(address, scope)
            if not (cached and again):
                condition = {"If-None-Match": cached.etag} if cached and cached.etag else {}
                headers = self.discovery.headers(address, accept) | condition
                reply = await self._http.fetch(call, _RESOURCE, "GET", address, headers=headers)
                if reply.ok:
                    text = json.dumps(wire.json_of(reply)) if accept == JSON else wire.markdown_of(reply)
                    cached = _entry(text, url or address, reply.headers.get("etag", ""))
                    cached = CachedPage(cached.page, no_store=True) if reply.no_store else cached
                    await self._cache.put(address, scope, cached)
                elif not (cached and condition and reply.status == 304):
                    return reply
            return Reply(200, {}, cached.page.document.passages[0].text.encode(), address)

        interface = await self.discovery.interface(call)
        reply = await send(interface)
        if reply.status == 404:  # unless the resources have moved, the id is simply unknown
            fresh = await self.discovery.interface(call, stale=interface)
            reply = reply if fresh.resources == interface.resources else await send(fresh)
        if not reply.ok:
            raise self._unreadable(reply, call)
        return reply.text

    def _scope(self, form: str, resource_id: str) -> str:
        """Keeps an entry of the cache apart from web pages, and from ids whose addresses the cache takes for one."""
        name = hashlib.sha256(resource_id.encode(errors="replace")).hexdigest()[:32]
        return f"{form} {name} {self.discovery.credentials}"

    async def _ask(
        self, what: str, send: Callable[[Interface], Awaitable[Reply]], call: Call
    ) -> tuple[Interface, Reply]:
        """A 404 may mean that the endpoint has moved, and earns one fresh discovery."""
        interface = await self.discovery.interface(call)
        reply = await send(interface)
        if reply.status == 404:
            interface = await self.discovery.interface(call, stale=interface)
            reply = await send(interface)
        if not reply.ok:
            raise self._refusal(what, reply, f"HTTP {reply.status}" if wire.is_html(reply) else reply.summary)
        return interface, reply

    def _unreadable(self, reply: Reply, call: Call) -> Unreadable:
        """The site's own words are left out, as for any page: the reason reaches the answer, unscreened."""
        reason = str(self._refusal("resource", reply, f"HTTP {reply.status}"))
        wait = (reply.retry_after or 0.0) if may_pass(reply) else 0.0
        if wait > call.settings.read_timeout:
            return Unreadable(f"{reason}, and asks for a wait of {wait:,.0f} s")
        if wait:
            self._http.hold_back(_RESOURCE, self.discovery.origin, wait)
        return Unreadable(reason, may_pass=may_pass(reply), gone=reply.status in (404, 410))

    def _refusal(self, what: str, reply: Reply, said: str) -> ServiceError:
        origin = self.discovery.origin
        if reply.status in (401, 403):
            advice = self.discovery.advice(reply.url)
            return KeyRejected(f"{origin} requires credentials for the {what} (HTTP {reply.status}). {advice}")
        if 300 <= reply.status < 400:
            return ServiceError(f"{origin} redirects the {what} (HTTP {reply.status}), and no redirect is followed")
        verb = "did not find" if reply.status in (404, 410) else "did not give" if may_pass(reply) else "refused"
        return ServiceError(f"{origin} {verb} the {what} ({said})")


def _entry(text: str, url: str, etag: str = "") -> CachedPage:
    """The text is kept whole, as one passage, so that the loop and `get` share it."""
    page = Page(Document("", (Passage(text),)), url, hashlib.sha256(text.encode()).hexdigest())
    return CachedPage(page, etag if etag.isascii() else "")
