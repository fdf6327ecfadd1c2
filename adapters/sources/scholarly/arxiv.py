"""arXiv, the preprint server."""

import re
from typing import Any

from adapters.http.client import Reply, Service, may_pass
from adapters.services import Services
from adapters.sources.scholarly.paper_source import HITS, PaperSource
from adapters.sources.scholarly.records import paper, papers, xml_of
from adapters.sources.web.replies import check_reply, plain
from orchestrator.errors import BadReply, Unreadable
from orchestrator.model.values import Result
from orchestrator.ports.call import Call

REMEMBERED = 256
_NAMES = {"": "http://www.w3.org/2005/Atom", "arxiv": "http://arxiv.org/schemas/atom"}
_WITHDRAWN = r"(?i)^\W*withdrawn\b|\b(?:paper|article|manuscript|submission|preprint) (?:has been|is|was) withdrawn\b"


def _error(reply: Reply) -> str:
    """An error is a feed of one entry, under any status."""
    try:
        entries = xml_of(reply.body).findall("entry", _NAMES) if b"/api/errors" in reply.body else ()
    except Unreadable:
        return ""
    said = (
        plain(_text(entry, "summary"), 300) or "no reason" for entry in entries if "/api/errors" in _text(entry, "id")
    )
    return next(said, "")


SERVICE = Service(
    "arxiv",
    per_minute=20,
    at_once=1,
    timeout=30,
    deadline=120,
    should_retry=lambda reply: may_pass(reply) and not _error(reply),
)


class ArxivSource(PaperSource):
    address, path = "https://export.arxiv.org", "/api/query"

    def __init__(self, options: PaperSource.Options, services: Services) -> None:
        super().__init__(options, services)
        self._found: dict[tuple[str, str], tuple[Result, ...]] = {}
        """Its results change once a day, and it asks not to be asked twice."""

    async def find(self, words: list[str], call: Call) -> tuple[Result, ...]:
        terms = [f"all:{word}" for word in words]
        if period := call.settings.period:
            since, until = period.since or "1986-01-01", period.until or max(call.today, period.since or "")
            terms.append(f"submittedDate:[{since.replace('-', '')}0000 TO {until.replace('-', '')}2359]")
        query = " AND ".join(terms)
        if (found := self._found.get((call.today, query))) is None:
            params = {"search_query": query, "start": "0", "sortBy": "relevance", "sortOrder": "descending"}
            found = self._found[call.today, query] = await self._ask(params, call)
            if len(self._found) > REMEMBERED:
                del self._found[next(iter(self._found))]
        return found

    async def look_up(self, paper: Result, call: Call) -> tuple[Result, ...]:
        found = await self._ask({"id_list": paper.id.removeprefix("arXiv:")}, call)
        return tuple(each for each in found if each.id == paper.id)

    async def _ask(self, params: dict[str, str], call: Call) -> tuple[Result, ...]:
        accept, params = {"Accept": "application/atom+xml"}, params | {"max_results": str(HITS)}
        reply = await self._http.send(call, SERVICE, "GET", self._url, headers=accept, params=params)
        if error := _error(reply):
            raise BadReply(f"arXiv answered with an error: {error}")
        check_reply(reply, "arXiv")
        try:
            feed = xml_of(reply.body)
        except Unreadable:
            feed = None
        if feed is None or feed.tag != f"{{{_NAMES['']}}}feed":
            raise BadReply(f"arXiv answered with no feed: {reply.message or 'the reply is empty'}")
        entries, total = feed.findall("entry", _NAMES), _text(feed, "{*}totalResults")
        if not entries and total.strip("0"):
            raise BadReply(f"arXiv counted {plain(total, 12)} papers, but sent none")
        return papers(entries, _result, "arXiv")


def _result(entry: Any) -> Result | None:
    page, summary = _secure(_text(entry, "id")), _text(entry, "summary")
    number = page.partition("/abs/")[2]
    pdfs = (link.get("href", "") for link in entry.findall("link", _NAMES) if link.get("title") == "pdf")
    return paper(
        name=f"arXiv:{number}" if number else page,
        page=page,
        title=_text(entry, "title"),
        abstract=summary,
        authors=(_text(author, "name") for author in entry.findall("author", _NAMES)),
        date=_text(entry, "published"),
        doi=_text(entry, "arxiv:doi"),
        venue="arXiv",
        preprint=True,
        text_url=_secure(next(pdfs, "")),
        retracted=any(re.search(_WITHDRAWN, text) for text in (_text(entry, "arxiv:comment"), summary[:100])),
    )


def _text(element: Any, name: str) -> str:
    return " ".join(element.findtext(name, "", _NAMES).split())


def _secure(url: str) -> str:
    return re.sub(r"^http://arxiv\.org/", "https://arxiv.org/", url)
