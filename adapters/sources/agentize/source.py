"""An Agentized site as a source of the loop."""

import hashlib
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from adapters.services import Services
from adapters.sources.agentize.discovery import Discovery
from adapters.sources.agentize.manifest import Interface, resolve
from adapters.sources.agentize.options import SiteOptions
from adapters.sources.agentize.site import AgentizedSite, is_address
from adapters.sources.agentize.wire import MARKDOWN, SiteHit
from orchestrator.model.document import Passage
from orchestrator.model.values import Query, Result, Traits
from orchestrator.ports.call import Call
from orchestrator.ports.source import Found, Page, Reading, SourcePlugin
from orchestrator.text.urls import canonical

LIMIT = 5
MAX_PASSAGES = 5


class AgentizeSource(SourcePlugin):
    Options = SiteOptions
    traits = Traits(reads_per_search=3, misses=2)

    def __init__(self, options: SiteOptions, services: Services) -> None:
        discovery = Discovery(options, services.http, services.manifests)
        self.site = AgentizedSite(discovery, services.http, services.pages)
        self.addresses = (discovery.origin, *discovery.allowed)
        self._filters, self._parsers = options.filters, services.parsers

    async def search(self, query: Query, call: Call) -> Found:
        if is_address(query.text):
            origin = self.site.discovery.origin
            return Found((), note=f"{origin} was not asked for an address; read a page with the source 'urls'")
        searched = await self.site.search(query.text, LIMIT, self._filters, call)
        if searched.hits:
            self._parsers.warm()  # while the judge ranks
        return Found(tuple(_results(searched.hits[:LIMIT], searched.interface)), manifest=searched.interface.manifest)

    async def read(self, reading: Reading, call: Call) -> Page:
        result = reading.result
        async with self.site.attempt(call):
            data = (await self.site.resource(result.id, call, url=result.url, again=reading.again)).encode()
            document = await self._parsers.parse(data, content_type=f"{MARKDOWN}; charset=utf-8")
        return Page(document, result.url, hashlib.sha256(data).hexdigest())


def _results(hits: Sequence[SiteHit], interface: Interface) -> Iterator[Result]:
    owners: dict[str, str] = {}
    for hit in hits:
        # A resource with no canonical page is known by a name that says whose it is, and that is not a link.
        name = f"agentize://{interface.manifest.origin.partition('//')[2]}/{quote(hit.resource_id, safe='')}"
        url = resolve(f"{interface.declared_origin}/", hit.url) or name
        # A site may publish each section of a page as a resource, so the fragment counts here.
        fragment = url.partition("#")[2]
        key = canonical(url) + (f"#{fragment}" if fragment else "")
        if owners.setdefault(key, hit.resource_id) != hit.resource_id:
            key = name
        passages = hit.passages[:MAX_PASSAGES]
        yield Result(
            id=hit.resource_id,
            url=url,
            key=key,
            title=hit.title,
            snippet="\n".join(dict.fromkeys(filter(None, (hit.description, *passages)))),
            passages=tuple(map(Passage, passages)),
            publisher=interface.manifest.name,
        )
