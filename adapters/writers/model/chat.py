"""One model on one chat server: where it is, which parameters it takes, and what its refusals mean."""

import os
import re
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from adapters.http.addresses import is_public, literal, looks_local
from adapters.http.client import GaveUp, Http, Reply, Service
from adapters.http.model_server import KEY, ModelServer
from adapters.writers.model.completions import Completion, Failure, completion_in, failure_in
from adapters.writers.model.prompts import Prompt
from orchestrator.errors import BadInput, BadReply, KeyRejected, ServiceError
from orchestrator.model.settings import ModelSpec
from orchestrator.ports.call import Call
from orchestrator.text.urls import host_of

OPENAI = "https://api.openai.com/v1"
_PATH = "/chat/completions"
_NEW_RUN = "a changed setting needs a new run"

# How servers word the refusal of each thing that a request can do without. The cap can only change its name.
_REFUSALS = {
    "max_tokens": r"max_tokens",
    "max_completion_tokens": r"max_completion_tokens",
    "temperature": r"temperature",
    "reasoning_effort": r"reasoning[_. ]effort|not support thinking",
    "response_format": r"response[_ ]format|schema|structured[_ ]output|json mode|grammar",
    "provider": r"requested parameters",
    "system": r"system (role|message|prompt)|role.{0,40}'system'|developer instruction|roles must alternate",
}


class TooLong(ServiceError):
    """The prompt and the cap together are more than the server takes."""


class ChatServer:
    def __init__(self, spec: ModelSpec, http: Http) -> None:
        self._spec, self._http = spec, http
        server = ModelServer(spec.name, spec.base_url or _base_url_from_env(), _PATH, spec.header_env)
        self.url, self.addresses, self._headers = server.url, server.addresses, server.headers
        self._host = host = host_of(self.url)
        private = not is_public(host) if literal(host) else looks_local(host)
        self.is_ollama = server.is_ollama
        self.is_local = private or self.is_ollama
        self._who = f"model server at {urlsplit(self.url).netloc}"
        if host == host_of(OPENAI) and not self._headers:
            raise BadInput(
                f"The model '{spec.name}' would be asked at {host}, which needs {KEY}. For another server, set "
                "model.base_url or OPENAI_BASE_URL (Ollama: http://localhost:11434/v1)."
            )
        self._refused: set[str] = set()

    async def complete(self, prompt: Prompt, cap: int, call: Call) -> Completion:
        """A request that the server refuses for one parameter is made again without it, as are all later ones."""
        while True:
            body = self._body(prompt, cap)
            # The body, not `_refused`, says what was tried: another run may learn the same meanwhile.
            sent = [name for name in _REFUSALS if name in body or name == body["messages"][0]["role"]]
            seconds = self._spec.timeout
            service = Service("model", timeout=seconds, deadline=seconds, should_retry=partial(_worth_retrying, sent))
            try:
                reply = await self._http.send(call, service, "POST", self.url, headers=self._headers, json=body)
            except GaveUp as error:
                raise self._gave_up(error) from None
            if (failure := failure_in(reply)) is None:
                return completion_in(reply)
            refused = _refused_parameter(failure, sent)
            if refused is None or self._refused | {refused} >= set(self._cap_names()):
                raise self._error(failure)
            self._refused.add(refused)

    def _body(self, prompt: Prompt, cap: int) -> dict[str, Any]:
        lead = [{"role": "system", "content": prompt.instructions}]
        if "system" in self._refused:
            lead = [{"role": "user", "content": prompt.instructions}, {"role": "assistant", "content": "OK"}]
        schema = {"name": prompt.schema_name, "strict": True, "schema": prompt.schema}
        optional = {
            "response_format": {"type": "json_schema", "json_schema": schema},
            "temperature": self._spec.temperature,
            "reasoning_effort": self._spec.reasoning_effort,
            # Or OpenRouter may pick a provider that ignores the schema.
            "provider": {"require_parameters": True} if self._host == "openrouter.ai" else None,
        }
        return {
            "model": self._spec.name,
            "stream": False,
            "messages": [*lead, {"role": "user", "content": prompt.task}],
            next(name for name in self._cap_names() if name not in self._refused): cap,
            **{name: value for name, value in optional.items() if value is not None and name not in self._refused},
        }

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
        if failure.status in (401, 403):
            names = [KEY] * ("Authorization" in self._headers) + list(self._spec.header_env.values())
            what = f"rejected {' or '.join(dict.fromkeys(names))}" if names else f"wants a key; set {KEY}"
            return KeyRejected(f"{self._who} {what} ({said})")
        if failure.too_long:
            return TooLong(f"{self._who} finds the prompt too long; set model.context_tokens for a new run ({said})")
        if failure.status in (404, 405) or failure.status < 400:
            advice = f"check the model's name, '{self._spec.name}', and its base_url, which usually ends in /v1"
            pull = ". `ollama pull` fetches a missing model" if self.is_ollama else ""
            return ServiceError(f"{self._who} answered {said}; {advice} ({_NEW_RUN}){pull}")
        return ServiceError(f"{self._who} answered {said}")

    def _gave_up(self, error: GaveUp) -> ServiceError:
        if error.reply and error.reply.ok and (failure := failure_in(error.reply)):
            return ServiceError(f"{self._who} kept failing: {failure.summary}")
        if error.reply is None and "timed out" in str(error):
            return ServiceError(f"{error} (the limit is model.timeout; {_NEW_RUN})")
        if error.reply is None and self.is_local and str(error).endswith("could not connect"):
            start = "Ollama with `ollama serve`" if self.is_ollama else "it"
            return ServiceError(f"{self._who} takes no connection; start {start}")
        return error


def _base_url_from_env() -> str:
    with suppress(ValidationError):
        return ModelSpec(name="any", base_url=os.environ.get("OPENAI_BASE_URL", "").strip() or None).base_url or OPENAI
    raise BadInput("OPENAI_BASE_URL must start with http:// or https://, and hold no user name or password.")


def _worth_retrying(sent: list[str], reply: Reply) -> bool:
    failure = failure_in(reply)
    if failure is None or failure.no_credit or failure.too_long or _refused_parameter(failure, sent):
        return False
    if (advice := reply.headers.get("x-should-retry")) in ("true", "false"):
        return advice == "true"
    if failure.status == 402:
        return reply.retry_after is not None
    return failure.status in (408, 409, 429) or failure.status >= 500


def _refused_parameter(failure: Failure, sent: list[str]) -> str | None:
    """The first that the message names: it may go on to name the one to use, or echo the whole request."""
    # Some servers let their own validation escape as a 500, and OpenRouter says 404 when no provider fits.
    statuses = (400, 404, 422, 500, 501) if "provider" in sent else (400, 422, 500, 501)
    if failure.status not in statuses or failure.too_long:
        return None
    said = f"{failure.parameter} {failure.summary}"
    named = [(found.start(), name) for name in sent if (found := re.search(_REFUSALS[name], said, re.IGNORECASE))]
    return min(named)[1] if named else None
