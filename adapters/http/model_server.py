"""Where an OpenAI-compatible server is, and with which credentials it is asked. Chat and embeddings share the rules."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from adapters.http.credentials import headers_from_env, secret_from_env

KEY = "OPENAI_API_KEY"
_OLLAMA_PORT = 11434


class ModelServer:
    def __init__(self, model: str, base_url: str, path: str, header_env: Mapping[str, str]) -> None:
        parts = urlsplit(base_url)
        self.url = parts._replace(path=parts.path.rstrip("/").removesuffix(path) + path, fragment="").geturl()
        self.is_ollama = parts.port == _OLLAMA_PORT
        # Ollama hands a request for one of its cloud models on, though it was asked on loopback.
        relayed = self.is_ollama and model.endswith(("-cloud", ":cloud"))
        self.addresses = (self.url, "https://ollama.com") if relayed else (self.url,)
        key = secret_from_env(KEY)
        own = any(name.lower() == "authorization" for name in header_env)
        self.headers = ({"Authorization": f"Bearer {key}"} if key and not own else {}) | headers_from_env(header_env)
