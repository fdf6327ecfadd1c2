"""Connections, each tied to the one IP address that was checked for it.

httpx's own pool looks at every connection and every waiter on each request, and picks the address out of our sight.
So each connection here is an httpx transport of its own, and the idle ones wait in a stack for each origin.
There is no `httpx.Client`, and hence no cookie jar, no .netrc and no redirect that we did not follow ourselves.
"""

import os
import re
import socket
import ssl
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from urllib.request import getproxies, proxy_bypass

import httpx

from adapters.http.addresses import Permit, allowed_in_private_mode, endpoint, is_loopback, literal, looks_local
from adapters.http.reply import NoReply
from adapters.http.threads import detached
from orchestrator.model.settings import Settings

Resolve = Callable[[str], Awaitable[Sequence[str]]]
"""A name's IP addresses. Raises `socket.gaierror`."""

MAX_IDLE = 128
IDLE_SECONDS = 20.0
NEXT_ADDRESS_SECONDS = 3.0
_Route = tuple[str, bytes, str]  # scheme, host and port, proxy


async def look_up(host: str) -> list[str]:
    found = await detached(lambda: socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
    # IPv4 first: many networks hand out IPv6 addresses that they cannot route.
    return sorted(dict.fromkeys(str(entry[4][0]) for entry in found), key=lambda address: ":" in address)


@dataclass(slots=True)
class _Connection:
    transport: httpx.AsyncHTTPTransport
    address: str | None
    """None behind a proxy."""
    idle_since: float = 0.0


class Connections:
    def __init__(self, resolve: Resolve = look_up) -> None:
        self._resolve = resolve
        self._idle: dict[_Route, list[_Connection]] = {}  # the route least recently used comes first
        self._idle_count = 0

    @asynccontextmanager
    async def exchange(
        self, request: httpx.Request, permit: Permit, settings: Settings, before: Callable[[], Awaitable[None]]
    ) -> AsyncIterator[httpx.Response]:
        """Check the address, await `before`, and send. Raises `Refused`, `NoReply` or httpx's errors."""
        proxy = self._proxy(request.url, permit, settings)
        route = (request.url.scheme, request.url.netloc, proxy)
        addresses: Sequence[str | None]
        if proxy:
            await self._check_behind_proxy(permit)
        if idle := self._take(route, permit):
            addresses = [idle.address]
        else:
            addresses = [None] if proxy else await self._addresses(permit)
        connection = idle
        try:
            await before()
            for left, address in zip(range(len(addresses) - 1, -1, -1), addresses, strict=True):
                connection = idle or _Connection(self._transport(route), address)
                try:
                    response = await connection.transport.handle_async_request(_aimed(request, address, left > 0))
                    break
                except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                    if proxy and not re.search(r"(?i)ssl|certificate", str(error)):
                        reason = f"could not connect through the proxy at {httpx.URL(proxy).netloc.decode()}"
                        raise NoReply(reason, may_pass=True) from None
                    if not left:
                        raise
            try:
                yield response
            finally:
                await response.aclose()
        except BaseException:
            if connection:
                await connection.transport.aclose()
            raise
        if connection:
            await self._keep(route, connection)

    async def aclose(self) -> None:
        idle, self._idle, self._idle_count = self._idle, {}, 0
        for stack in idle.values():
            for connection in stack:
                await connection.transport.aclose()

    def _take(self, route: _Route, permit: Permit) -> _Connection | None:
        """An idle connection is checked like a new one: it may have been opened for a run with more allowances."""
        if not (stack := self._idle.get(route)):
            return None
        newest = stack[-1]
        if time.monotonic() - newest.idle_since > IDLE_SECONDS or (
            newest.address and not permit.covers(newest.address)
        ):
            return None
        return self._remove(route, -1)

    async def _keep(self, route: _Route, connection: _Connection) -> None:
        connection.idle_since = time.monotonic()
        self._idle[route] = [*self._idle.pop(route, ()), connection]
        self._idle_count += 1
        while self._idle:
            oldest = next(iter(self._idle))
            if self._idle_count <= MAX_IDLE and time.monotonic() - self._idle[oldest][0].idle_since <= IDLE_SECONDS:
                break
            await self._remove(oldest, 0).transport.aclose()

    def _remove(self, route: _Route, position: int) -> _Connection:
        connection = self._idle[route].pop(position)
        self._idle_count -= 1
        if not self._idle[route]:
            del self._idle[route]
        return connection

    async def _addresses(self, permit: Permit) -> list[str]:
        host = permit.place[0]
        try:
            found = [host] if literal(host) else await self._resolve(host)
        except (OSError, UnicodeError) as error:
            passing = isinstance(error, OSError) and error.errno == socket.EAI_AGAIN
            raise NoReply(f"the name {host} could not be looked up", may_pass=passing) from None
        if not (allowed := [address for address in found if permit.covers(address)]):
            raise permit.refusal()
        return allowed[:4]

    async def _check_behind_proxy(self, permit: Permit) -> None:
        """The proxy picks the address, so all of them must pass. Where only it can look names up, judge the name."""
        host = permit.place[0]
        if not permit.public_only or literal(host):
            return
        if looks_local(host):
            raise permit.refusal()
        try:
            found = await self._resolve(host)
        except (OSError, UnicodeError):
            return
        if not all(map(permit.covers, found)):
            raise permit.refusal()

    def _proxy(self, url: httpx.URL, permit: Permit, settings: Settings) -> str:
        proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        host, port = permit.place
        if not proxy or proxy_bypass(f"{host}:{port}"):
            return ""
        proxy = proxy if "://" in proxy else f"http://{proxy}"
        place = endpoint(proxy)
        if settings.private and not allowed_in_private_mode(place, settings):
            return ""
        # Another machine's loopback is not the one that was meant, and a local proxy may hand on to such a machine.
        if is_loopback(host) and (settings.private or not (place and is_loopback(place[0]))):
            return ""
        if place is None:
            raise NoReply("the proxy set in the environment is not an http:// or https:// address", may_pass=False)
        return proxy

    def _transport(self, route: _Route) -> httpx.AsyncHTTPTransport:
        scheme, _, proxy = route
        secure_proxy = proxy.lower().startswith("https:")
        return httpx.AsyncHTTPTransport(
            verify=self._certificates if scheme == "https" else self._no_certificates,
            proxy=httpx.Proxy(proxy, ssl_context=self._certificates if secure_proxy else None) if proxy else None,
            limits=httpx.Limits(keepalive_expiry=None),
        )

    @cached_property
    def _proxies(self) -> dict[str, str]:
        return getproxies()

    @cached_property
    def _certificates(self) -> ssl.SSLContext:
        if sys.platform in ("darwin", "win32"):  # elsewhere truststore reads OpenSSL's files anew for each connection
            import truststore

            context: ssl.SSLContext = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        else:
            context = ssl.create_default_context()
        # Left to itself, OpenSSL passes over a bad file in silence, and the other systems never look at the variable.
        if file := os.environ.get("SSL_CERT_FILE"):
            try:
                context.load_verify_locations(file)
            except OSError:
                raise NoReply(f"SSL_CERT_FILE names {file}, which is not a PEM file", may_pass=False) from None
        return context

    @cached_property
    def _no_certificates(self) -> ssl.SSLContext:
        """httpx wants a context even for plain http. This one trusts nobody, and so costs nothing to load."""
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _aimed(request: httpx.Request, address: str | None, others_left: bool) -> httpx.Request:
    """The request, bound for the checked address. The Host header and the certificate still go by the name."""
    host = request.url.raw_host.decode()
    if address is None or address == host:
        return request
    return httpx.Request(
        request.method,
        request.url.copy_with(host=address),
        headers=request.headers,
        stream=request.stream,
        extensions={
            "sni_hostname": host.rstrip("."),
            "timeout": {"connect": NEXT_ADDRESS_SECONDS if others_left else None},
        },
    )
