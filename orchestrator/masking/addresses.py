"""Secrets that travel in an address, as those of an API or of a signed link do."""

import re
from urllib.parse import unquote

from orchestrator.masking import holds_credential

_PARAMETER = r"(?<=[?&;#])([\w.%-]{1,64})=([^&;#\s]+)"
_ALWAYS = (
    r"(?i)(?:api|access|auth|private|secret|subscription|security|refresh)[_-]?(?:key|token)$"
    r"|(?:^id_?token|secret|passw(?:or)?d|pwd|credential|-signature|jwt)$"
)
_SOMETIMES = r"(?i)(?:^|[_-])(?:token|key|sig|signature|auth|sid|session|sessionid)$"
"""These may as well name a word to look up or a column to sort by, so their value decides."""


def secret_parameters(text: str) -> list[str]:
    """The names of those that hold a secret, in any address of the text."""
    return [found[1] for found in re.finditer(_PARAMETER, text) if _is_secret(found)]


def mask_address(text: str) -> str:
    """`text` with `[token]` for the value of each."""
    return re.sub(_PARAMETER, lambda found: f"{found[1]}=[token]" if _is_secret(found) else found[0], text)


def _is_secret(parameter: re.Match[str]) -> bool:
    name, value = map(unquote, parameter.groups())
    if re.search(_ALWAYS, name):
        return value.lower() not in ("0", "1", "true", "false", "yes", "no")
    if not re.search(_SOMETIMES, name):
        return False
    return holds_credential(f"?{name}={value}") or (name.lower() in ("sig", "signature") and len(value) >= 8)
