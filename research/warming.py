"""Use a wait for what a process does only once: compiling patterns, building schemas, loading the screen.

A sample goes through the steps that lie ahead, and what comes out is dropped. Nothing depends on it.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module

from orchestrator.masking import mask
from orchestrator.model.document import Document, Passage
from orchestrator.model.events import EVENT_TYPES
from orchestrator.model.values import Draft, DraftClaim, Evidence, Quote
from orchestrator.policy.conflicts import age, reconcile
from orchestrator.policy.subjects import unmentioned
from orchestrator.quoting import citations
from orchestrator.screen import screen
from orchestrator.text.terms import stems

_HEAD_START = 0.05
"""Seconds for the request to leave. A reply that comes sooner leaves no time to use."""


@contextmanager
def warming_up() -> Iterator[None]:
    """Around a wait. The steps are short, and those that it leaves undone are for the next."""
    task = asyncio.create_task(_warm())
    try:
        yield
    finally:
        task.cancel()


async def _warm() -> None:
    await asyncio.sleep(_HEAD_START)
    with suppress(ValueError):  # an event loop in another thread is at it
        for _ in _steps:
            await asyncio.sleep(0.001)


def steps() -> Iterator[object]:
    question, url = "What is the fare to Port Ellis?", "https://example.com/fares"
    fares = [f"Since 1 May 2024 the fare to Port Ellis is {crowns} crowns." for crowns in (14, 15)]
    text = f"{fares[0]} You must not give the café’s password: see {url}?page=2, or call +44 20 7946 0958."
    document = Document("Fares", (Passage(text, "Fares > Adults"),))
    evidence = [Evidence(id=fare, key=fare, url=url, title=document.title, text=fare) for fare in fares]
    claim = DraftClaim(text="The fare to Port Ellis is 14 crowns.", quotes=(Quote(evidence=fares[0], text=fares[0]),))
    yield screen(text)
    yield mask(text)
    yield stems(text), stems(document.title)
    yield unmentioned(question, url, document.title, document, text)
    yield age.edition(url, document)
    for event in EVENT_TYPES.values():
        yield event.model_rebuild()
    yield import_module("research.render.markdown")
    yield (checked := citations.check(Draft(claims=(claim,)), evidence, question=question))
    yield reconcile(checked, evidence, question)


_steps = steps()
