"""The local judge's models, loaded once for the whole process."""

import os
import threading
from importlib.util import find_spec

from adapters.http.threads import detached
from adapters.models import store
from orchestrator.errors import ServiceError
from orchestrator.ports.progress import Progress

_models: dict[str, store.Models] = {}
"""By the folder that they came from."""
_loading = threading.Lock()


async def shared_models(progress: Progress, *, download: bool) -> store.Models:
    """Raises `ServiceError` when they are not to be had. Ctrl-C does not have to wait for a download to end."""
    home = os.environ.get("RESEARCH_MODELS", "")

    def load() -> store.Models:
        if not find_spec("onnxruntime"):
            raise ServiceError("onnxruntime is not installed; it comes with research-loop on Python 3.11 to 3.14")
        with _loading:
            if home not in _models:
                _models[home] = store.load(progress, download=download)
        return _models[home]

    return _models.get(home) or await detached(load)
