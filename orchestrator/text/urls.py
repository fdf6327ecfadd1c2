"""When two addresses are the same page, and whether the user's domain lists allow one."""

import re
from urllib.parse import quote, urlsplit, urlunsplit

from orchestrator.model.settings import Settings

_TRACKING = re.compile(
    r"(utm_\w+|gclid|gclsrc|dclid|gbraid|wbraid|fbclid|msclkid|yclid|twclid|igshid|srsltid|mc_[ce]id|_ga|_gl|_hs(enc|mi)"
    r"|mkt_tok|ref_src)(=|$)",
    re.IGNORECASE,
)


def canonical(url: str) -> str:
    """The address less its fragment, tracking parameters and default port. It names a page; it is never fetched."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return url
    if parts.scheme not in ("http", "https"):
        return url
    host = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
    query = "&".join(pair for pair in parts.query.split("&") if pair and not _TRACKING.match(pair))
    return urlunsplit((parts.scheme, host, parts.path or "/", query, ""))


def host_of(url: str) -> str:
    """The host in lower case, or nothing when the address has none."""
    try:
        return (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""


def domain_allowed(url: str, settings: Settings) -> bool:
    """Whether `include_domains` and `exclude_domains` let the address through. A domain covers its subdomains."""
    host = _ascii(host_of(url))

    def within(domains: tuple[str, ...]) -> bool:
        return any(f".{host}".endswith(f".{_ascii(domain)}") for domain in domains)

    return not within(settings.exclude_domains) and (not settings.include_domains or within(settings.include_domains))


def _ascii(host: str) -> str:
    try:
        return host.encode("idna").decode()
    except UnicodeError:
        return host


def anchored(url: str, anchor: str) -> str | None:
    return f"{url.partition('#')[0]}#{quote(anchor, safe='/:=')}" if anchor else None
