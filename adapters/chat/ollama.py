"""What is particular to Ollama: where it listens, which models it has, and which of them run elsewhere."""

import os
import re
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from adapters.http.addresses import endpoint, literal
from adapters.http.client import Http, Service
from adapters.http.model_server import OLLAMA_PORT
from orchestrator.errors import BadInput
from orchestrator.ports.call import Call

_LISTED = 20


class _Details(BaseModel):
    parameter_size: str | None = None


class Installed(BaseModel):
    name: str
    remote_host: str | None = None
    capabilities: list[str] | None = None
    details: _Details | None = None

    @property
    def is_small(self) -> bool:
        """Under six billion parameters, which Ollama writes as 134.52M or 3.1B."""
        return bool(self.details and re.fullmatch(r"[\d.]+[KM]|[0-5](\.\d+)?B", self.details.parameter_size or ""))


class _Tags(BaseModel):
    models: list[Installed] | None


def address() -> str:
    """From `OLLAMA_HOST`, in each form that Ollama itself takes."""
    written = os.environ.get("OLLAMA_HOST", "").strip().strip("\"'")
    scheme, _, rest = written.rpartition("://")
    try:
        parts = urlsplit(f"//[{rest}]" if ":" in rest and literal(rest) else f"//{rest}")
        host, port = parts.hostname or "", parts.port or (None if scheme else OLLAMA_PORT)
        host = "127.0.0.1" if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        url = f"{scheme.lower() or 'http'}://{host}{f':{port}' if port else ''}{parts.path.rstrip('/')}"
        if endpoint(url) and "@" not in parts.netloc and " " not in url:
            return url.removesuffix("/v1")
    except ValueError:
        pass
    raise BadInput("OLLAMA_HOST must be a host, host:port or an http(s) address, with no user name or password.")


def serves_at_once() -> int:
    written = os.environ.get("OLLAMA_NUM_PARALLEL", "").strip()
    return max(1, int(written)) if written.isdecimal() else 1


async def installed(http: Http, root: str, headers: dict[str, str], call: Call) -> list[Installed] | None:
    """None where the server gives no such list. Raises `ServiceError` where it does not answer."""
    service = Service("model", timeout=10, tries=1, should_retry=lambda reply: reply.status in (502, 503, 504))
    reply = await http.send(call, service, "GET", f"{root}/api/tags", headers=headers)
    try:
        return _Tags.model_validate_json(reply.text).models or []
    except ValidationError:
        return None


def entry_of(name: str, models: list[Installed]) -> Installed | None:
    return next((model for model in models if model.name.lower() in (name.lower(), f"{name.lower()}:latest")), None)


def not_there(name: str, models: list[Installed]) -> BadInput:
    """It lists those that can write."""
    writing = [model.name for model in models if "completion" in (model.capabilities or ["completion"])]
    names = ", ".join("".join(filter(str.isprintable, each[:100])) for each in writing[:_LISTED])
    more = f" and {len(writing) - _LISTED} more" if len(writing) > _LISTED else ""
    has = f"It has {names}{more}. Name one of those, or fetch" if writing else "It has none yet. Fetch"
    return BadInput(f"Ollama has no model '{name}'. {has} it with: ollama pull {name}")
