"""A SearXNG or searx instance."""

import re

from pydantic import Field

from adapters.http.client import Service
from adapters.services import Services
from adapters.sources.web.page_source import PageSource, search_url
from adapters.sources.web.queries import fit, with_sites
from adapters.sources.web.replies import answer, listed, plain, results
from adapters.sources.web.windows import window
from orchestrator.errors import KeyRejected, ServiceError
from orchestrator.model.settings import HeaderEnv, Url
from orchestrator.model.values import Query, Traits
from orchestrator.ports.call import Call
from orchestrator.ports.source import Found, SourceOptions

SERVICE = Service("searxng", timeout=20, deadline=90, max_bytes=5_000_000)
MAX_QUERY = 400
"""SearXNG has no limit of its own, but the engines behind it do."""
# Its limiter turns away a client that does not accept HTML.
_HEADERS = {"Accept": "application/json, text/html;q=0.9", "Accept-Language": "*"}


class SearxngSource(PageSource):
    traits = Traits(returns="addresses", relays=True)

    class Options(SourceOptions):
        target: Url = Field(description="a URL")
        header_env: HeaderEnv = {}

    def __init__(self, options: Options, services: Services) -> None:
        self._url = search_url(options.target)
        self._who = f"SearXNG at {options.target}"
        super().__init__(options, services, self._url)

    async def search(self, query: Query, call: Call) -> Found:
        if not (text := _without_commands(fit(query.text, MAX_QUERY))):
            return Found(())
        self._reader.warm()
        # Engines that do not know `site:` find nothing with it, so it is sent only where it is needed.
        sent = with_sites(text, call.settings, MAX_QUERY) if call.settings.include_domains else text
        # With a time range it skips the engines that have none, which may be all of them.
        narrow = {"q": sent} | ({"time_range": span} if (span := window(call)) else {})
        found = await self._search(narrow, call)
        return found if found.results or narrow == {"q": text} else await self._search({"q": text}, call)

    async def _search(self, params: dict[str, str], call: Call) -> Found:
        headers = {**_HEADERS, **self._access.credentials}
        reply = await self._http.send(
            call, SERVICE, "GET", self._url, headers=headers, params=params | {"format": "json"}
        )
        variables = " and ".join(self.options.header_env.values())
        if reply.status == 401:
            advice = f"Check {variables}" if variables else "Name a variable that holds them in header_env"
            raise KeyRejected(f"{self._who} wants credentials ({reply.summary}). {advice}.")
        if reply.status == 403:
            raise ServiceError(
                f"{self._who} answered HTTP 403, which means that its JSON output is off. "
                "Its owner must add 'json' under search.formats in settings.yml."
                + (f" Or its login refuses {variables}." if variables else "")
            )
        data = answer(reply, self._who)
        found = results(listed(data, "results", who=self._who), url="url", snippet="content", date="publishedDate")
        silent = _silent_engines(data.get("unresponsive_engines"))
        if silent and not found:
            raise ServiceError(f"{self._who} found nothing, but these of its engines did not answer: {silent}")
        return Found(found, f"These engines of {self._who} did not answer: {silent}" if silent else "")


def _without_commands(text: str) -> str:
    """A word that starts with one of these picks an engine, a language or a timeout, or sends us to another site."""
    return " ".join(re.sub(r"(?<!\S)[!:<?]+", "", text).split())


def _silent_engines(engines: object) -> str:
    if not isinstance(engines, list):
        return ""
    pairs = ([plain(part, 40) for part in (pair if isinstance(pair, list) else [pair])] for pair in engines[:10])
    return ", ".join(f"{pair[0]} ({pair[1]})" if len(pair) > 1 else pair[0] for pair in pairs if pair)
