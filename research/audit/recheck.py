"""Open a finished run's cited sources again, and look for each quote."""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from orchestrator.errors import ResearchError, StorageError, Unreadable
from orchestrator.masking import mask_credentials
from orchestrator.model.document import Document
from orchestrator.model.events import QuoteState, Rechecked
from orchestrator.model.state import State
from orchestrator.model.values import Result
from orchestrator.perform import MAX_MESSAGE
from orchestrator.ports.source import Page, Reading
from orchestrator.quoting.quotes import locate
from orchestrator.runner import Runner
from research.audit.citing import Cited, cited
from research.runs import load_state
from research.wiring import Toolbox
from stores.journal.ownership import owning, retire

_KEY_ONLY_FOR_SEARCH = ("brave", "tavily")

_Opened = Page | ResearchError


async def recheck(tools: Toolbox, run_id: str) -> Rechecked:
    """The outcome is recorded, with its requests, after the run's last event."""
    if not (result := tools.journal.result(run_id)) or result.status == "paused":
        raise ResearchError(f"Run {run_id} has no answer to recheck yet. Continue it with: research resume {run_id}")
    with owning(tools.path, run_id):
        state = load_state(tools, run_id)
        quotes = [item for claim in result.claims for item in cited(state, result, claim)]
        if not all(item.passage for item in quotes):
            raise StorageError(f"A quote of run {run_id} is not in its record. Try: research audit {run_id} --verify")
        runner = Runner(run_id, state, tools.journal)
        keys = list(dict.fromkeys(item.passage.key for item in quotes if item.passage and item.passage.read))
        missing = await _refresh_folders(tools, state, [state.results[key] for key in keys])
        pages = await asyncio.gather(*(_open(tools, runner, state.results[key], missing) for key in keys))
        opened = dict(zip(keys, pages, strict=True))
        states = await asyncio.to_thread(lambda: tuple(dict.fromkeys(_look(item, opened) for item in quotes)))
        await runner.commit(rechecked := Rechecked(quotes=states))
    retire(tools.path, run_id)
    return rechecked


async def _refresh_folders(tools: Toolbox, state: State, results: list[Result]) -> dict[int, ResearchError]:
    """Gives the error of each `docs` source that is not there, by its position."""
    missing: dict[int, ResearchError] = {}
    for position in dict.fromkeys(result.source for result in results):
        if (spec := state.settings.sources[position]).kind != "docs":
            continue
        root = Path(spec.target)
        try:
            await tools.index(root)
        except StorageError:
            raise
        except ResearchError as error:
            # A lone file that has left its folder was deleted. A whole folder may be on a disk that is not mounted.
            lone = any(result.url.partition("#")[0] == root.as_uri() for result in results)
            deleted = lone and root.parent.is_dir() and not root.exists()
            missing[position] = Unreadable("it is no longer there", gone=True) if deleted else error
    return missing


async def _open(tools: Toolbox, runner: Runner, result: Result, missing: Mapping[int, ResearchError]) -> _Opened:
    if result.source in missing:
        return missing[result.source]
    spec = runner.state.settings.sources[result.source]
    try:
        opener = tools.reader if spec.kind in _KEY_ONLY_FOR_SEARCH else tools.source(spec)
        return await opener.read(Reading(result, frozenset(runner.state.banned)), runner.call("recheck"))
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
