"""One model on one chat server: where it is, which parameters it takes, and what to say when it fails."""

import math
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from adapters.chat import ollama, refusals
from adapters.chat.completions import CUT_OFF, Completion, Failure, completion_in, failure_in
from adapters.chat.prompt import Prompt
from adapters.chat.streams import Stream
from adapters.chat.turns import Silent, Turns
from adapters.http.addresses import check_private_mode
from adapters.http.client import GaveUp, Http, NoReply, Refused, Reply, Service
from adapters.http.model_server import KEY, ModelServer
from orchestrator.errors import BadInput, BadReply, KeyRejected, ServiceError, StoodAside
from orchestrator.model.settings import OLLAMA, ModelSpec
from orchestrator.model.values import Usage
from orchestrator.ports.call import Call
from orchestrator.ports.progress import Progress
from orchestrator.text.urls import host_of

OPENAI = "https://api.openai.com/v1"
MAX_BYTES = 8_000_000
"""A stream wraps each token in some 300 bytes."""
_PATH = "/chat/completions"
_NEW_RUN = "a changed setting needs a new run"
_TOKEN = 4
"""Characters, as a rule. No text averages twice as many."""


class TooLong(ServiceError):
    """The prompt and the cap together are more than the server takes."""


class _PastTheCap(Exception):
    """The server ignores the cap, and the model does not stop."""


@dataclass(frozen=True, slots=True)
class ChatRequest:
    prompt: Prompt
    cap: int
    worst: Usage
    """What one try costs if the model writes up to the cap."""


