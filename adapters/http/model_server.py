"""Where an OpenAI-compatible server is, and with which credentials it is asked. Chat and embeddings share the rules."""

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from adapters.http.addresses import is_public, literal, looks_local
from adapters.http.credentials import headers_from_env, secret_from_env

KEY = "OPENAI_API_KEY"
OLLAMA_PORT = 11434
_KEY_HEADER = r"(?i)authorization|(.*[-_])?(api|subscription)[-_]?key"
_CLOUD_NAME = r"(?is).*:\s*([^:]*-)?cloud\s*"


class ModelServer:
    def __init__(
        self, model: str, base_url: str, path: str, header_env: Mapping[str, str], *, keyless: bool = False
    ) -> None:
        """A `keyless` one was not named by its address, so the user's key is meant for another."""
        parts = urlsplit(base_url)
        self.url = parts._replace(path=parts.path.rstrip("/").removesuffix(path) + path, fragment="").geturl()
        host = parts.hostname or ""
        self.is_ollama = parts.port == OLLAMA_PORT
        self.is_local = not is_public(host) if literal(host) else looks_local(host)
        # Ollama, on whatever port, hands a request for one of its cloud models on, though it was asked on loopback.
        relayed = (self.is_local or self.is_ollama or keyless) and re.fullmatch(_CLOUD_NAME, model)
        self.relay = "https://ollama.com" if relayed else ""
        self.addresses = (self.url, self.relay) if relayed else (self.url,)
        own = keyless or any(re.fullmatch(_KEY_HEADER, name) for name in header_env)
        key = None if own else secret_from_env(KEY)
        self.headers = ({"Authorization": f"Bearer {key}"} if key else {}) | headers_from_env(header_env)
