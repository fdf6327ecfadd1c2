"""Europe PMC, which holds PubMed and the life sciences' preprints."""

import re
from dataclasses import replace
from urllib.parse import quote

from adapters.http.client import Service
from adapters.http.threads import detached
from adapters.reading.attempt import Attempt
from adapters.reading.reader import MAX_PAGE_BYTES, Opener, check_status
from adapters.services import Services
from adapters.sources.scholarly.jats import as_html
from adapters.sources.scholarly.paper_source import HITS, PaperSource
from adapters.sources.scholarly.records import at, each_at, paper, papers
from adapters.sources.web.replies import answer, listed, plain
from orchestrator.errors import BadReply
from orchestrator.model.values import Result
from orchestrator.ports.call import Call
from orchestrator.ports.pages import CachedPage

SERVICE = Service("europepmc", per_minute=300, timeout=30, deadline=120, max_bytes=10_000_000)
_WHO = "Europe PMC"


class EuropepmcSource(PaperSource):
    address, path = "https://www.ebi.ac.uk/europepmc/webservices/rest", "/search"

    def __init__(self, options: PaperSource.Options, services: Services) -> None:
        super().__init__(options, services)
        self._base = self._url.removesuffix(self.path)

    async def find(self, words: list[str], call: Call) -> tuple[Result, ...]:
        query = " ".join(words)
        if period := call.settings.period:
            query += f" AND FIRST_PDATE:[{period.since or '1000-01-01'} TO {period.until or '2999-12-31'}]"
        return await self._ask(query, call)

    async def look_up(self, paper: Result, call: Call) -> tuple[Result, ...]:
        source, _, number = re.sub(r"[^\w/]", "", paper.id).partition("/")
        return tuple(each for each in await self._ask(f"EXT_ID:{number} AND SRC:{source}", call) if each.id == paper.id)

    def opener(self, paper: Result) -> Opener | None:
        own = paper.text_url.startswith(f"{self._base}/") and paper.text_url.endswith("/fullTextXML")
        return self._open if own else None

    async def _ask(self, query: str, call: Call) -> tuple[Result, ...]:
        params = {"query": query, "format": "json", "resultType": "core", "pageSize": str(HITS), "cursorMark": "*"}
        data = answer(await self._http.send(call, SERVICE, "GET", self._url, params=params), _WHO)
        if "hitCount" not in data:  # its errors come as HTTP 200
            raise BadReply(f"{_WHO} answered with an error: {plain(data.get('errMsg'), 300) or 'it gave no hitCount'}")
        records = listed(data, "resultList", "result", who=_WHO) if data["hitCount"] else []
        return papers(records, self._result, _WHO)

    async def _open(self, attempt: Attempt) -> CachedPage:
        url = attempt.reading.result.url
        service = replace(SERVICE, at_once=attempt.call.settings.limits.per_host)
        async with attempt.queueing(self._http.turn(attempt.call, service, url)):
            reply = await attempt.get(service.name, url, {"Accept": "application/xml"}, MAX_PAGE_BYTES, trusted=True)
        check_status(reply, attempt)
        html = await detached(lambda: as_html(reply.body))
        return CachedPage(await self._reader.parse(attempt, url, html, "text/html; charset=utf-8", web=False))

    def _result(self, record: object) -> Result | None:
        name, pmcid = f"{at(record, 'source')}/{at(record, 'id')}", at(record, "pmcid")
        links = each_at(record, "fullTextUrlList", "fullTextUrl")
        pdfs = (
            at(x, "url") for x in links if (at(x, "documentStyle"), at(x, "availability")) == ("pdf", "Open access")
        )
        served = at(record, "isOpenAccess") == "Y" and isinstance(pmcid, str)
        notices = (at(notice, "type") for notice in each_at(record, "commentCorrectionList", "commentCorrection"))
        marks = {str(mark).lower() for mark in (*each_at(record, "pubTypeList", "pubType"), *notices)}
        return paper(
            name=name if at(record, "id") else None,
            page=f"https://europepmc.org/article/{quote(name)}" if at(record, "id") else None,
            title=plain(at(record, "title"), 1000).removesuffix("."),
            abstract=at(record, "abstractText"),
            authors=_authors(record),
            date=at(record, "firstPublicationDate") or at(record, "pubYear"),
            doi=at(record, "doi"),
            venue=at(record, "journalInfo", "journal", "title") or at(record, "bookOrReportDetails", "publisher"),
            text_url=f"{self._base}/{quote(pmcid, safe='')}/fullTextXML" if served else next(pdfs, None),
            retracted=not marks.isdisjoint(("retracted publication", "retraction in", "preprint-withdrawal")),
        )


def _authors(record: object) -> list[str]:
    names = [
        f"{at(one, 'firstName')} {at(one, 'lastName')}"
        if at(one, "firstName") and at(one, "lastName")
        else plain(at(one, "collectiveName"), 100) or _turned(plain(at(one, "fullName"), 100))
        for one in each_at(record, "authorList", "author")
    ]
    return names or [_turned(name) for name in plain(at(record, "authorString"), 5000).rstrip(".").split(", ")]


def _turned(name: str) -> str:
    """It writes "Curie MS" for M. S. Curie."""
    family, _, initials = name.rpartition(" ")
    return f"{'. '.join(initials)}. {family}" if family and initials.isupper() and len(initials) <= 3 else name
