"""Every request of the product leaves through `Http`: `fetch` asks once, and `send` asks a service until it answers."""

import asyncio
import json as jsonlib
import math
import os
import random
import ssl
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

import httpx
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type

from adapters.http import pacing
from adapters.http.addresses import Refused, endpoint, permit
from adapters.http.body import Hear, read_body
from adapters.http.connections import Connections, Resolve, look_up
from adapters.http.credentials import HIDDEN, scrub, secrets_in
from adapters.http.reply import NoReply, Reply, TooLarge
from orchestrator.errors import BadReply, ServiceError
from orchestrator.masking.addresses import mask_address
from orchestrator.ports.call import Call
from orchestrator.version import __version__

__all__ = ["Allowance", "GaveUp", "Http", "NoReply", "Refused", "Reply", "Service", "may_pass", "no_wait"]

PRODUCT = "research-loop"
FIRST_WAIT = 0.5
"""Seconds before the second try. It doubles with each further one."""
MAX_WAIT = 60.0
"""A service that asks for a longer wait is not tried again: the run pauses, and can be resumed."""
MAX_ERROR_BYTES = 100_000


def may_pass(reply: Reply) -> bool:
    return reply.status in (408, 429) or reply.status >= 500


def contact() -> str:
    given = "".join(filter(str.isprintable, os.environ.get("RESEARCH_CONTACT", ""))).strip()
    return given.encode("ascii", "ignore").decode()


def user_agent() -> str:
    """Who we are and, if the user has said, how a site's owner can reach them. Wikimedia asks for that."""
    about = contact() or "a research tool that reads on a user's request"
    return f"{PRODUCT}/{__version__} ({about}) httpx/{httpx.__version__}"


async def no_wait(seconds: float) -> None:
    """For tests: `Http(sleep=no_wait)`."""


@dataclass(frozen=True, slots=True)
class Allowance:
    """A rate that a service counts over a span of time. Unlike an even pace, a span's worth may be used at once."""

    name: str
    """As in `limits.per_minute`."""
    per_minute: float
    seconds: float
    cost: int = 1
    """Of this request."""
    owner: str = ""
    """Who counts, where that is not one server."""


@dataclass(frozen=True, slots=True)
class Service:
    """How to treat one service."""

    name: str
    """As in `requests` and in `limits.per_minute`."""
    per_minute: float | None = None
    timeout: float = 30.0
    """Seconds for one whole try."""
    max_bytes: int = 2_000_000
    should_retry: Callable[[Reply], bool] = may_pass
    deadline: float | None = None
    """Seconds for all tries together, from the start of the first."""
    tries: int = 4
    trusted: bool = True
    """False when a stranger supplied the address, which must then be public or in `allow_hosts`."""
    at_once: int | None = None
    asked_wait: Callable[[Reply], float | None] = lambda reply: reply.retry_after
    listening: Callable[[], AbstractAsyncContextManager[Hear | None]] = nullcontext
    """Entered for each try. What it gives is told a good reply's body as that comes."""
    allowance: Allowance | None = None


class GaveUp(ServiceError):
    """The tries ran out, or another could not help."""

    def __init__(self, message: str, reply: Reply | None = None, *, may_pass: bool = True) -> None:
        super().__init__(message)
        self.reply = reply
        """What the last try got, if anything."""
        self.may_pass = may_pass


class _TryAgain(Exception):
    def __init__(self, reason: str, reply: Reply | None = None, asked: float | None = None) -> None:
        super().__init__(reason)
        self.reply, self.asked = reply, asked


