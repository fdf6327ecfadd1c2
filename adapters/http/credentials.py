"""Secrets come from the environment, go out in headers, and appear nowhere else."""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import quote

from orchestrator.errors import BadInput

HIDDEN = "[secret]"
_PUBLIC_HEADERS = frozenset(
    ("accept", "accept-language", "cache-control", "content-type", "if-modified-since", "if-none-match", "user-agent")
)


def secret_from_env(name: str) -> str | None:
    """The variable's value, or None when it is unset or blank. Raises `BadInput` if no header could carry it."""
    value = os.environ.get(name, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise BadInput(f"The variable {name} holds a line break or a character outside ASCII; set it again.")
    return value or None


def required_secret(name: str, purpose: str) -> str:
    """The variable's value. Raises `BadInput` that names the variable and what it is needed for."""
    if (value := secret_from_env(name)) is None:
        raise BadInput(f"The environment variable {name} is not set, or is empty. It is needed for {purpose}.")
    return value


def headers_from_env(header_env: Mapping[str, str]) -> dict[str, str]:
    """Each header with the value of the variable named for it."""
    return {header: required_secret(name, f"the header {header}") for header, name in header_env.items()}


def fingerprint(headers: Mapping[str, str]) -> str:
    """Stands for these credentials in a store, and is empty for none. It is slow to guess a password from."""
    if not headers:
        return ""
    pairs = json.dumps(sorted((name.lower(), value) for name, value in headers.items()))
    return hashlib.pbkdf2_hmac("sha256", pairs.encode(), b"research-loop credentials", 10_000, 16).hex()


def secrets_in(headers: Mapping[str, str]) -> tuple[str, ...]:
    """Every form in which a server might echo the credentials among these headers, longest first."""
    found: set[str] = set()
    for name, value in headers.items():
        if name.lower() in _PUBLIC_HEADERS:
            continue
        token = value.split(" ", 1)[-1]  # what follows "Bearer"
        found |= {value, token}
        if name.lower() == "cookie":
            found |= {pair.partition("=")[2].strip() for pair in value.split(";")}
        if value.lower().startswith("basic "):
            import base64

            with suppress(ValueError):
                found.add(base64.b64decode(token).decode().partition(":")[2])
    escaped = {json.dumps(secret)[1:-1] for secret in found}
    forms = found | escaped | {s.replace("/", "\\/") for s in escaped} | {quote(s, safe="") for s in found}
    return tuple(sorted((form for form in forms if len(form) >= 4), key=lambda form: (-len(form), form)))


def scrub(text: str, secrets: tuple[str, ...]) -> str:
    for secret in secrets:
        text = text.replace(secret, HIDDEN)
    return text
