"""One request to TypeSafe's System One API: where it goes, what it costs, and what a refusal means."""

import os
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

from adapters.http.client import Allowance, Http, Reply, Service, may_pass
from adapters.http.credentials import secret_from_env
from adapters.judges.jev.wire import Answers, JevRequest, validated
from orchestrator import log
from orchestrator.errors import BadInput, BadReply, KeyRejected, ServiceError
from orchestrator.model.values import Usage
from orchestrator.ports.call import Call

KEY_VARIABLE = "TYPESAFE_API_KEY"
REQUEST_ID = "x-typesafe-request-id"
PER_MINUTE = 1200  # 40 a second are allowed, and a second's worth may go at once on top of the even pace
TOKENS = Allowance("jev_tokens", per_minute=6_000_000, seconds=1)
USD_PER_MILLION_INPUT = 0.042  # output is free
MAX_TOKENS = 30_000  # 64,000 are published, but one report found 32,000
MAX_REPLY_BYTES = 1_000_000


class TooManyTokens(ServiceError):
    """The request holds too many tokens. A smaller one may pass."""


@dataclass(slots=True)
class Tally:
    """What `research jev search` reports beyond the ranking and the verdict."""

    input_tokens: int = 0
    output_tokens: int = 0
    notes: list[str] = field(default_factory=list)


def cost(input_tokens: int, output_tokens: int = 0) -> Usage:
    return Usage(tokens=input_tokens + output_tokens, usd=input_tokens * USD_PER_MILLION_INPUT / 1e6)


class SystemOne:
    """The service that the environment names."""

    def __init__(self, http: Http, *, timeout: float, deadline: float, tally: Tally | None, tries: int = 4) -> None:
        key = secret_from_env(KEY_VARIABLE)
        if not key:
            raise BadInput(f"The judge 'jev' needs a key. Set {KEY_VARIABLE}, or choose another judge.")
        self.url = _endpoint(os.environ.get("TYPESAFE_BASE_URL", "").strip() or "https://api.typesafe.ai")
        self._model = os.environ.get("TYPESAFE_DEFAULT_MODEL", "").strip() or "jev-latest"
        self._headers = {"Authorization": f"Bearer {key}", "Accept": "application/json"}
        self._http, self._tally = http, tally
        self._service = Service(
            "jev",
            per_minute=PER_MINUTE,
            timeout=timeout,
            deadline=deadline,
            tries=tries,
            max_bytes=MAX_REPLY_BYTES,
            should_retry=_may_pass,
        )

    async def ask(self, request: JevRequest, call: Call) -> Answers:
        estimate = request.tokens()
        call.afford(cost(estimate))
        body = {"model": self._model, **request.body()}
        service = replace(self._service, allowance=replace(TOKENS, cost=estimate))
        reply = await self._http.send(call, service, "POST", self.url, headers=self._headers, json=body)
        if reply.status != 200:
            raise _refusal(reply)
        data: Any = None
        try:
            data = reply.json()
        finally:
            self._spend(data, estimate, call)
        if not isinstance(data, dict) or not isinstance(data.get("answers"), dict):
            # A gateway may wrap the service's refusal in a reply of its own.
            raise _refusal(reply) if _too_large(reply) else BadReply(f"Jev's reply holds no answers{_trace(reply)}")
        try:
            answers = validated(request, data)
        except BadReply as error:
            raise type(error)(f"Jev's reply is not usable: {error}{_trace(reply)}") from None
        log.info("jev_answered", model=answers.model, request_id=reply.headers.get(REQUEST_ID))
        return answers

    def _spend(self, data: Any, estimate: int, call: Call) -> None:
        """The counts are optional, and a request that went uncounted was not free."""
        usage = data.get("usage") if isinstance(data, dict) else None
        counts = {k: v for k, v in usage.items() if type(v) is int and 0 <= v < 1e9} if isinstance(usage, dict) else {}
        sent, written = counts.get("input_tokens", estimate), counts.get("output_tokens", 0)
        call.spend(cost(sent, written))
        if self._tally:
            self._tally.input_tokens += sent
            self._tally.output_tokens += written


def _endpoint(base: str) -> str:
    """People give the root, as the SDK wants, but also the root with /v1, or a gateway's whole address."""
    try:
        parts = urlsplit(base)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or "@" in parts.netloc or parts.query or parts.fragment:
        raise BadInput("TYPESAFE_BASE_URL must be an http:// or https:// address with no password and no query.")
    base = base.rstrip("/")
    return base if base.endswith(("/systemone", "/decisions")) else f"{base.removesuffix('/v1')}/v1/systemone"


def _too_large(reply: Reply) -> bool:
    # The whole body, since gateways wrap the error in a string. Not a 422's, which may echo what we sent.
    return reply.status == 413 or (reply.status != 422 and b"max_tokens_exceeded" in reply.body)


def _may_pass(reply: Reply) -> bool:
    return may_pass(reply) and not _too_large(reply)


def _trace(reply: Reply) -> str:
    name = reply.headers.get(REQUEST_ID)
    return f" (request {name[:80]})" if name else ""


def _refusal(reply: Reply) -> ServiceError:
    echoes_state = reply.status == 422 and '"input"' in reply.message
    said = f"{'HTTP 422' if echoes_state else reply.summary}{_trace(reply)}"
    if reply.status == 402:
        return KeyRejected(f"Jev wants more credit for the key in {KEY_VARIABLE} ({said})")
    if reply.status in (401, 403):
        return KeyRejected(f"Jev rejected the key in {KEY_VARIABLE} ({said})")
    if _too_large(reply):
        return TooManyTokens(f"Jev found the request too large{_trace(reply)}")
    if reply.status == 404 or 300 <= reply.status < 400:
        return ServiceError(f"Jev was not found ({said}); check TYPESAFE_BASE_URL and TYPESAFE_DEFAULT_MODEL")
    return ServiceError(f"Jev refused the request ({said})")
