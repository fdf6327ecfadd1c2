"""Wikipedia, or any other MediaWiki, searched and read through its API."""

import hashlib
import re
import time
from dataclasses import replace
from typing import Annotated, Any
from urllib.parse import quote, urljoin

from pydantic import AfterValidator, Field

from adapters.http.client import Allowance, NoReply, Refused, Reply, Service, contact, may_pass
from adapters.http.threads import detached
from adapters.reading.attempt import Attempt
from adapters.reading.reader import check_status
from adapters.reading.robots import check_signal
from adapters.services import Services
from adapters.sources.web.mediawiki_queries import MAX_HITS, find
from adapters.sources.web.page_source import PageSource
from adapters.sources.web.replies import MAX_SNIPPET, answer, error_code, listed, plain
from orchestrator.errors import BadReply, KeyRejected, ServiceError, Unreadable
from orchestrator.model.document import Document
from orchestrator.model.settings import HeaderEnv, Url, http_url
from orchestrator.model.values import Query, Result, Traits
from orchestrator.ports.call import Call
from orchestrator.ports.pages import CachedPage
from orchestrator.ports.source import Found, Page, Reading, SourceOptions
from orchestrator.text.passages import Block, cut
from orchestrator.text.urls import host_of

LAG_SECONDS = 5
_ALWAYS = {"format": "json", "formatversion": "2", "maxlag": str(LAG_SECONDS)}
_BUSY = ("maxlag", "ratelimited", "cirrussearch-too-busy-error")
_LEFT_OUT = r"(?i)\{[|{]|&lt;(?:table|div|syntaxhighlight|source)\b"
"""Wikitext, as exported, that an extract may drop: tables, templates and code."""


def _asked_wait(reply: Reply) -> float | None:
    return max(reply.retry_after or 0.0, LAG_SECONDS) if error_code(reply) == "maxlag" else reply.retry_after


_MEDIAWIKI = Service(
    "mediawiki",
    timeout=20,
    deadline=90,
    max_bytes=10_000_000,
    should_retry=lambda reply: may_pass(reply) or error_code(reply) in _BUSY,
    asked_wait=_asked_wait,
)
_WIKIMEDIA = r"(?:^|\.)(?:wik(?:i(?:pedia|media|books|quote|source|news|versity|voyage|data)|tionary)|mediawiki)\.org$"
_CONTACT = r"(?i)\w@\w|https?://|www\.|\buser:"
"""What Wikimedia takes for one. A name is not."""
_SLOWED = (
    "Wikipedia allows 10 requests a minute to a client that gives no contact, which slowed this run. "
    "For 200, put an email address or a website in RESEARCH_CONTACT."
)


def _has_contact() -> bool:
    return re.search(_CONTACT, contact()) is not None


def _at_wikimedias_rate(service: Service, owner: str) -> Service:
    """One question fits the rate for strangers, so it need not wait at all."""
    allowance = Allowance(service.name, 200 if _has_contact() else 10, seconds=60, owner=owner)
    return replace(service, per_minute=200, at_once=3, allowance=allowance)


