"""Search the config's sources and read around a passage, for an assistant that does its own research."""

import asyncio
import secrets
from dataclasses import dataclass
from typing import Any

from orchestrator.errors import BadInput, ResearchError, explained
from orchestrator.masking import holds_credential
from orchestrator.model.document import Passage
from orchestrator.model.settings import Settings
from orchestrator.model.values import Query, Result
from orchestrator.policy.screening import screen_page, screen_results
from orchestrator.ports.source import Reading
from orchestrator.screen import screen
from orchestrator.text.terms import coverage, stems, terms
from research.wiring import Toolbox

MAX_LIMIT = 30
MAX_AROUND = 10
MAX_QUERY = 1000
REMEMBERED = 5000


@dataclass(frozen=True, slots=True)
class _Shown:
    result: Result
    text: str


class Passages:
    """A caller names a passage by an id that it was given, so it can open nothing that a search did not return."""

    def __init__(self, tools: Toolbox, base: Settings) -> None:
        self._tools, self._base = tools, base
        self._shown: dict[str, _Shown] = {}

    async def search(self, query: str, limit: int) -> dict[str, Any]:
        if not query.strip() or len(query) > MAX_QUERY or not 1 <= limit <= MAX_LIMIT:
            raise BadInput(f"Give a query of up to {MAX_QUERY:,} characters, and a limit from 1 to {MAX_LIMIT}.")
        if holds_credential(query):
            raise BadInput("The query seems to hold a credential, so it is sent nowhere. Remove that and ask again.")
        settings = self._base.model_copy(update={"question": query})
        answers = await asyncio.gather(*(self._ask(settings, n) for n in range(len(settings.sources))))
        results, gaps = [result for found, _ in answers for result in found], [note for _, note in answers if note]
        flagged = {result.key: result.flag for result in results if result.flag}
        offers = [
            (position if passage.rank is None else passage.rank, result, passage)
            for found, _ in answers
            for position, result in enumerate(found)
            for passage in result.matches
            if result.key not in flagged and (passage.rank is not None or passage.text == result.snippet)
        ]
        best = {
            (result.key, passage.text): (result, passage) for _, result, passage in sorted(offers, key=lambda o: o[0])
        }
        hits = [_about(result) | self._passage(result, passage) for result, passage in list(best.values())[:limit]]
        return {"passages": hits, "gaps": gaps + [f"Withheld a result: {reason}." for reason in flagged.values()]}

    async def read(self, passage_id: str, before: int, after: int) -> dict[str, Any]:
        if not (shown := self._shown.get(passage_id.strip())):
            raise BadInput("This server gave no passage that id, or has forgotten it. Search again.")
        if not (0 <= before <= MAX_AROUND and 0 <= after <= MAX_AROUND):
            raise BadInput(f"before and after are from 0 to {MAX_AROUND}. To go further, read from the last passage.")
        result, spec = shown.result, self._base.sources[shown.result.source]
        with explained(f"The source '{spec.kind}' failed"):
            page = await self._tools.source(spec).read(Reading(result, again=True), self._tools.lone_call(self._base))
        document, flags = await screen_page(page, result)
        passages, weights = document.passages, dict.fromkeys(terms(shown.text), 1.0)
        # An engine's snippet is no passage of the page, so the nearest stands for it.
        exact = next((n for n, passage in enumerate(passages) if passage.text == shown.text), None)
        at = (
            exact
            if exact is not None
            else max(range(len(passages)), key=lambda n: coverage(weights, stems(passages[n].text)), default=0)
        )
        first, last = max(at - before, 0), at + after + 1
        return _about(result) | {
            "passages": [self._passage(result, passage) for passage in passages[first:last]],
            "more_before": first,
            "more_after": max(len(passages) - last, 0),
            "gaps": [*document.notes, *(f"Withheld a passage: {flag.reason}." for flag in flags)],
        }

    async def _ask(self, settings: Settings, position: int) -> tuple[tuple[Result, ...], str]:
        spec, call = settings.sources[position], self._tools.lone_call(settings)
        source = self._tools.source(spec)
        try:
            with explained("it failed"):
                await source.prepare(call)
                found = await source.search(Query(text=settings.question, origin="user"), call)
        except ResearchError as error:
            return (), f"Could not search {spec.kind}: {error}"
        return screen_results(found.results, position, source.traits, settings), found.note

    def _passage(self, result: Result, passage: Passage) -> dict[str, str]:
        self._shown[name := secrets.token_hex(4)] = _Shown(result, passage.text)
        if len(self._shown) > REMEMBERED:
            del self._shown[next(iter(self._shown))]
        return {"passage_id": name, "where": "" if screen(passage.where) else passage.where, "text": passage.text}


def _about(result: Result) -> dict[str, Any]:
    return result.model_dump(include={"id", "title", "url", "date"})
