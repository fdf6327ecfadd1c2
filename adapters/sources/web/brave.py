"""The Brave Search API."""

from typing import Annotated

from adapters.http.client import Reply, Service, may_pass
from adapters.http.credentials import required_secret, secret_from_env
from adapters.services import Services
from adapters.sources.web.page_source import PageSource, other_server, search_url
from adapters.sources.web.queries import with_sites
from adapters.sources.web.replies import MAX_RESULTS, answer, error_code, listed, results
from orchestrator.errors import KeyRejected
from orchestrator.model.values import Query, Usage
from orchestrator.ports.call import Call
from orchestrator.ports.source import Found, SourceOptions

ADDRESS = "https://api.search.brave.com"
MAX_QUERY = 400
MAX_WORDS = 50
PRICE = Usage(usd=0.005)
"""The list price of a search. A plan may make it free, but a budget must not count on that."""


def _out_of_credit(reply: Reply) -> bool:
    return reply.status == 402 or error_code(reply) in ("QUOTA_LIMITED", "USAGE_LIMIT_EXCEEDED")


def _asked_wait(reply: Reply) -> float | None:
    """X-RateLimit-Reset holds the seconds left of this second's allowance, then of this month's."""
    reset = reply.headers.get("x-ratelimit-reset", "").partition(",")[0].strip()
    if reply.retry_after is None and reply.status == 429 and reset.isdecimal():
        return max(1.0, float(reset))
    return reply.retry_after


SERVICE = Service(
    "brave",
    per_minute=3000,
    timeout=20,
    deadline=90,
    should_retry=lambda reply: may_pass(reply) and not _out_of_credit(reply),
    asked_wait=_asked_wait,
)


class BraveSource(PageSource):
    class Options(SourceOptions):
        target: Annotated[str, other_server("brave")] = ""

    def __init__(self, options: Options, services: Services) -> None:
        braves_own = not secret_from_env("BRAVE_API_KEY") and secret_from_env("BRAVE_SEARCH_API_KEY")
        self._variable = "BRAVE_SEARCH_API_KEY" if braves_own else "BRAVE_API_KEY"
        self._headers = {"X-Subscription-Token": required_secret(self._variable, "the source 'brave'")}
        self._url = search_url(options.target or ADDRESS, "/res/v1/web/search")
        super().__init__(options, services, self._url)

    async def search(self, query: Query, call: Call) -> Found:
        self._reader.warm()
        params = {
            "q": with_sites(query.text, call.settings, MAX_QUERY, MAX_WORDS),
            "count": str(MAX_RESULTS),
            "result_filter": "web",
            "text_decorations": "false",
        }
        if period := call.settings.period:
            params["freshness"] = (
                f"{period.since or '1970-01-01'}to{period.until or max(call.today, period.since or '')}"
            )
        call.afford(PRICE)
        reply = await self._http.send(call, SERVICE, "GET", self._url, headers=self._headers, params=params)
        if _out_of_credit(reply):
            raise KeyRejected(f"Brave says that the plan of {self._variable} is used up. {reply.summary}")
        if reply.status in (401, 403) or error_code(reply) in ("SUBSCRIPTION_TOKEN_INVALID", "OPTION_NOT_IN_PLAN"):
            raise KeyRejected(f"Brave rejected the key in {self._variable}. {reply.summary}")
        data = answer(reply, "Brave")
        call.spend(PRICE)
        if data.get("web") is None and (data.get("type") == "search" or "query" in data):
            return Found(())
        hits = listed(data, "web", "results", who="Brave")
        return Found(results(hits, url="url", snippet="description", date="page_age"))
