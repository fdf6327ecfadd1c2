"""Fetches a checkpoint and converts it. Its folder appears whole or not at all."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from filelock import FileLock

from adapters.models.encoders import GRAPH, TOKENIZER
from orchestrator.errors import ServiceError
from orchestrator.ports.progress import Progress

_WEIGHTS = "model.safetensors"
_PROBE_SECONDS = 5

Convert = Callable[[Path, Path], None]


def install(repository: str, revision: str, folder: Path, convert: Convert, progress: Progress) -> None:
    """Of several processes, one does the work and the others wait for it."""
    try:
        size = _size(repository, revision)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                work = Path(f"{folder}.partial")
                _fetch(repository, revision, work / "checkpoint", size, progress)
                _convert(work / "checkpoint", work / "converted", convert).rename(folder)
                shutil.rmtree(work, ignore_errors=True)
    except Exception as error:  # The hub's client, its HTTP library and safetensors share no narrower class.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        reason = getattr(error, "strerror", None) or reason.replace(str(folder.parent), "…")
        advice = "`research doctor` names and checks its folder"
        raise ServiceError(f"the model {repository} could not be downloaded ({advice}): {reason}") from error


def _size(repository: str, revision: str) -> int | None:
    """One try, with a short deadline: a download would go on retrying on a machine that has no network."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    url = hf_hub_url(repository, _WEIGHTS, revision=revision)
    return get_hf_file_metadata(url, token=False, timeout=_PROBE_SECONDS).size


def _fetch(repository: str, revision: str, into: Path, size: int | None, progress: Progress) -> None:
    from huggingface_hub import hf_hub_download

    task = f"Downloading {repository}"
    for name in ("config.json", TOKENIZER, _WEIGHTS):
        bar = _bar(task, size, progress if name == _WEIGHTS else None)
        hf_hub_download(repository, name, revision=revision, local_dir=into, token=False, tqdm_class=bar)
    progress(task, size or 0, size or 0, "bytes")


def _bar(task: str, size: int | None, progress: Progress | None) -> Any:
    """The hub's client reports to a class in the shape of tqdm's."""
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": True})  # type: ignore[no-untyped-call]
            self.done = int(options.get("initial", 0))

        def __enter__(self) -> Self:
            self.update(0)
            return self

        def update(self, n: float | None = 1) -> None:
            self.done += int(n or 0)
            if progress and self.done < (size or self.done + 1):
                progress(task, self.done, size, "bytes")

    return Bar


def _convert(checkpoint: Path, into: Path, convert: Convert) -> Path:
    shutil.rmtree(into, ignore_errors=True)
    into.mkdir()
    try:
        convert(checkpoint, into / GRAPH)
        shutil.copyfile(checkpoint / TOKENIZER, into / TOKENIZER)
        for file in into.iterdir():  # onnx keeps its weights from other users, who may share the folder.
            shutil.copymode(into / TOKENIZER, file)
    except Exception:
        shutil.rmtree(checkpoint, ignore_errors=True)  # It may be damaged, and would fail again.
        raise
    return into
