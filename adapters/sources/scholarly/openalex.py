"""OpenAlex, which indexes every field."""

from contextlib import suppress

from adapters.http.client import MAX_WAIT, Reply, Service, may_pass
from adapters.http.credentials import secret_from_env
from adapters.services import Services
from adapters.sources.scholarly.paper_source import HITS, PaperSource
from adapters.sources.scholarly.records import at, each_at, paper, papers
from adapters.sources.web.replies import answer, listed
from orchestrator.errors import KeyRejected
from orchestrator.model.values import Result
from orchestrator.ports.call import Call

KEY = "OPENALEX_API_KEY"
_FIELDS = (
    "id,doi,title,publication_date,publication_year,authorships,abstract_inverted_index,is_retracted,"
    "primary_location,best_oa_location,open_access,locations"
)


def _day_is_spent(reply: Reply) -> bool:
    """A 429 also means "too fast", which passes in a moment."""
    with suppress(ValueError):
        if reply.status == 429 and float(reply.headers.get("x-ratelimit-remaining-usd", "")) < 0.001:
            return True
    return reply.status == 429 and (reply.retry_after or 0) > MAX_WAIT


SERVICE = Service(
    "openalex",
    per_minute=3000,
    timeout=20,
    deadline=90,
    max_bytes=10_000_000,
    should_retry=lambda reply: (may_pass(reply) or reply.status == 403) and not _day_is_spent(reply),  # 403: too fast
)


class OpenalexSource(PaperSource):
    address, path = "https://api.openalex.org", "/works"

    def __init__(self, options: PaperSource.Options, services: Services) -> None:
        super().__init__(options, services)
        self._key = {"api_key": key} if (key := secret_from_env(KEY)) else {}

    async def find(self, words: list[str], call: Call) -> tuple[Result, ...]:
        ends = zip(("from_publication_date", "to_publication_date"), call.settings.period, strict=True)
        dates = ",".join(f"{name}:{day}" for name, day in ends if day)
        return await self._ask({"search": " ".join(words)} | ({"filter": dates} if dates else {}), call)

    async def look_up(self, paper: Result, call: Call) -> tuple[Result, ...]:
        found = await self._ask({"filter": f"openalex:{paper.id.rpartition('/')[2]}"}, call)
        return tuple(each for each in found if each.id == paper.id) or found

    async def _ask(self, params: dict[str, str], call: Call) -> tuple[Result, ...]:
        params = params | {"per_page": str(HITS), "select": _FIELDS}
        reply = await self._http.send(call, SERVICE, "GET", self._url, params=params, secret_params=self._key)
        if _day_is_spent(reply):
            more = "" if self._key else f" A free key in {KEY} gives ten times as much."
            raise KeyRejected(f"OpenAlex says that today's allowance is spent. It is renewed at midnight UTC.{more}")
        if reply.status == 401:
            raise KeyRejected(f"OpenAlex wants {'another' if self._key else 'a'} key in {KEY}. {reply.summary}")
        return papers(listed(answer(reply, "OpenAlex"), "results", who="OpenAlex"), _result, "OpenAlex")


def _result(work: object) -> Result | None:
    places = [at(work, "best_oa_location"), *each_at(work, "locations")[:50]]
    pdfs = (at(place, "pdf_url") for place in places if at(place, "is_oa") is not False)
    return paper(
        name=at(work, "id"),
        page=at(work, "primary_location", "landing_page_url") or at(work, "id"),
        title=at(work, "title") or at(work, "display_name"),
        abstract=_abstract(at(work, "abstract_inverted_index")),
        authors=(
            at(one, "author", "display_name") or at(one, "raw_author_name") for one in each_at(work, "authorships")
        ),
        date=at(work, "publication_date") or at(work, "publication_year"),
        doi=at(work, "doi"),
        venue=at(work, "primary_location", "source", "display_name"),
        text_url=next(filter(None, pdfs), None) or at(work, "open_access", "oa_url"),
        retracted=at(work, "is_retracted") is True,
        elsewhere=(at(place, "landing_page_url") for place in places),
    )


def _abstract(index: object) -> str:
    """It comes as each word with its positions."""
    words = index if isinstance(index, dict) else {}
    placed = {position: word for word in words for position in each_at(words, word) if isinstance(position, int)}
    return " ".join(placed[position] for position in sorted(placed))
