"""Which models there are, where they are kept, and how they get there."""

import os
import threading
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Generic, TypeVar

from adapters.http.threads import detached
from adapters.models.encoders import (
    Encoder,
    MultilingualRanker,
    MultilingualSentenceEncoder,
    Ranker,
    Reader,
    SentenceEncoder,
)
from adapters.models.entailer import Entailer
from orchestrator.errors import ServiceError
from orchestrator.ports.progress import Progress, silent

E = TypeVar("E", bound=Encoder, covariant=True)

_FORMAT = 1
"""Raised when `convert` makes graphs that compute something else, so that old ones are not taken for new."""
_encoders: dict[Path, Any] = {}
_getting = threading.Lock()


@dataclass(frozen=True)
class Checkpoint(Generic[E]):
    """A model on the Hugging Face Hub, at the revision that was measured."""

    repository: str
    revision: str
    licence: str
    """As its card gives it. It must allow commercial use."""
    encoder: type[E]

    @property
    def name(self) -> str:
        return self.repository.rpartition("/")[2]

    @property
    def version(self) -> str:
        """Changes whenever what it computes may."""
        return f"{self.name}-{self.revision[:8]}-int8-v{_FORMAT}"

    def folder(self, home: Path) -> Path:
        return home / self.version

    def get(self, progress: Progress = silent, *, download: bool) -> E:
        """The process's one copy, whose files are opened on first use. Blocks while it is fetched.

        Raises `ServiceError` when it is not to be had. That goes into answers, which are sent on, so it names no path.
        """
        if not find_spec("onnxruntime"):
            raise ServiceError("onnxruntime is not installed; on Python 3.12 and 3.13 it always comes with the product")
        folder = self.folder(models_home())
        if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises where it may not look)
            if not download:
                raise ServiceError(
                    f"the model {self.name} is not on this machine, and this run may not download it; ask one question "
                    "without 'private: true' first, or copy in the folder that `research doctor` names"
                )
            from adapters.models.download import install

            install(self.repository, self.revision, folder, self.encoder.convert, progress)
        with _getting:
            encoder: E = _encoders.get(folder) or _encoders.setdefault(folder, self.encoder(folder))
        return encoder

    async def aget(self, progress: Progress = silent, *, download: bool) -> E:
        """Ctrl-C does not have to wait for a download to end."""
        return await detached(lambda: self.get(progress, download=download))


RANKER = Checkpoint(
    "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", "Apache-2.0", Ranker
)
READER = Checkpoint("deepset/tinyroberta-squad2", "12b287c9df677e28b07f0a023850dba68c997dbf", "CC-BY-4.0", Reader)
EMBEDDER = Checkpoint(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "Apache-2.0", SentenceEncoder
)
ENTAILER = Checkpoint(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "6f5cf0a2b59cabb106aca4c287eed12e357e90eb", "MIT", Entailer
)
MULTILINGUAL_RANKER = Checkpoint(
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "1427fd652930e4ba29e8149678df786c240d8825",
    "Apache-2.0",
    MultilingualRanker,
)
MULTILINGUAL_EMBEDDER = Checkpoint(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "Apache-2.0",
    MultilingualSentenceEncoder,
)


@dataclass(frozen=True, slots=True)
class Models:
    ranker: Ranker
    reader: Reader
    embedder: SentenceEncoder


def models_home() -> Path:
    from platformdirs import user_cache_path

    chosen = os.environ.get("RESEARCH_MODELS")
    return Path(chosen).expanduser() if chosen else user_cache_path("research-loop", appauthor=False) / "models"


def load(progress: Progress = silent, *, download: bool) -> Models:
    """The three that the local judge needs for every question."""
    return Models(
        RANKER.get(progress, download=download),
        READER.get(progress, download=download),
        EMBEDDER.get(progress, download=download),
    )