class Http:
    """One for each event loop."""

    def __init__(self, *, sleep: pacing.Sleep = asyncio.sleep, resolve: Resolve = look_up) -> None:
        self._sleep = sleep
        self._connections = Connections(resolve)

    async def aclose(self) -> None:
        await self._connections.aclose()

    async def send(
        self,
        call: Call,
        service: Service,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        params: Mapping[str, str | int] | None = None,
        json: Any = None,
        secret_params: Mapping[str, str] | None = None,
        cookies: httpx.Cookies | None = None,
    ) -> Reply:
        """The first reply that is not to be retried, whatever its status. Raises `ServiceError` when there is none."""
        ends = math.inf

        async def once() -> Reply:
            nonlocal ends
            async with self.turn(call, service, url):
                ends = min(ends, time.monotonic() + (service.deadline or math.inf))
                seconds = max(0.0, min(service.timeout, ends - time.monotonic()))
                try:
                    async with asyncio.timeout(seconds), service.listening() as hear:
                        reply = await self.fetch(
                            call,
                            service,
                            method,
                            url,
                            headers=headers,
                            params=params,
                            json=json,
                            secret_params=secret_params,
                            hear=hear,
                            cookies=cookies,
                        )
                except TimeoutError:
                    raise _TryAgain(f"timed out: no whole reply within {seconds:.3g} s") from None
                except NoReply as error:
                    if error.may_pass:
                        raise _TryAgain(str(error)) from None
                    raise
            if not service.should_retry(reply):
                return reply
            asked = service.asked_wait(reply)
            if reply.status == 429 and asked and asked <= MAX_WAIT:
                self.hold_back(service, url, asked)
            raise _TryAgain(reply.summary, reply, asked)

        def stop(state: RetryCallState) -> bool:
            wait = state.upcoming_sleep
            return state.attempt_number >= service.tries or wait > MAX_WAIT or time.monotonic() + wait >= ends

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(_TryAgain), wait=_wait, stop=stop, sleep=self._sleep, reraise=True
        )
        who = f"{service.name} at {place[0]}:{place[1]}" if (place := endpoint(url)) else service.name
        try:
            return await retrying(once)
        except _TryAgain as last:
            tries = retrying.statistics["attempt_number"]
            after = f" after {tries} tries" if tries > 1 else ""
            wait = f" and asks for a wait of {last.asked:,.0f} s" if last.asked and last.asked > MAX_WAIT else ""
            raise GaveUp(f"{who} failed{after}{wait}: {last}", last.reply) from None
        except TooLarge as error:
            raise BadReply(f"{who} sent a reply that is {error}") from None
        except (NoReply, Refused) as error:
            raise GaveUp(f"{who} failed: {error}", may_pass=False) from None

    @asynccontextmanager
    async def turn(self, call: Call, service: Service, url: str) -> AsyncIterator[None]:
        """Wait until the service may be asked, by its rate and its cap on requests in flight."""
        key = (service.name, endpoint(url))
        counter = (service.allowance and service.allowance.owner) or key
        async with pacing.turn(counter, service.at_once) if service.at_once else nullcontext():
            rates = call.settings.limits.per_minute
            await pacing.pace(key, rates.get(service.name, service.per_minute), self._sleep)
            if its := service.allowance:
                amount = rates.get(its.name, its.per_minute) * its.seconds / 60
                await pacing.ration(its.owner or (its.name, key), its.cost / amount, its.seconds, self._sleep)
            yield

    def hold_back(self, service: Service, url: str, seconds: float) -> None:
        """Give no run a turn at the service for this long."""
        pacing.hold_back((service.name, endpoint(url)), seconds)

    async def fetch(
        self,
        call: Call,
        service: Service,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        params: Mapping[str, str | int] | None = None,
        json: Any = None,
        secret_params: Mapping[str, str] | None = None,
        cut: bool = False,
        hear: Hear | None = None,
        cookies: httpx.Cookies | None = None,
    ) -> Reply:
        """One request, under the caller's own deadline and turn. Raises `Refused` or `NoReply`.

        With `cut`, a body past the service's `max_bytes` is cut short and not refused.
        `secret_params` join the address only as it leaves: neither the record nor the reply has them.
        `cookies` gives the request those that it has for the address, and takes those of the reply.
        """
        body = "" if json is None else jsonlib.dumps(json, ensure_ascii=False, separators=(",", ":"))
        content = body.encode(errors="replace")
        secrets = secrets_in({**(headers or {}), **(secret_params or {})})
        permit(url, call.settings, trusted=service.trusted)
        try:
            request = _request(method, url, headers, params, content)
            url = str(request.url)
            if secret_params:
                request.url = request.url.copy_merge_params(secret_params)
            if cookies:
                request.headers.encoding = "utf-8"  # a cookie may name a town, and httpx has settled on ASCII
                cookies.set_cookie_header(request)
            record = partial(call.sending, service.name, method, mask_address(url), content.decode())
            leave = permit(url, call.settings, trusted=service.trusted)  # again, as httpx has read the address
            async with self._connections.exchange(request, leave, call.settings, record) as response:
                if cookies is not None and "set-cookie" in response.headers:
                    response.request = request
                    cookies.extract_cookies(response)
                ok = response.is_success
                limit = service.max_bytes if ok else min(service.max_bytes, MAX_ERROR_BYTES)
                data = await read_body(response, limit, cut=cut or not ok, hear=hear if ok else None)
        except (httpx.InvalidURL, UnicodeError):
            raise Refused("refused: the address is malformed") from None
        except (httpx.TransportError, ssl.SSLError) as error:
            raise _no_reply(error, secrets) from None
        # A short key such as "ollama" may be an honest word of a good reply. In an error it is an echo.
        echoes = tuple(secret for secret in secrets if len(secret) >= (12 if ok else 6))
        for secret in echoes:
            data = data.replace(secret.encode(), HIDDEN.encode())
        received = response.headers
        if echoes:
            received = httpx.Headers([(k, scrub(v, echoes)) for k, v in received.multi_items()], encoding="utf-8")
        return Reply(response.status_code, received, data, url, secrets)


