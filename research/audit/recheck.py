"""Open a finished run's cited sources again, and look for each quote."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from orchestrator.errors import ResearchError, StorageError, Unreadable, explained
from orchestrator.masking import mask_credentials
from orchestrator.model.document import Document
from orchestrator.model.events import QuoteState, Rechecked
from orchestrator.model.values import Result
from orchestrator.perform import MAX_MESSAGE
from orchestrator.ports.source import Page, Reading
from orchestrator.quoting.quotes import locate
from orchestrator.runner import Runner
from research.audit.citing import Cited, cited
from research.audit.continuing import command_for
from research.runs import load_state
from research.wiring import Toolbox
from stores.journal.ownership import owning, retire

_Opened = Page | ResearchError


async def recheck(tools: Toolbox, run_id: str) -> Rechecked:
    """The outcome is recorded, with its requests, after the run's last event."""
    if not (result := tools.journal.result(run_id)) or result.status == "paused":
        command = command_for(tools.journal, run_id)
        raise ResearchError(f"Run {run_id} has no answer to recheck yet. Continue it with: {command}")
    with owning(tools.path, run_id):
        state = load_state(tools, run_id)
        quotes = [item for claim in result.all_claims for item in cited(state, result, claim)]
        if not all(item.passage for item in quotes):
            raise StorageError(f"A quote of run {run_id} is not in its record. Try: research audit {run_id} --verify")
        runner = Runner(run_id, state, tools.journal)
        keys = list(dict.fromkeys(item.passage.key for item in quotes if item.passage and item.passage.read))
        pages = await asyncio.gather(*(_open(tools, runner, state.results[key]) for key in keys))
        opened = dict(zip(keys, pages, strict=True))
        states = await asyncio.to_thread(lambda: tuple(dict.fromkeys(_look(item, opened) for item in quotes)))
        await runner.commit(rechecked := Rechecked(quotes=states))
    retire(tools.path, run_id)
    return rechecked


async def _open(tools: Toolbox, runner: Runner, result: Result) -> _Opened:
    spec, traits = runner.state.settings.sources[result.source], runner.state.traits[result.source]
    if runner.state.why_abstract(result.key):
        result = result.model_copy(update={"text_url": ""})
    reading, call = Reading(result, frozenset(runner.state.banned)), runner.call("recheck")
    try:
        if traits.returns == "addresses" and not traits.confidential:  # its key, or its plug-in, was only for searching
            return await tools.reader.read(reading, call)
        with explained(f"The source '{spec.label}' failed"):
            by_words = replace(call, settings=call.settings.model_copy(update={"embedder": "none"}))
            return await tools.source(spec).reread(reading, by_words)
    except StorageError:
        raise
    except ResearchError as error:
        return error


def _look(item: Cited, opened: Mapping[str, _Opened]) -> QuoteState:
    assert item.passage
    quote = item.citation.quote
    state: Literal["there", "gone", "unreachable", "snippet"]
    if not item.passage.read:
        state, reason = "snippet", ""
    elif isinstance(page := opened[item.passage.key], Page):
        state, reason = ("there", "") if _holds(page.document, quote) else ("gone", "it opens, but no longer says this")
    else:
        reason = mask_credentials(str(page))[:MAX_MESSAGE]
        state = "gone" if isinstance(page, Unreadable) and page.gone else "unreachable"
    return QuoteState(source=item.citation.source, url=item.passage.url, quote=quote, state=state, reason=reason)


def _holds(document: Document, quote: str) -> bool:
    """An edit elsewhere moves the cuts between passages, so the quote may now straddle one."""
    texts = [passage.text for passage in document.passages if not passage.hidden]
    return any(quote in text and locate(quote, text) for text in texts) or bool(locate(quote, "\n".join(texts)))
