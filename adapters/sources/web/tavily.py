"""The Tavily search API."""

from typing import Annotated

from adapters.http.client import Service
from adapters.http.credentials import required_secret
from adapters.services import Services
from adapters.sources.web.page_source import PageSource, other_server, search_url
from adapters.sources.web.queries import fit
from adapters.sources.web.replies import answer, listed, results
from orchestrator.errors import KeyRejected
from orchestrator.model.values import Query, Usage
from orchestrator.ports.call import Call
from orchestrator.ports.source import Found, SourceOptions

ADDRESS = "https://api.tavily.com"
KEY = "TAVILY_API_KEY"
SERVICE = Service("tavily", per_minute=100, timeout=30, deadline=120)
MAX_QUERY = 400
MAX_DOMAINS = 150
PRICE = Usage(usd=0.008)
"""The list price of one credit."""


class TavilySource(PageSource):
    class Options(SourceOptions):
        target: Annotated[str, other_server("tavily")] = ""

    def __init__(self, options: Options, services: Services) -> None:
        self._headers = {"Authorization": "Bearer " + required_secret(KEY, "the source 'tavily'")}
        self._url = search_url(options.target or ADDRESS)
        super().__init__(options, services, self._url)

    async def search(self, query: Query, call: Call) -> Found:
        self._reader.warm()
        lists = {"include_domains": call.settings.include_domains, "exclude_domains": call.settings.exclude_domains}
        body = {
            "query": fit(query.text, MAX_QUERY),
            "max_results": 10,
            "search_depth": "basic",  # one credit a search
            **{name: domains for name, domains in lists.items() if 0 < len(domains) <= MAX_DOMAINS},
        }
        if period := call.settings.period:
            body |= {name: day for name, day in zip(("start_date", "end_date"), period, strict=True) if day}
            body["include_published_date"] = True
        call.afford(PRICE)
        reply = await self._http.send(call, SERVICE, "POST", self._url, headers=self._headers, json=body)
        if reply.status in (432, 433):
            raise KeyRejected(f"Tavily says that the plan of {KEY} is used up. {reply.summary}")
        if reply.status in (401, 403):
            raise KeyRejected(f"Tavily rejected the key in {KEY}. {reply.summary}")
        data = answer(reply, "Tavily")
        call.spend(PRICE)
        return Found(
            results(listed(data, "results", who="Tavily"), url="url", snippet="content", date="published_date")
        )