def _request(
    method: str, url: str, headers: Mapping[str, str] | None, params: Mapping[str, str | int] | None, content: bytes
) -> httpx.Request:
    sent = httpx.Headers({"User-Agent": user_agent(), "Accept": "application/json", "Accept-Encoding": "gzip"})
    if content:
        sent["Content-Type"] = "application/json"
    sent.update(headers or {})
    target = httpx.URL(url.partition("#")[0])
    return httpx.Request(method, target.copy_merge_params(params) if params else target, headers=sent, content=content)


def _wait(state: RetryCallState) -> float:
    last = state.outcome.exception() if state.outcome else None
    if isinstance(last, _TryAgain) and last.asked is not None:
        return last.asked
    return FIRST_WAIT * 2.0 ** (state.attempt_number - 1) * random.uniform(0.75, 1)


def _no_reply(error: Exception, secrets: tuple[str, ...]) -> NoReply:
    if isinstance(error, httpx.LocalProtocolError):  # its text would quote the header
        return NoReply("a header of the request is malformed", may_pass=False)
    detail = scrub(str(error), secrets)[:200]
    if "certificate" in detail.lower():
        why = detail.rpartition("verify failed: ")[2].partition(" (_ssl.c")[0].rstrip(".")
        advice = "; name a private authority's file in SSL_CERT_FILE" if "issuer" in why or "signed" in why else ""
        return NoReply(f"its certificate is not trusted ({why}{advice})", may_pass=False)
    if "WRONG_VERSION_NUMBER" in detail or "record layer failure" in detail:
        return NoReply("it does not speak https; its address may start with http://", may_pass=False)
    if isinstance(error, httpx.ProxyError):
        return NoReply(f"the proxy answered {detail}", may_pass=not detail.startswith("4"))
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        return NoReply(f"could not connect{f' ({detail})' if 'SSL' in detail else ''}", may_pass=True)
    return NoReply("the connection broke before the whole reply came", may_pass=True, reached=True)