class MediawikiSource(PageSource):
    traits = Traits()
    _name, _is_wikipedia = "MediaWiki", False
    _publisher = _article_path = ""

    class Options(SourceOptions):
        target: Url = Field(description="a URL")
        header_env: HeaderEnv = {}

    def __init__(self, options: Options, services: Services) -> None:
        target = options.target
        self._api = target if "://" in target else f"https://{target or 'en'}.wikipedia.org/w/api.php"
        self._who = f"{self._name} at {self._api}"
        self._variables = " and ".join(getattr(options, "header_env", {}).values())
        self._has_extracts = True
        self._service = replace(_MEDIAWIKI, name=self._name.lower())
        owner = "wikimedia" if re.search(_WIKIMEDIA, host_of(self._api)) else ""  # it counts all its sites together
        if owner or self._is_wikipedia:
            self._service = _at_wikimedias_rate(self._service, owner)
        super().__init__(options, services, self._api)

    async def search(self, query: Query, call: Call) -> Found:
        began, by_default = time.monotonic(), self._service.name not in call.settings.limits.per_minute
        rationed = self._service.allowance and by_default and not _has_contact()
        found = await find(query.text, lambda words: self._search(words, call), stems_itself=self._is_wikipedia)
        return Found(found, _SLOWED if rationed and time.monotonic() - began > 2 * LAG_SECONDS else "")

    async def read(self, reading: Reading, call: Call) -> Page:
        by_title = reading.result.title and reading.result.url.endswith(_in_url(reading.result.title))
        return await self._reader.read(reading, call, self._access, self._open if by_title else None)

    async def _search(self, words: str, call: Call) -> tuple[Result, ...]:
        # Without srwhat, a wiki on its database's own search looks at titles alone.
        params = {"action": "query", "list": "search", "srsearch": words, "srwhat": "text", "srlimit": str(MAX_HITS)}
        site = {} if self._article_path else {"meta": "siteinfo"}
        reply = await self._http.send(
            call, self._service, "GET", self._api, headers=self._access.credentials, params=params | site | _ALWAYS
        )
        code = error_code(reply)
        if reply.status == 401 or code == "readapidenied" or code.startswith("mwoauth"):
            advice = f"Check {self._variables}" if self._variables else "Name a variable that holds them in header_env"
            raise KeyRejected(f"{self._who} wants credentials that let us read ({reply.summary}). {advice}.")
        if reply.status in (200, 404) and reply.body.lstrip().startswith(b"<"):
            raise BadReply(f"{self._who} sent a web page (HTTP {reply.status}). Give the address of its api.php.")
        data = answer(reply, self._who)
        hits = listed(data, "query", "search", who=self._who)
        if site:
            self._learn(data["query"].get("general"))
        if not self._has_extracts:
            self._reader.warm()
        titled = [hit for hit in hits if isinstance(hit, dict) and isinstance(hit.get("title"), str) and hit["title"]]
        if hits and not titled:
            raise BadReply(f"{self._who} sent hits with no title")
        return tuple(map(self._result, titled[:MAX_HITS]))

    def _learn(self, site: object) -> None:
        """Where the wiki keeps its pages, which hits do not say."""
        general = site if isinstance(site, dict) else {}
        path = str(general.get("articlepath"))
        self._article_path = path if re.fullmatch(r"/(?![/\\])\S{0,200}\$1", path) else "/wiki/$1"
        self._publisher = plain(general.get("sitename"), 80)

    def _result(self, hit: dict[str, Any]) -> Result:
        title = hit["title"][:255]
        url = urljoin(self._api, self._article_path).replace("$1", _in_url(title))
        snippet = plain(hit.get("snippet"), MAX_SNIPPET)
        return Result(id=url, url=url, title=title, snippet=snippet, publisher=self._publisher)

    async def _open(self, attempt: Attempt) -> CachedPage:
        """The plain extract; where the wiki gives none, or one that lacks the page's tables, its HTML."""
        result = attempt.reading.result
        if self._has_extracts:
            params = {"action": "query", "prop": "extracts", "explaintext": "1", "titles": result.title}
            # Nearly every page of Wikipedia has a table, and its rate leaves no room for a second request each.
            source = {} if self._is_wikipedia else {"export": "1"}
            data = await self._ask(attempt, params | source)
            entry = _only_page(data)
            self._has_extracts = "extract" in entry
            whole = not re.search(_LEFT_OUT, str(data["query"].get("export", "")))
            if whole and isinstance(text := entry.get("extract"), str) and text.strip():
                digest = hashlib.sha256(text.encode()).hexdigest()
                if attempt.cached and attempt.cached.page.digest == digest:
                    return attempt.cached
                if passages := await detached(lambda: cut(_blocks(text))):
                    return CachedPage(Page(Document(result.title, passages), result.url, digest))
        bare = {"disableeditsection": "1", "disablelimitreport": "1", "disabletoc": "1"}
        data = await self._ask(attempt, {"action": "parse", "prop": "text", "page": result.title} | bare)
        if not isinstance(parsed := data.get("parse"), dict) or not isinstance(html := parsed.get("text"), str):
            raise Unreadable("the wiki sent no text for it")
        page = await self._reader.parse(attempt, result.url, html.encode(), "text/html; charset=utf-8", web=False)
        return CachedPage(replace(page, document=replace(page.document, title=result.title)))

    async def _ask(self, attempt: Attempt, params: dict[str, str]) -> dict[str, Any]:
        """One request, at the service's rate. Only the machine tries a page again."""
        call, service = attempt.call, self._service
        at_once = service.at_once or call.settings.limits.per_host
        params = params | {"redirects": "1"} | _ALWAYS
        try:
            async with attempt.queueing(self._http.turn(call, replace(service, at_once=at_once), self._api)):
                reply = await self._http.fetch(
                    call, service, "GET", self._api, headers=self._access.credentials, params=params
                )
        except (NoReply, Refused) as error:
            raise Unreadable(str(error), may_pass=isinstance(error, NoReply) and error.may_pass) from None
        if service.should_retry(reply) and 0 < (wait := _asked_wait(reply) or 0.0) <= call.settings.read_timeout:
            self._http.hold_back(service, self._api, wait)
        attempt.heed(reply)
        check_signal(reply.headers.get("content-signal", ""))
        check_status(reply, attempt)
        if code := error_code(reply):
            raise Unreadable(f"the wiki answered with the error {plain(code, 40)}", may_pass=code in _BUSY)
        try:
            return answer(reply, "the wiki")
        except ServiceError:
            raise Unreadable("the wiki's reply is not its API's") from None


def _language_or_address(target: str) -> str:
    return target if re.fullmatch(r"[a-z-]{2,12}", target) else http_url(target)


class WikipediaOptions(SourceOptions):
    target: Annotated[str, AfterValidator(_language_or_address)] = ""


class WikipediaSource(MediawikiSource):
    _is_wikipedia, _name, _publisher, _article_path = True, "Wikipedia", "Wikipedia", "/wiki/$1"
    Options = WikipediaOptions  # type: ignore[assignment]


def _in_url(title: str) -> str:
    """As MediaWiki writes it, so that a page merges with the same one found by another source."""
    return quote(title.replace(" ", "_"), safe=";@$!*(),/~:")


def _only_page(data: dict[str, Any]) -> dict[str, Any]:
    pages = data["query"].get("pages") if isinstance(data.get("query"), dict) else None
    entries = list(pages.values()) if isinstance(pages, dict) else pages  # a map by id in format version 1
    if not isinstance(entries, list) or not entries or not isinstance(entry := entries[0], dict):
        raise Unreadable("the wiki sent no text for it")
    if entry.get("missing", False) is not False or "invalid" in entry:
        raise Unreadable("the wiki has no such page", gone=True)
    return entry


def _blocks(extract: str) -> list[Block]:
    blocks = []
    for line in (" ".join(line.split()) for line in extract.splitlines()):
        rank = len(line) - len(line.lstrip("="))
        heading = rank > 0 and line.endswith("=" * rank)
        blocks.append(Block(line.strip("= "), "heading", rank) if heading else Block(line))
    return blocks