class ChatServer:
    def __init__(self, spec: ModelSpec, http: Http, progress: Progress) -> None:
        self._spec, self._http, self._progress = spec, http, progress
        base = spec.base_url or _base_url_from_env()
        by_name = not base and spec.names_ollama
        self._name = spec.name[len(OLLAMA) :].strip() if by_name else spec.name
        base = f"{ollama.address()}/v1" if by_name else base or OPENAI
        server = ModelServer(self._name, base, _PATH, spec.header_env, keyless=by_name)
        self.url, self._headers, self._host = server.url, server.headers, host_of(server.url)
        self.relay = server.relay
        """Where the server hands its requests on to, if anywhere."""
        self.is_ollama = by_name or server.is_ollama
        self.is_local = server.is_local or self.is_ollama
        self._who = f"model server at {urlsplit(self.url).netloc}"
        if self._host == host_of(OPENAI) and not self._headers:
            raise BadInput(
                f"The model '{spec.name}' would be asked at {self._host}, which needs {KEY}. For Ollama, name it "
                f"{OLLAMA}{spec.name}; for another server, set model.base_url or OPENAI_BASE_URL."
            )
        at_once = ollama.serves_at_once() if self.is_ollama else None
        self._turns = Turns(self.url, spec.timeout, at_once=at_once, may_queue=self.is_local)
        self._looked_up = not self.is_local or bool(self.relay)
        self._small = False
        self._refused: set[str] = set()
        self._thinks_too_long = False

    @property
    def addresses(self) -> tuple[str, ...]:
        return (self.url, self.relay) if self.relay else (self.url,)

    async def look_up(self, call: Call) -> None:
        """Whether the server runs the model itself. Any local one may be an Ollama, so each is asked.

        Raises `BadInput`, or `ServiceError` if it is down.
        """
        if not self._looked_up:
            root = self.url.partition("?")[0].removesuffix(_PATH).removesuffix("/v1")
            try:
                models = await ollama.installed(self._http, root, self._headers, call)
            except GaveUp as error:
                if self.is_ollama or call.settings.private or _takes_no_connection(error):
                    raise self._gave_up(error) from None
                models = None  # some other server, which makes nothing of the question
            entry = ollama.entry_of(self._name, models or [])
            if not entry and self.is_ollama and models is not None:
                raise ollama.not_there(self._name, models)
            self.relay, self._looked_up = (entry and entry.remote_host) or "", True
            self._small = bool(entry and entry.is_small)
        for address in self.addresses:
            check_private_mode(address, call.settings, f"the model '{self._spec.name}'")

    async def runs_small_model(self, call: Call) -> bool:
        if self.is_ollama:
            await self.look_up(call)
        return self._small

    async def complete(self, request: ChatRequest, call: Call) -> Completion:
        """A request that the server refuses for one parameter is made again without it, as are all later ones."""
        if self.is_ollama or call.settings.private or request.prompt.confidential:
            await self.look_up(call)
        if self.relay and request.prompt.confidential:
            raise StoodAside(
                f"the model '{self._spec.name}' runs at {host_of(self.relay) or 'another host'}, not on this server, "
                "and is sent nothing confidential"
            )
        async with self._turns.turn(call):
            while True:
                body = self._body(request.prompt, request.cap)
                # The body, not `_refused`, says what was tried: another run may learn the same meanwhile.
                sent = refusals.refusable(body)
                if isinstance(outcome := await self._send(body, sent, request, call), Completion):
                    thought = "{" not in outcome.content or outcome.content.lstrip().startswith("<think")
                    self._thinks_too_long |= outcome.problem == CUT_OFF and thought
                    return outcome
                refused = refusals.refused_parameter(outcome, sent)
                if refused is None or self._refused | {refused} >= set(self._cap_names()):
                    raise self._error(outcome)
                self._refused |= {refused, "stream_options"} if refused == "stream" else {refused}

    async def _send(
        self, body: dict[str, Any], sent: list[str], request: ChatRequest, call: Call
    ) -> Completion | Failure:
        """With its retries. Each try must fit the budget, and one that may have been billed counts at its worst."""
        stream = Stream()

        @asynccontextmanager
        async def listening() -> AsyncIterator[Callable[[bytes], None]]:
            nonlocal stream
            call.afford(request.worst)
            stream, task = Stream(), f"{self._name} is writing"

            def hear(data: bytes) -> None:
                if stream.feed(data):
                    heard()
                    if stream.characters:
                        self._progress(task, stream.characters // _TOKEN, None, "tokens")
                if stream.characters > 2 * _TOKEN * request.cap:
                    raise _PastTheCap

            try:
                async with self._turns.silence() as heard:
                    yield hear
            except BaseException as error:
                if not isinstance(error, Refused | _PastTheCap) and (not isinstance(error, NoReply) or error.reached):
                    call.spend(request.worst)
                raise
            finally:
                if stream.characters:
                    self._progress(task, stream.characters // _TOKEN, stream.characters // _TOKEN, "tokens")

        def failure(reply: Reply) -> Failure | None:
            return failure_in(stream.whole(reply))

        def worth_retrying(reply: Reply) -> bool:
            if (failed := failure(reply)) and (failed.billed or stream.characters):
                call.spend(request.worst)
            return failed is not None and refusals.may_pass(failed, sent, reply)

        service = Service(
            "model",
            timeout=math.inf,
            max_bytes=MAX_BYTES,
            should_retry=worth_retrying,
            asked_wait=lambda reply: failed.wait if (failed := failure(reply)) else None,
            listening=listening,
        )
        try:
            reply = await self._http.send(call, service, "POST", self.url, headers=self._headers, json=body)
        except _PastTheCap:
            return Completion(problem=CUT_OFF)
        except Silent:
            limit = f"{self._spec.timeout:g} s, the limit of model.timeout"
            raise StoodAside(f"the model timed out: it wrote nothing for {limit}") from None
        except GaveUp as error:
            if error.reply and error.reply.ok and (failed := failure(error.reply)):
                raise ServiceError(f"{self._who} kept failing: {failed.summary}") from None
            raise self._gave_up(error) from None
        return failure(reply) or completion_in(stream.whole(reply))

    def _body(self, prompt: Prompt, cap: int) -> dict[str, Any]:
        lead = [{"role": "system", "content": prompt.instructions}]
        if "system" in self._refused:
            lead = [{"role": "user", "content": prompt.instructions}, {"role": "assistant", "content": "OK"}]
        schema = {"name": prompt.schema_name, "strict": True, "schema": prompt.schema}
        optional = {
            "response_format": {"type": "json_schema", "json_schema": schema},
            "stream": True,
            "stream_options": {"include_usage": True},
            # Ollama's own default is 1, whatever the model's.
            "temperature": 0 if self.is_ollama and self._spec.temperature is None else self._spec.temperature,
            "reasoning_effort": self._spec.reasoning_effort or self._least_thinking(),
            # Or OpenRouter may pick a provider that ignores the schema.
            "provider": {"require_parameters": True} if self._host == "openrouter.ai" else None,
        }
        return {
            "model": self._name,
            "messages": [*lead, {"role": "user", "content": prompt.task}],
            next(name for name in self._cap_names() if name not in self._refused): cap,
            **{name: value for name, value in optional.items() if value is not None and name not in self._refused},
        }

    def _least_thinking(self) -> str | None:
        """Ollama's models think by default, for minutes on a CPU. Others may, until that has once used up the cap."""
        if not self.is_ollama and not self._thinks_too_long:
            return None
        return "low" if "gpt-oss" in self._name.lower() else "none"

    def _cap_names(self) -> tuple[str, ...]:
        """OpenAI's reasoning models refuse `max_tokens`. Ollama ignores the newer name, and so would set no cap."""
        openai = self._host.endswith((host_of(OPENAI), ".openai.azure.com"))
        first = self._spec.cap_parameter or ("max_completion_tokens" if openai else "max_tokens")
        return first, "max_completion_tokens" if first == "max_tokens" else "max_tokens"

    def _error(self, failure: Failure) -> ServiceError:
        said = failure.summary.rstrip(".")
        if failure.moderated:
            return BadReply("the model server's content filter refused the passages")
        if failure.no_credit or failure.status == 402:
            return KeyRejected(f"{self._who} wants more credit for {KEY} ({said})")
        if failure.bad_key or failure.status in (401, 403):
            names = [KEY] * ("Authorization" in self._headers) + list(self._spec.header_env.values())
            what = f"rejected {' or '.join(dict.fromkeys(names))}" if names else f"wants a key; set {KEY}"
            return KeyRejected(f"{self._who} {what} ({said})")
        if failure.too_long:
            return TooLong(f"{self._who} finds the prompt too long; set model.context_tokens for a new run ({said})")
        if failure.status in (404, 405) or failure.status < 400:
            advice = f"check the model's name, '{self._name}', and its base_url, which usually ends in /v1"
            pull = ". `ollama pull` fetches a missing model" if self.is_ollama else ""
            return ServiceError(f"{self._who} answered {said}; {advice} ({_NEW_RUN}){pull}")
        return ServiceError(f"{self._who} answered {said}")

    def _gave_up(self, error: GaveUp) -> ServiceError:
        if self.is_local and _takes_no_connection(error):
            start = "Ollama with `ollama serve`" if self.is_ollama else "it"
            return ServiceError(f"{self._who} takes no connection; start {start}")
        return error


def _takes_no_connection(error: GaveUp) -> bool:
    return error.reply is None and str(error).endswith("could not connect")


def _base_url_from_env() -> str:
    with suppress(ValidationError):
        return ModelSpec(name="any", base_url=os.environ.get("OPENAI_BASE_URL", "").strip() or None).base_url or ""
    raise BadInput("OPENAI_BASE_URL must start with http:// or https://, and hold no user name or password.")
