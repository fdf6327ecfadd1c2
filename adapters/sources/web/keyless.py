"""The open web with no key, by way of ddgs, which scrapes several engines with an HTTP client of its own."""

import asyncio
import json
import os
import sys
from urllib.request import getproxies

from adapters.http.client import Service
from adapters.http.credentials import scrub
from adapters.http.threads import DetachedExecutor, detached
from adapters.services import Services
from adapters.sources.web.page_source import PageSource
from adapters.sources.web.queries import with_sites
from adapters.sources.web.replies import results
from adapters.sources.web.windows import window
from orchestrator.errors import ServiceError
from orchestrator.model.values import Query, Result
from orchestrator.ports.call import Call
from orchestrator.ports.source import Found, SourceOptions
from orchestrator.text.urls import host_of

SERVICE = Service("web", timeout=30, at_once=4)
MAX_QUERY = 400
MAX_WORDS = 50
ADDRESS = "ddgs://text"
"""What `requests` shows. ddgs does not say which of its engines it asked."""
ENGINES = (
    "duckduckgo.com",
    "search.brave.com",
    "mojeek.com",
    "startpage.com",
    "search.yahoo.com",
    "wikipedia.org",
    "grokipedia.com",
)
CONTROL = "weather forecast"
"""Any engine that has not blocked us finds something for this."""
_WITH_TIME_LIMIT = "duckduckgo,brave,startpage,yahoo"
"""The others ignore it."""
_ADVICE = "Wait a while, or use another source: searxng, brave or tavily."


class WebSource(PageSource):
    def __init__(self, options: SourceOptions, services: Services) -> None:
        super().__init__(options, services, *(f"https://{engine}" for engine in ENGINES))

    async def search(self, query: Query, call: Call) -> Found:
        if call.settings.private:
            raise ServiceError("'private: true' does not allow the source 'web'.")
        self._reader.warm()
        found = await self._search(with_sites(query.text, call.settings, MAX_QUERY, MAX_WORDS), call)
        if _from_engines(found):
            return Found(found)
        if _from_engines(await self._search(CONTROL, call)):
            return Found(found, "" if found else "A web search found nothing; some of its engines may have blocked it.")
        blocked = "The web search may be blocked: its engines give nothing for any query"
        if not found:
            raise ServiceError(f"{blocked}. {_ADVICE}")
        return Found(found, f"{blocked}, and only an encyclopedia answered. {_ADVICE}")

    async def _search(self, text: str, call: Call) -> tuple[Result, ...]:
        recent = {"timelimit": span[0], "backend": _WITH_TIME_LIMIT} if (span := window(call)) else {}
        async with self._http.turn(call, SERVICE, ADDRESS):
            await call.sending(SERVICE.name, "GET", ADDRESS, json.dumps({"query": text} | recent, ensure_ascii=False))
            try:
                async with asyncio.timeout(SERVICE.timeout):
                    hits = await detached(lambda: _ask(text, **recent))
            except TimeoutError:
                raise ServiceError(f"The web search timed out after {SERVICE.timeout:g} s. {_ADVICE}") from None
        return results(hits, url="href", snippet="body")


def _from_engines(found: tuple[Result, ...]) -> bool:
    """ddgs says nothing of a block, and its two encyclopedias answer even then."""
    return any(not host_of(result.url).endswith(("wikipedia.org", "grokipedia.com")) for result in found)


def _ask(text: str, **options: str) -> list[object]:
    from ddgs import DDGS

    proxy = os.environ.get("DDGS_PROXY") or getproxies().get("https")
    try:
        client = DDGS(proxy=proxy, timeout=5)
        if module := sys.modules.get("ddgs.ddgs"):
            # Python waits for a ThreadPoolExecutor's threads when it exits, so an engine that hangs would hold it up.
            vars(module)["ThreadPoolExecutor"] = DetachedExecutor
        return list(client.text(text, max_results=10, **options))
    except Exception as error:  # it passes on whatever its engines raise
        if "no results" in str(error).lower():
            return []
        said = scrub(str(error), (proxy.rpartition("@")[0].rpartition("/")[2],) if proxy and "@" in proxy else ())
        raise ServiceError(f"The web search failed ({type(error).__name__}: {said[:200]}). {_ADVICE}") from None
