"""Ask a site for its manifest, and no more often than needed."""

import asyncio
import hashlib
import json
import time
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from adapters.http.addresses import same_origin
from adapters.http.client import GaveUp, Http, Reply, Service
from adapters.http.credentials import fingerprint, headers_from_env
from adapters.sources.agentize.manifest import DISCOVERY_PATH, Interface, Invalid, origin_of, validate
from adapters.sources.agentize.options import SiteOptions
from adapters.sources.agentize.wire import JSON, is_html, json_of, quoted
from orchestrator.errors import BadInput, KeyRejected, ServiceError
from orchestrator.model.values import Value
from orchestrator.ports.call import Call
from orchestrator.ports.manifests import Manifests

REUSE_SECONDS = 3600.0
FAILURE_SECONDS = 10.0
"""Questions that start together do not all arrive before a quick refusal does, so it is kept for a moment."""

_DISCOVERY = Service("agentize", timeout=10.0, deadline=20.0, max_bytes=250_000)
_WITHOUT_AGENTIZE = "Its pages can still be read with the source 'urls', or 'web' with include_domains"


class Detection(Value):
    """One of three outcomes: detected, not detected, or needs credentials."""

    detected: bool = False
    needs_credentials: bool = False
    reason: str
    manifest: dict[str, Any] | None = None


@dataclass(slots=True)
class _Known:
    """What this process knows of one site, as seen with one set of credentials and allowances."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    interface: Interface | None = None
    valid_until: float = float("-inf")
    failure: Detection | None = None
    failed_until: float = float("-inf")


# Not kept in the source, since sources that differ only in their filters share a discovery.
_KNOWN: WeakKeyDictionary[Http, dict[str, _Known]] = WeakKeyDictionary()


class Discovery:
    """The origin that the user named, the credentials for it, and its manifest."""

    def __init__(self, options: SiteOptions, http: Http, manifests: Manifests) -> None:
        self.origin = origin_of(options.target)
        self.allowed = tuple(sorted({origin_of(url) for url in options.allow_origins}))
        if not self.origin or not all(self.allowed):
            raise BadInput(f"The source 'agentize {options.target}' needs origins of the form https://example.com.")
        self._variables = tuple(options.header_env.values())
        self._secrets = headers_from_env(options.header_env)
        self.credentials = fingerprint(self._secrets)
        identity = json.dumps([self.origin, self.credentials, self.allowed])
        self._fingerprint = hashlib.sha256(identity.encode()).hexdigest()[:32]
        self._http, self._manifests = http, manifests
        self._known = _KNOWN.setdefault(http, {}).setdefault(self._fingerprint, _Known())

    def headers(self, url: str, accept: str) -> dict[str, str]:
        """Credentials go to the origin that the user named and to no other, even one that is allowed."""
        return {**(self._secrets if same_origin(url, self.origin) else {}), "Accept": accept}

    def advice(self, url: str) -> str:
        """What the user can do when `url` has refused a request."""
        if not same_origin(url, self.origin):
            return f"Credentials are never sent to {origin_of(url)}; name that origin as the site to use them there"
        if self._variables:
            return f"It did not accept the credentials in {', '.join(self._variables)}; check their value and rights"
        return (
            "Put your credentials in a variable and name it: header_env: {Authorization: VARIABLE} in the source, "
            "or --header-env Authorization=VARIABLE for `research agentize`"
        )

    async def detect(self, call: Call) -> Detection:
        """Ask now, whatever is stored."""
        async with self._known.lock:
            return await self._discover(call)

    async def interface(self, call: Call, *, stale: Interface | None = None) -> Interface:
        """The manifest to use: any but `stale`. Whoever comes during a discovery waits for its outcome."""
        known = self._known
        async with known.lock:
            if known.valid_until <= time.monotonic() and stale is None:
                await self._recall()
            if known.interface and known.interface is not stale and known.valid_until > time.monotonic():
                return known.interface
            if known.failed_until <= time.monotonic():
                await self._discover(call)
            if known.interface and not known.failure:
                return known.interface
            assert known.failure is not None
            raise (KeyRejected if known.failure.needs_credentials else ServiceError)(known.failure.reason)

    async def _recall(self) -> None:
        stored = await self._manifests.latest(self._fingerprint)
        if stored is None or abs(stored.age) >= REUSE_SECONDS:
            return
        try:
            interface = self._validate(json.loads(stored.manifest.body), stored.manifest.body)
        except (Invalid, ValueError):  # stored by a release with other rules
            return
        self._remember(interface, REUSE_SECONDS - abs(stored.age))

    async def _discover(self, call: Call) -> Detection:
        url = self.origin + DISCOVERY_PATH
        try:
            reply = await self._http.send(call, _DISCOVERY, "GET", url, headers=self.headers(url, JSON))
            if reply.status == 401:
                reason = f"{self.origin} requires credentials (HTTP 401). {self.advice(url)}"
                return self._failed(Detection(needs_credentials=True, reason=reason))
            if reply.status == 403:
                return self._not_detected(f"{DISCOVERY_PATH} refuses access (HTTP 403)", self.advice(url))
            if 300 <= reply.status < 400:
                target = quoted(reply.headers.get("location", "").partition("?")[0])
                why = f"{DISCOVERY_PATH} redirects (HTTP {reply.status}) to {target}, and no redirect is followed"
                return self._not_detected(why, "If the site has moved, name its new origin")
            data = _manifest_in(reply)
            interface = self._validate(data, reply.text)
        except (ServiceError, Invalid) as error:
            advice = "Check the address, or try again later" if isinstance(error, GaveUp) else _WITHOUT_AGENTIZE
            return self._not_detected(str(error), advice)
        await call.discovered(interface.manifest)
        self._remember(interface, REUSE_SECONDS)
        access = "protected" if interface.protected else "public"
        reason = f"{self.origin} has a {access} Agentize {interface.manifest.version} interface"
        return Detection(detected=True, reason=reason, manifest=data)

    def _validate(self, data: object, body: str) -> Interface:
        return validate(data, body, origin=self.origin, allowed=self.allowed, fingerprint=self._fingerprint)

    def _remember(self, interface: Interface, seconds: float) -> None:
        self._known.interface, self._known.valid_until = interface, time.monotonic() + seconds
        self._known.failure, self._known.failed_until = None, float("-inf")

    def _not_detected(self, why: str, advice: str) -> Detection:
        return self._failed(Detection(reason=f"Agentize not detected at {self.origin}: {why}. {advice}"))

    def _failed(self, detection: Detection) -> Detection:
        self._known.failure, self._known.failed_until = detection, time.monotonic() + FAILURE_SECONDS
        return detection


def _manifest_in(reply: Reply) -> Any:
    if not reply.ok:
        raise Invalid(f"{DISCOVERY_PATH} answered HTTP {reply.status}")
    if is_html(reply) or reply.text.lstrip().startswith("<"):
        raise Invalid(f"{DISCOVERY_PATH} is an HTML page, not JSON")
    return json_of(reply)
