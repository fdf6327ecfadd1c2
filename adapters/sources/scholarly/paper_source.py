"""What the indexes of papers have in common: every word must match, and they hold abstracts and links to texts."""

import hashlib
from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar

from adapters.reading.reader import Opener
from adapters.services import Services
from adapters.sources.web.page_source import PageSource
from adapters.sources.web.queries import most_telling, search_words
from orchestrator.errors import Unreadable
from orchestrator.model.document import Document
from orchestrator.model.settings import Url
from orchestrator.model.values import Query, Result, Traits
from orchestrator.ports.call import Call
from orchestrator.ports.source import Found, Page, Reading, SourceOptions
from orchestrator.text.passages import cut_text
from orchestrator.text.urls import canonical, domain_allowed

HITS = 15
MAX_WORDS = 8
MAX_WORD = 60
_AROUND_AN_ABSTRACT = 3000
"""Characters that a publisher's page of the abstract may hold besides."""


class PaperSource(PageSource):
    """A result's snippet is its whole abstract."""

    traits = Traits()
    address: ClassVar[str]
    path: ClassVar[str]
    """Of its search, which the user may or may not write after another server's address."""

    class Options(SourceOptions):
        target: Url = ""

    def __init__(self, options: Options, services: Services) -> None:
        given = (options.target or self.address).rstrip("/")
        # Any start of the path may be there already, as the /api of /api/query.
        starts = (self.path[:end] for end in range(len(self.path), 0, -1) if self.path[end : end + 1] in ("", "/"))
        self._url = next((given.removesuffix(start) for start in starts if given.endswith(start)), given) + self.path
        super().__init__(options, services, self._url)

    @abstractmethod
    async def find(self, words: list[str], call: Call) -> tuple[Result, ...]:
        """The papers of the run's period that hold all these words, of which none is syntax."""

    @abstractmethod
    async def look_up(self, paper: Result, call: Call) -> tuple[Result, ...]:
        """What the index has today under the paper's id."""

    def opener(self, paper: Result) -> Opener | None:
        """For a text that the index serves by its API."""
        return None

    async def search(self, query: Query, call: Call) -> Found:
        """A question has words that no abstract does, so an empty search is made again with its most telling half."""
        self._reader.warm()
        words = search_words(query.text)
        count = min(len(words), MAX_WORDS)
        while count:
            kept = most_telling(words, query.text)[:count]
            found = await self.find([word.lower()[:MAX_WORD] for word in words if word in kept], call)
            if found or count <= 2:
                return Found(found)
            count = (count + 1) // 2
        return Found(())

    async def read(self, reading: Reading, call: Call) -> Page:
        paper = reading.result
        try:
            return await self._text(reading, call)
        except Unreadable as error:
            why = f"its open-access text did not open ({error})" if paper.text_url else str(error)
            if not paper.snippet:
                raise Unreadable(f"it has no abstract, and {why}", may_pass=error.may_pass) from None
            if not error.keep_snippet:
                raise
            return _abstract(paper, why)

    async def reread(self, reading: Reading, call: Call) -> Page:
        """The abstract that the run holds is no proof of what the index says now."""
        if reading.result.text_url:
            return await self._text(reading, call)
        if not (found := await self.look_up(reading.result, call)):
            raise Unreadable("the index no longer has it", gone=True)
        return _abstract(found[0], "no more was asked for")

    async def _text(self, reading: Reading, call: Call) -> Page:
        paper = reading.result
        if not paper.text_url:
            raise Unreadable("no open-access text is known")
        opener = self.opener(paper)
        if not opener and not domain_allowed(paper.text_url, call.settings):
            raise Unreadable("include_domains or exclude_domains rules it out")
        if canonical(paper.text_url) in reading.banned:
            raise Unreadable("the screen has flagged its address")
        if reading.again and paper.snippet and not await self.services.pages.get(paper.text_url):
            raise Unreadable("it was not asked for twice")
        at_text = replace(reading, result=paper.model_copy(update={"url": paper.text_url}))
        page = await self._reader.read(at_text, call, self._access, opener)
        # The anchors are not those of the address that is cited.
        passages = tuple(replace(passage, anchor="") for passage in page.document.passages)
        document = replace(page.document, title=paper.title or page.document.title, passages=passages)
        bare = not opener and _is_abstract(document, paper.snippet)
        return replace(page, document=document, abstract_only="its open-access page holds little more" if bare else "")


def _abstract(paper: Result, why: str) -> Page:
    passages = tuple(replace(passage, where="Abstract") for passage in cut_text(paper.snippet))
    digest = hashlib.sha256(paper.snippet.encode()).hexdigest()
    return Page(Document(paper.title, passages, paper.date), paper.url, digest, abstract_only=why)


def _is_abstract(document: Document, abstract: str) -> bool:
    """What an index calls open access is often the publisher's page of the abstract."""
    text = " ".join(passage.text for passage in document.passages if not passage.where.startswith("page "))
    return bool(abstract) and abstract[:60] in text and len(text) < len(abstract) + _AROUND_AN_ABSTRACT
