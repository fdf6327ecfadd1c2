"""Where the models are kept, and how they get there."""

import os
from dataclasses import dataclass
from pathlib import Path

from adapters.models.encoders import Ranker, Reader
from orchestrator.errors import ServiceError
from orchestrator.ports.progress import Progress, silent

_FORMAT = 1
"""Raised when `convert` makes different graphs, so that old ones are not taken for new."""


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """A model on the Hugging Face Hub, at the revision that the judge was calibrated with."""

    repository: str
    revision: str

    @property
    def name(self) -> str:
        return self.repository.rpartition("/")[2]

    def folder(self, home: Path) -> Path:
        return home / f"{self.name}-{self.revision[:8]}-int8-v{_FORMAT}"


RANKER = Checkpoint("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a")
READER = Checkpoint("deepset/tinyroberta-squad2", "12b287c9df677e28b07f0a023850dba68c997dbf")


@dataclass(frozen=True, slots=True)
class Models:
    ranker: Ranker
    reader: Reader


def models_home() -> Path:
    from platformdirs import user_cache_path

    chosen = os.environ.get("RESEARCH_MODELS")
    return Path(chosen).expanduser() if chosen else user_cache_path("research-loop", appauthor=False) / "models"


def load(progress: Progress = silent, *, download: bool) -> Models:
    """Blocks while a model is fetched. With both on disk it opens no file: each is opened when first asked."""
    home = models_home()
    for checkpoint in (RANKER, READER):
        if os.path.isdir(checkpoint.folder(home)):  # noqa: PTH112 (Path.is_dir raises where it may not look)
            continue
        if not download:
            raise ServiceError(
                f"the model {checkpoint.name} is not in {home}, and this run may not download it; "
                "ask one question without 'private: true' first, or copy that folder from another machine"
            )
        from adapters.models.download import install

        install(checkpoint.repository, checkpoint.revision, checkpoint.folder(home), progress)
    return Models(Ranker(RANKER.folder(home)), Reader(READER.folder(home)))
