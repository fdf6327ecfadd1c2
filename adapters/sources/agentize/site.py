"""The three things that an Agentized site does after discovery: search, give a resource, and give its index."""

import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from adapters.http.client import Http, Reply, Service
from adapters.sources.agentize import wire
from adapters.sources.agentize.discovery import JSON, Discovery, is_html
from adapters.sources.agentize.manifest import Interface, origin_of
from orchestrator.document import Document, Passage
from orchestrator.errors import BadReply, KeyRejected, ServiceError
from orchestrator.ports.call import Call
from orchestrator.ports.pages import CachedPage, Pages
from orchestrator.ports.source import Page
from orchestrator.settings import Filters

MARKDOWN = "text/markdown"
MAX_RESOURCE_BYTES = 5_000_000

_SEARCH = Service("agentize", timeout=15.0, deadline=60.0, max_bytes=1_000_000)
_INDEX = Service("agentize", timeout=15.0, deadline=60.0, max_bytes=MAX_RESOURCE_BYTES)


class NotFound(ServiceError):
    """The site was reached, and says that it has no such thing."""


@dataclass(frozen=True, slots=True)
class Searched:
    interface: Interface
    reply: dict[str, Any]
    """As the site sent it."""
    hits: list[wire.Hit]


def is_address(text: str) -> bool:
    """Agentize takes no URL to fetch, so one must not be sent in place of a query or an id."""
    return len(text.split()) == 1 and bool(origin_of(text.strip()))


class Site:
    def __init__(self, discovery: Discovery, http: Http, cache: Pages) -> None:
        self.discovery, self._http, self._cache = discovery, http, cache

    async def search(self, query: str, limit: int, filters: Filters, call: Call) -> Searched:
        body = wire.search_body(query, limit, filters)

        async def send(interface: Interface) -> Reply:
            headers = self.discovery.headers(interface.search, JSON)
            return await self._http.send(call, _SEARCH, "POST", interface.search, headers=headers, json=body)

        interface, reply = await self._ask("search", send, call)
        try:
            data = reply.json()
            return Searched(interface, data, wire.hits(data))
        except BadReply as error:
            raise BadReply(f"{self.discovery.origin} gave no usable search: {error}") from None

    async def index(self, call: Call) -> Any:
        async def send(interface: Interface) -> Reply:
            headers = self.discovery.headers(interface.index, JSON)
            return await self._http.send(call, _INDEX, "GET", interface.index, headers=headers)

        _, reply = await self._ask("index", send, call)
        return reply.json()

    async def resource(
        self,
        resource_id: str,
        call: Call,
        *,
        accept: str = MARKDOWN,
        tries: int = 1,
        url: str = "",
        again: bool = False,
    ) -> str:
        """The resource's text. `url` is its canonical address, if known; with `again`, a stored text is not checked."""
        service = Service(
            "agentize",
            timeout=call.settings.read_timeout,
            max_bytes=MAX_RESOURCE_BYTES,
            tries=tries,
            at_once=call.settings.limits.per_host,
        )
        # The text is kept whole, as one passage, so that the loop and `get` share it. No web page has this scope.
        scope = f"{accept} {self.discovery.credentials}"

        async def send(interface: Interface) -> Reply:
            address = interface.resource(resource_id)
            cached = await self._cache.get(address, scope)
            stored = cached.page.document.passages[0].text.encode() if cached else b""
            if cached and again:
                return Reply(200, {}, stored, address)
            condition = {"If-None-Match": cached.etag} if cached and cached.etag else {}
            headers = self.discovery.headers(address, accept) | condition
            reply = await self._http.send(call, service, "GET", address, headers=headers)
            if reply.status == 304 and condition:
                return Reply(200, {}, stored, address)
            if reply.ok:
                _check_form(reply, accept)
                await self._cache.put(address, scope, _to_keep(reply, url or address))
            return reply

        _, reply = await self._ask(f"resource {wire.quoted(resource_id)}", send, call, repeat=False)
        return reply.text

    async def _ask(
        self, what: str, send: Callable[[Interface], Awaitable[Reply]], call: Call, *, repeat: bool = True
    ) -> tuple[Interface, Reply]:
        """A 404 may mean that the endpoint has moved, and earns one fresh discovery.

        Without `repeat`, the request is made again only if the resources did move: else the id is simply unknown.
        """
        interface = await self.discovery.interface(call)
        reply = await send(interface)
        if reply.status == 404:
            stale, interface = interface, await self.discovery.interface(call, stale=interface)
            if repeat or interface.resources != stale.resources:
                reply = await send(interface)
        if reply.ok:
            return interface, reply
        origin = self.discovery.origin
        if reply.status in (401, 403):
            advice = self.discovery.advice(reply.url)
            raise KeyRejected(f"{origin} requires credentials for the {what} (HTTP {reply.status}). {advice}")
        if 300 <= reply.status < 400:
            raise ServiceError(f"{origin} redirects the {what} (HTTP {reply.status}), and no redirect is followed")
        said = f"HTTP {reply.status}" if is_html(reply) else reply.summary
        if reply.status in (404, 410):
            raise NotFound(f"{origin} did not find the {what} ({said})")
        raise ServiceError(f"{origin} refused the {what} ({said})")


def _check_form(reply: Reply, accept: str) -> None:
    """A login page or an error that comes with status 200 is not the resource."""
    if accept == JSON:
        reply.json()
    elif is_html(reply) and reply.text.lstrip().startswith("<"):
        raise BadReply("the site sent an HTML page in place of Markdown")
    elif JSON in reply.headers.get("content-type", "").lower():
        raise BadReply("the site sent JSON in place of Markdown")


def _to_keep(reply: Reply, url: str) -> CachedPage:
    page = Page(Document("", (Passage(reply.text),)), url, hashlib.sha256(reply.body).hexdigest())
    etag = reply.headers.get("etag", "")
    return CachedPage(page, etag if etag.isascii() else "")
