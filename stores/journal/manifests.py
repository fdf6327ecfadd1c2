"""Reads the journal's `manifests` table."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING

from orchestrator.model.values import Manifest
from orchestrator.ports.manifests import Stored

if TYPE_CHECKING:
    from stores.journal import Journal


class StoredManifests:
    def __init__(self, journal: "Journal") -> None:
        self._journal = journal

    async def latest(self, fingerprint: str) -> Stored | None:
        rows = await self._journal.query(
            "select at, fingerprint, origin, name, version, body from manifests"
            " where fingerprint = ? order by at desc limit 1",
            [fingerprint],
        )
        if not rows:
            return None
        age = datetime.now(UTC) - datetime.fromisoformat(rows[0]["at"]).replace(tzinfo=UTC)
        return Stored(Manifest.model_validate(rows[0]), age.total_seconds())
