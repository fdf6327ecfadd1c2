"""Sizes each request to the context and the budget, and accounts for what it cost."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

from adapters.http.client import Http
from adapters.services import Services
from adapters.writers.model.chat import ChatServer, TooLong
from adapters.writers.model.completions import CUT_OFF, Completion
from adapters.writers.model.prices import price
from adapters.writers.model.prompts import MAX_QUERIES, Prompt, Room, answer_prompt, estimate_tokens, queries_prompt
from adapters.writers.model.replies import read_answer, read_queries
from orchestrator.errors import BadInput, BadReply, BudgetSpent
from orchestrator.model.rules import query_key
from orchestrator.model.settings import Budget, ModelSpec, Settings
from orchestrator.model.values import Draft, Query, Usage
from orchestrator.ports.call import Call
from orchestrator.ports.judge import Brief
from orchestrator.ports.writer import Assignment, WriterPlugin
from orchestrator.quoting.model_text import clean

LOCAL_CONTEXT = 4096
"""Ollama's own default, past which it cuts a prompt without a word."""
HOSTED_CONTEXT = 16_384
SMALLEST_CONTEXT = 512
ANSWER_CHARACTERS = 12_000
QUERIES_CHARACTERS = 4000
MAX_CAP = 4096
"""Far more than an answer takes, because reasoning counts too. A second try gets twice as much."""
MAX_QUERY = 300
_CUT_SHORT = "The model server seems to have read only part of the passages: its context is below model.context_tokens."


@dataclass(frozen=True, slots=True)
class _Exchange:
    prompt: Prompt
    cap: int
    completion: Completion


class ModelWriter(WriterPlugin):
    """It remembers what its server refused, so runs that name the same model should share one."""

    def __init__(self, spec: ModelSpec, http: Http) -> None:
        self._spec = spec
        self._server = ChatServer(spec, http)
        self._context = spec.context_tokens or (LOCAL_CONTEXT if self._server.is_local else HOSTED_CONTEXT)
        self.addresses: tuple[str, ...] = self._server.addresses

    @classmethod
    async def open(cls, settings: Settings, services: Services) -> Self:
        if not settings.model:
            raise BadInput("The writer 'model' needs a 'model'.")
        return cls(settings.model, services.http)

    def check_budget(self, budget: Budget) -> None:
        """Raises `BadInput` if a dollar budget could not be kept."""
        if budget.usd is not None and price(self._spec, self._server.url, 1, 1) is None:
            raise BadInput(
                f"budget.usd is set, but the price of the model '{self._spec.name}' is not known. Set "
                "model.usd_per_million: {input: …, output: …} (both 0 for a free one), or use budget.tokens."
            )

    async def write(self, brief: Brief, assignment: Assignment, call: Call) -> Draft:
        choices, bounded = call.settings.choices, self._server.is_ollama
        build = partial(answer_prompt, brief, assignment, choices, call.today, bounded=bounded)
        characters = None if self._spec.context_tokens else ANSWER_CHARACTERS
        asked = await self._ask(build, characters, call, again=bool(assignment.problem))
        draft = read_answer(asked.completion.content, asked.prompt.passages)
        gaps = (*draft.gaps, _CUT_SHORT) if self._was_cut(asked) else draft.gaps
        return draft.model_copy(update={"gaps": gaps, "model": asked.completion.model or self._spec.name})

    async def propose(self, brief: Brief, retired: tuple[Query, ...], call: Call) -> tuple[Query, ...]:
        asked = await self._ask(partial(queries_prompt, brief, retired), QUERIES_CHARACTERS, call)
        texts = (clean(text, brief.question, known=text) for text in read_queries(asked.completion.content))
        old = {query_key(query.text) for query in (*brief.tried, *retired)}
        new = dict.fromkeys(text for text in texts if 0 < len(text) <= MAX_QUERY and query_key(text) not in old)
        return tuple(Query(text=text, origin="model") for text in new)[:MAX_QUERIES]

    async def _ask(
        self, build: Callable[[Room], Prompt], characters: int | None, call: Call, *, again: bool = False
    ) -> _Exchange:
        self.check_budget(call.settings.budget)
        context = self._context
        while True:
            prompt, cap = self._affordable(build, context, characters, call, again)
            try:
                completion = await self._server.complete(prompt, cap, call)
                break
            except TooLong:
                context = min(context, prompt.tokens + cap) // 2
                if context < SMALLEST_CONTEXT:
                    raise
        self._context = min(self._context, context)
        asked = _Exchange(prompt, cap, completion)
        call.spend(await self._usage(asked, call.settings.budget))
        if self._was_cut(asked):
            self._context = min(self._context, 2 * (completion.metered.input or 0))
        if completion.problem:
            raise BadReply(completion.problem)
        return asked

    def _affordable(
        self, build: Callable[[Room], Prompt], context: int, characters: int | None, call: Call, again: bool
    ) -> tuple[Prompt, int]:
        """The largest prompt and output cap that the context and the budget allow."""
        while True:
            cap = min(2 * MAX_CAP, context // 2) if again else min(MAX_CAP, max(context // 4, min(400, context // 3)))
            prompt = build(Room(context - cap, characters))
            priced = call.settings.budget.usd is not None
            usd = price(self._spec, self._server.url, prompt.tokens, cap) if priced else None
            try:
                call.afford(Usage(tokens=prompt.tokens + cap, usd=usd or 0.0))
            except BudgetSpent:
                if context <= SMALLEST_CONTEXT:
                    raise
                context = max(SMALLEST_CONTEXT, context * 4 // 5)
            else:
                return prompt, cap

    async def _usage(self, asked: _Exchange, budget: Budget) -> Usage:
        metered = asked.completion.metered
        sent = metered.input or asked.prompt.tokens
        # Reasoning that we never see can use up the cap.
        guess = asked.cap if asked.completion.problem == CUT_OFF else estimate_tokens(asked.completion.content)
        written = guess if metered.output is None else metered.output
        cost = partial(price, self._spec, self._server.url, sent, written, metered.cached)
        if self._spec.usd_per_million:
            usd = cost()
        elif metered.usd is not None or (self._server.is_local and budget.usd is None):
            usd = metered.usd
        else:
            usd = await asyncio.to_thread(cost)
        return Usage(tokens=sent + written, usd=usd or 0.0)

    def _was_cut(self, asked: _Exchange) -> bool:
        """Prose never packs six characters into a token. Ollama keeps half its context, so 1,000 tokens at least."""
        counted = asked.completion.metered.input or 0
        claimed = self._server.is_local and self._spec.context_tokens is not None
        return claimed and 1000 <= counted < len(asked.prompt.instructions + asked.prompt.task) // 6
