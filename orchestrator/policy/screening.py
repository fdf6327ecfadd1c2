"""Where the local screen is applied: to every result of a search, and to every passage of a page."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace

from orchestrator.model.document import Document
from orchestrator.model.events import Flag
from orchestrator.model.settings import Settings
from orchestrator.model.values import Result, Scored, Traits
from orchestrator.ports.source import Page
from orchestrator.screen import screen
from orchestrator.text.urls import canonical, domain_allowed

MAX_HITS = 60
"""Of one search."""
MAX_FLAGS_KEPT = 20
REMEMBERED_PAGES = 4096

_flags_by_page: dict[tuple[str, int], dict[int, str]] = {}
"""Runs of a batch read the same pages. Only positions and reasons are kept, no text."""


def screen_results(results: Iterable[Result], source: int, traits: Traits, settings: Settings) -> tuple[Result, ...]:
    """Name, mark and screen what a source gave. Domains and dates hold here, whatever the engine made of them."""
    results = [result for result in results if settings.period.holds(result.date)]
    if traits.sends_queries:
        results = [result for result in results if domain_allowed(result.url, settings)][:MAX_HITS]
    marks = {"source": source, "confidential": traits.confidential, "trusted": traits.trusted, "flag": None}
    screened = []
    for result in results:
        visible = tuple(passage for passage in result.passages if not passage.hidden)
        result = result.model_copy(update=marks | {"key": result.key or canonical(result.url), "passages": visible})
        screened.append(result if traits.trusted else _screen_result(result, traits))
    return tuple(screened)


def _screen_result(result: Result, traits: Traits) -> Result:
    clean = tuple(passage for passage in result.passages if not screen(passage.text))
    flag = screen(f"{result.title}\n{result.url}\n{result.snippet}")
    if flag and not traits.sends_queries and clean:
        # A document's snippet is just one of its passages, and a flagged passage does not condemn its page.
        best, clean = clean[0], clean[1:]
        about = {name: getattr(best, name) for name in ("where", "anchor", "kinds", "rank")}
        result = result.model_copy(update={"snippet": best.text, **about})
        flag = screen(f"{result.title}\n{result.url}\n{result.snippet}")
    if result.authors and screen("\n".join((*result.authors, result.publisher, result.doi or ""))):
        result = result.model_copy(update={"authors": (), "publisher": "", "doi": None})
    return result.model_copy(update={"flag": flag, "passages": clean})


async def screen_page(page: Page, result: Result) -> tuple[Document, tuple[Flag, ...]]:
    """The page less its flagged and hidden passages, and a report of the flagged. Trust keeps all that is visible."""
    document, name = page.document, (page.digest, hash(page.document))
    if result.trusted:
        return replace(document, passages=tuple(passage for passage in document.passages if not passage.hidden)), ()
    if (reasons := _flags_by_page.get(name)) is None:
        reasons = _flags_by_page[name] = await asyncio.to_thread(_reasons, document)
        if len(_flags_by_page) > REMEMBERED_PAGES:
            _flags_by_page.pop(next(iter(_flags_by_page)), None)
    flags = tuple(
        Flag(key=result.key, url=result.url, reason=reasons[n], where=passage.where, text=passage.text)
        for n, passage in enumerate(document.passages)
        if n in reasons
    )
    kept = tuple(passage for n, passage in enumerate(document.passages) if n not in reasons and not passage.hidden)
    title = "" if screen(document.title) else document.title
    notes = tuple(note for note in document.notes if not screen(note))  # they name sheets and attachments
    return replace(document, title=title, passages=kept, notes=notes), flags[:MAX_FLAGS_KEPT]


def kept_on_trust(taken: Iterable[Scored], result: Result) -> tuple[str, ...]:
    """What the screen has against the passages taken from a trusted page."""
    reasons = (screen(passage.text) or screen(passage.where) for passage in taken if result.trusted)
    return tuple(dict.fromkeys(filter(None, reasons)))


def _reasons(document: Document) -> dict[int, str]:
    # A heading and its anchor are shown with its passages, so they are screened too, once.
    names = dict.fromkeys((passage.where, passage.anchor) for passage in document.passages)
    headings = {name: screen("\n".join(name).strip()) for name in names}
    verdicts = (screen(p.text, hidden=p.hidden) or headings[p.where, p.anchor] for p in document.passages)
    return {n: reason for n, reason in enumerate(verdicts) if reason}
