"""Where an Agentized site's manifest is found again, so that other runs need no discovery."""

from dataclasses import dataclass
from typing import Protocol

from orchestrator.model.values import Manifest


@dataclass(frozen=True, slots=True)
class Stored:
    manifest: Manifest
    age: float
    """Seconds since it was discovered."""


class Manifests(Protocol):
    """Read only: a manifest is written by `Call.discovered`, with the run that found it."""

    async def latest(self, fingerprint: str) -> Stored | None: ...
