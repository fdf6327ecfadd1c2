"""Sizes each request to the context and the budget, and accounts for what it cost."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from adapters.chat.completions import CUT_OFF, Completion
from adapters.chat.prices import price
from adapters.chat.prompt import Prompt, Room, estimate_tokens
from adapters.chat.server import ChatRequest, ChatServer, TooLong
from adapters.http.client import Http
from adapters.services import Services
from orchestrator.errors import BadInput, BadReply, BudgetSpent, ServiceError
from orchestrator.model.settings import Budget, ModelSpec, Settings
from orchestrator.model.values import Usage
from orchestrator.ports.call import Call
from orchestrator.ports.progress import Progress, silent

LOCAL_CONTEXT = 4096
"""Ollama's own default, past which it cuts a prompt without a word."""
HOSTED_CONTEXT = 16_384
SMALLEST_CONTEXT = 512
MAX_CAP = 4096
"""Far more than an answer takes, because reasoning counts too. A second try gets twice as much."""
_open: dict[tuple[int, str], "ChatModel"] = {}


@dataclass(frozen=True, slots=True)
class Length:
    """The characters that a prompt is worth, unless the user has set `context_tokens`. A CPU reads slowly."""

    local: int
    hosted: int


@dataclass(frozen=True, slots=True)
class Exchange:
    prompt: Prompt
    content: str
    model: str
    was_cut: bool
    """The server seems to have read only part of the prompt."""


class ChatModel:
    """It remembers what its server refused, so all who name the same model should share one."""

    def __init__(self, spec: ModelSpec, http: Http, progress: Progress = silent) -> None:
        self._spec = spec
        self.server = ChatServer(spec, http, progress)
        self._context = spec.context_tokens or (LOCAL_CONTEXT if self.server.is_local else HOSTED_CONTEXT)

    @classmethod
    def shared(cls, settings: Settings, services: Services, role: str) -> "ChatModel":
        if not settings.model:
            raise BadInput(f"The {role} 'model' needs a 'model'.")
        if (key := (id(services), repr(settings.model))) not in _open:
            _open[key] = cls(settings.model, services.http, silent if services.patient else services.progress)
            services.on_close(partial(_open.__delitem__, key))
        return _open[key]

    async def prepare(self, call: Call) -> None:
        """Raises `BadInput`. A server that is down is left to pause the run, which keeps what was read meanwhile."""
        with suppress(ServiceError):
            await self.server.look_up(call)
        self.check_budget(call.settings.budget)

    def check_budget(self, budget: Budget) -> None:
        """Raises `BadInput` if a dollar budget could not be kept."""
        if budget.usd is not None and self._price(1, 1) is None:
            raise BadInput(
                f"budget.usd is set, but the price of the model '{self._spec.name}' is not known. Set "
                "model.usd_per_million: {input: …, output: …} (both 0 for a free one), or use budget.tokens."
            )

    async def ask(
        self, build: Callable[[Room], Prompt], length: Length, call: Call, *, again: bool = False
    ) -> Exchange:
        self.check_budget(call.settings.budget)
        characters = None if self._spec.context_tokens else length.local if self.server.is_local else length.hosted
        context = self._context
        while True:
            request = self._affordable(build, context, characters, call, again)
            pricing = asyncio.create_task(self._load_prices())
            try:
                completion = await self.server.complete(request, call)
                break
            except TooLong:
                context = min(context, request.prompt.tokens + request.cap) // 2
                if context < SMALLEST_CONTEXT:
                    raise
            finally:
                pricing.cancel()
        self._context = min(self._context, context)
        call.spend(await self._usage(request, completion, call.settings.budget))
        if was_cut := self._was_cut(request.prompt, completion):
            self._context = min(self._context, 2 * (completion.metered.input or 0))
        if completion.problem:
            raise BadReply(completion.problem)
        return Exchange(request.prompt, completion.content, completion.model or self._spec.name, was_cut)

    def _affordable(
        self, build: Callable[[Room], Prompt], context: int, characters: int | None, call: Call, again: bool
    ) -> ChatRequest:
        """The largest prompt and output cap that the context and the budget allow."""
        while True:
            cap = min(2 * MAX_CAP, context // 2) if again else min(MAX_CAP, max(context // 4, min(400, context // 3)))
            prompt = build(Room(context - cap, characters))
            priced = call.settings.budget.usd is not None or self._spec.usd_per_million
            worst = Usage(tokens=prompt.tokens + cap, usd=(priced and self._price(prompt.tokens, cap)) or 0.0)
            try:
                call.afford(worst)
            except BudgetSpent:
                if context <= SMALLEST_CONTEXT:
                    raise
                context = max(SMALLEST_CONTEXT, context * 4 // 5)
            else:
                return ChatRequest(prompt, cap, worst)

    def _price(self, sent: int, written: int, cached: int = 0) -> float | None:
        if self.server.is_ollama and not self.server.relay and not self._spec.usd_per_million:
            return 0.0
        return price(self._spec, self.server.url, sent, written, cached)

    async def _load_prices(self) -> None:
        """Once the request has left, so that the answer does not wait for them."""
        if not self.server.is_local:
            await asyncio.sleep(0.2)
            await asyncio.to_thread(self._price, 1, 1)

    async def _usage(self, request: ChatRequest, completion: Completion, budget: Budget) -> Usage:
        metered = completion.metered
        sent = metered.input or request.prompt.tokens
        # Reasoning that we never see can use up the cap.
        guess = request.cap if completion.problem == CUT_OFF else estimate_tokens(completion.content)
        written = guess if metered.output is None else metered.output
        cost = partial(self._price, sent, written, metered.cached)
        if self._spec.usd_per_million:
            usd = cost()
        elif metered.usd is not None or (self.server.is_local and budget.usd is None):
            usd = metered.usd
        else:
            usd = await asyncio.to_thread(cost)
        return Usage(tokens=sent + written, usd=usd or 0.0)

    def _was_cut(self, prompt: Prompt, completion: Completion) -> bool:
        """Prose never packs six characters into a token. Ollama keeps half its context, so 1,000 tokens at least."""
        claimed = self.server.is_local and self._spec.context_tokens is not None
        return claimed and 1000 <= (completion.metered.input or 0) < len(prompt.instructions + prompt.task) // 6
