"""Which addresses may be connected to. Rules on strings only: nothing here touches the network."""

import re
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

from orchestrator.errors import BadInput
from orchestrator.model.settings import Settings

Endpoint = tuple[str, int]
"""A host, in lower-case ASCII, and a port."""

_PORTS = {"http": 80, "https": 443}
_LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".home.arpa", ".lan", ".localdomain")


class Refused(Exception):
    """The address may not be connected to. The message is the reason."""


def endpoint(url: str) -> Endpoint | None:
    """Where an http(s) address leads, or None for any other."""
    try:
        parts = urlsplit(url)
        host, port = _plain(parts.hostname or ""), parts.port
    except ValueError:
        return None
    return (host, port or _PORTS[parts.scheme]) if host and parts.scheme in _PORTS else None


def same_origin(one: str, other: str) -> bool:
    place = endpoint(one)
    return place is not None and place == endpoint(other) and urlsplit(one).scheme == urlsplit(other).scheme


def literal(host: str) -> IPv4Address | IPv6Address | None:
    """The IP address that the host spells in the ordinary way, if it does."""
    try:
        return ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = literal(host)
    return address.is_loopback if address else f".{host}".endswith(".localhost")


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet. One that wraps an IPv4 address never counts as such."""
    ip = literal(address)
    if ip is None or not ip.is_global or ip.is_multicast or any(ip in network for network in _not_public()):
        return False
    return ip.version == 4 or int(ip) >> 125 == 1  # outside 2000::/3 lie the mapped, NAT64 and site-local ranges


@cache
def _not_public() -> tuple[IPv4Network | IPv6Network, ...]:
    """What `is_global` lets through in some Python releases: protocol assignments, Teredo and 6to4."""
    return tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16")))


def looks_local(host: str) -> bool:
    """Whether a name can only mean a machine on a private network."""
    return "." not in host or host.endswith(_LOCAL_SUFFIXES)


def in_allow_hosts(place: Endpoint, settings: Settings) -> bool:
    return any(_allowance(entry) in (place, (place[0], None)) for entry in settings.allow_hosts)


def named_by_sources(settings: Settings) -> frozenset[Endpoint]:
    """What the user wrote in `sources`. The model and Jev are left out, since no page lives there."""
    urls = (url for spec in settings.sources for url in spec.texts())
    return frozenset(place for url in urls if (place := endpoint(url)))


def allowed_in_private_mode(place: Endpoint | None, settings: Settings) -> bool:
    return place is not None and (is_loopback(place[0]) or in_allow_hosts(place, settings))


def check_private_mode(url: str, settings: Settings, what: str) -> None:
    """Raise `BadInput` if `private: true` forbids talking to `what` at this address."""
    place = endpoint(url)
    if settings.private and not allowed_in_private_mode(place, settings):
        raise BadInput(
            f"'private: true' allows only loopback and allow_hosts, but {what} would talk to "
            f"{place[0] if place else url}. Remove it, or add the host to allow_hosts if it is yours."
        )


@dataclass(frozen=True, slots=True)
class Permit:
    """Leave to connect to one host, on condition of what its name turns out to stand for."""

    place: Endpoint
    public_only: bool = False
    loopback_only: bool = False

    def covers(self, address: str) -> bool:
        return (not self.public_only or is_public(address)) and (not self.loopback_only or is_loopback(address))

    def refusal(self) -> Refused:
        if self.loopback_only:
            return _not_in_private_mode(self.place)
        return Refused(f"refused: {_shown(self.place)} is a private address that is not in allow_hosts")


def permit(url: str, settings: Settings, *, trusted: bool) -> Permit:
    """Apply every rule that needs no name lookup. Raises `Refused`. A `trusted` address is one the user wrote."""
    if (place := endpoint(url)) is None:
        if url.lower().startswith(("http://", "https://")):
            raise Refused("refused: the address is malformed")
        raise Refused("refused: only http and https addresses are opened")
    if "@" in urlsplit(url).netloc:
        raise Refused("refused: the address holds a user name or password")
    if in_allow_hosts(place, settings):
        return Permit(place)
    host = place[0]
    if settings.private and not is_loopback(host):
        raise _not_in_private_mode(place)
    if trusted:
        return Permit(place, loopback_only=settings.private)
    stranger = Permit(place, public_only=True)
    if literal(host):
        if not is_public(host):
            raise stranger.refusal()
    elif is_loopback(host) or "%" in host or re.fullmatch(r"\d+|0x[0-9a-f]*", host.rpartition(".")[2]):
        raise stranger.refusal()  # such as 2130706433 or 0x7f.1, which resolvers and proxies each read their own way
    return stranger


def _not_in_private_mode(place: Endpoint) -> Refused:
    return Refused(f"refused: 'private: true' allows only loopback and allow_hosts, not {_shown(place)}")


def _shown(place: Endpoint) -> str:
    host, port = place
    host = f"[{host}]" if ":" in host else host
    return host if port in _PORTS.values() else f"{host}:{port}"


def _plain(host: str) -> str:
    if not host.isascii():
        import idna  # the encoding that httpx uses, so that what is checked is what is sent

        host = idna.encode(host.lower()).decode()
    return str(literal(host) or host.lower().rstrip("."))


def _allowance(entry: str) -> tuple[str, int | None] | None:
    """People write "host", "host:port", a bare IPv6 address, or paste a whole address."""
    if address := literal(entry):
        return str(address), None
    try:
        parts = urlsplit(entry if "//" in entry else f"//{entry}")
        return _plain(parts.hostname or ""), parts.port
    except ValueError:
        return None
