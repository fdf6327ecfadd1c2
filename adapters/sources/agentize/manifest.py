"""When a manifest makes a site Agentized. Rules on text alone: nothing here sends a request."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

from adapters.http.addresses import endpoint, same_origin
from adapters.sources.agentize.wire import quoted
from orchestrator.model.values import Manifest
from orchestrator.screen import screen

VERSIONS = ("0.1", "0.2")
MODES = ("public", "protected")
DISCOVERY_PATH = "/agents"


class Invalid(Exception):
    """The manifest breaks a rule. The message says which."""


@dataclass(frozen=True, slots=True)
class Interface:
    """A valid manifest, with its addresses resolved."""

    manifest: Manifest
    protected: bool
    declared_origin: str
    index: str
    search: str
    resources: str

    def resource(self, resource_id: str) -> str:
        segment = quote(resource_id, safe="", errors="replace")
        # Quoting leaves dots alone, and "." and ".." would be steps along the path.
        return self.resources.replace("{id}", segment if segment.strip(".") else segment.replace(".", "%2E"))


def origin_of(url: str) -> str:
    """Scheme, host and port in one spelling, or nothing unless `url` is a plain http(s) address."""
    place = endpoint(url)
    if place is None or not url.isprintable() or any(mark in urlsplit(url).netloc for mark in "@\\ "):
        return ""
    (host, port), scheme = place, urlsplit(url).scheme
    origin = f"{scheme}://[{host}]" if ":" in host else f"{scheme}://{host}"
    return origin if same_origin(origin, url) else f"{origin}:{port}"


def resolve(base: str, reference: str) -> str:
    """The http(s) address that a site means by `reference`, or nothing."""
    try:
        url = urljoin(base, reference) if reference.isprintable() else ""
    except ValueError:
        return ""
    return url if reference and origin_of(url) else ""


def validate(data: Any, body: str, *, origin: str, allowed: Sequence[str], fingerprint: str) -> Interface:
    """Raises `Invalid`. `origin` is the one asked, and `allowed` are the others that the user has authorized."""
    if not isinstance(data, dict):
        raise Invalid("the manifest is not a JSON object")
    if "version" not in data:
        raise Invalid(f"the manifest has no 'version'; keys received: {quoted(list(data))}")
    if (version := data["version"]) not in VERSIONS:
        raise Invalid(f'version {quoted(version)} is not supported, only the strings "0.1" and "0.2"')
    mode = data["access"].get("mode") if isinstance(data.get("access"), dict) else None
    if version == "0.2" and mode not in MODES:
        raise Invalid(f"a 0.2 manifest needs 'access.mode' to be public or protected, not {quoted(mode)}")
    name, declared, _ = (_text(data.get("site"), key, "site.") for key in ("name", "origin", "description"))
    if not origin_of(declared):
        raise Invalid(f"'site.origin' is not an http(s) origin: {quoted(declared)}")
    declared, trusted = origin_of(declared), (origin, *allowed)
    _stays_on(trusted, "site.origin", declared)
    index, search, resources = (_endpoint(data, key, declared, trusted) for key in ("index", "search", "resources"))
    if "{id}" not in resources.partition("#")[0]:
        raise Invalid(f"'resources' does not contain {{id}}: {quoted(data['resources'])}")
    name = " ".join(name.split())[:200]
    publisher = origin if screen(name) else name  # it stands beside every citation
    manifest = Manifest(fingerprint=fingerprint, origin=origin, name=publisher, version=version, body=body)
    return Interface(manifest, mode == "protected", declared, index, search, resources)


def _text(section: object, key: str, prefix: str = "") -> str:
    value = section.get(key) if isinstance(section, dict) else None
    if not isinstance(value, str) or not value.strip():
        raise Invalid(f"'{prefix}{key}' is missing, empty or not a string")
    return value.strip()


def _endpoint(data: dict[str, Any], key: str, declared: str, trusted: Sequence[str]) -> str:
    if not (url := resolve(declared + DISCOVERY_PATH, _text(data, key))):
        raise Invalid(f"'{key}' is not an http(s) address: {quoted(data[key])}")
    _stays_on(trusted, key, origin_of(url))
    return url


def _stays_on(trusted: Sequence[str], key: str, origin: str) -> None:
    if origin not in trusted:
        raise Invalid(
            f"'{key}' is on another origin, {quoted(origin)}. "
            "If you trust it, authorize it with --allow-origin, or allow_origins in the source"
        )
