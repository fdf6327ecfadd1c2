"""The checks that send nothing and write nothing."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from adapters.formats import ocr
from adapters.http.credentials import secret_from_env
from adapters.models import store
from orchestrator.errors import BadInput, ResearchError
from orchestrator.model.settings import Settings
from research.config.places import database_path
from research.doctor import Check
from stores.database import plain_errors, sqlite_problem
from stores.journal.records import Records

_KEYS = {
    "TYPESAFE_API_KEY": "the judge jev",
    "OPENAI_API_KEY": "a hosted model",
    "BRAVE_API_KEY": "the source brave",
    "BRAVE_SEARCH_API_KEY": "the source brave",
    "TAVILY_API_KEY": "the source tavily",
    "OPENALEX_API_KEY": "more requests to openalex",
}
_MODELS = {
    store.RANKER: "",
    store.READER: "",
    store.EMBEDDER: "",
    store.ENTAILER: "verdicts and a model's claims",
    store.MULTILINGUAL_RANKER: "other languages",
    store.MULTILINGUAL_EMBEDDER: "other languages",
}
"""What each is for, unless every question needs it."""
_FETCH = "The first question that needs one downloads it from huggingface.co"
_COPY = "copy that folder from another machine, or name it in RESEARCH_MODELS"


def database(named: Path | None) -> Check:
    if problem := sqlite_problem():
        return Check("Database", "problem", problem)
    try:
        path = database_path(named)
        with plain_errors(path), closing(Records(path).db) as db:
            verdict, runs = (
                db.execute(sql).fetchone()[0] for sql in ("pragma quick_check(1)", "select count(*) from runs")
            )
    except ResearchError as error:
        return Check("Database", "problem", str(error))
    if verdict != "ok":
        return Check("Database", "problem", f"{path} is damaged.", "Restore it from a copy, or move it away.")
    if not _can_write(path) or not _can_write(path.parent, folder=True):
        return Check("Database", "problem", f"{path} cannot be written.", "Name another with --db or RESEARCH_DB.")
    holds = f"holds {runs:,} run{'s' * (runs != 1)}" if path.exists() else "will be made by the first run"
    return Check("Database", "ok", f"{path} {holds}. SQLite is {sqlite3.sqlite_version}, with FTS5.")


def models(settings: Settings) -> Iterator[Check]:
    """Each one that is here is loaded, as a download may have been damaged since."""
    lost = "Until then the judge is lexical, and documents are found by their words alone."
    needed = settings.judge == "local"
    if not find_spec("onnxruntime"):
        remedy = f"Install research-loop with Python 3.12 or 3.13, for which it is built everywhere. {lost}"
        yield Check("Models", "problem" if needed else "note", "onnxruntime is not installed.", remedy)
        return
    home = store.models_home()
    here = [model for model in _MODELS if os.path.isdir(model.folder(home))]  # noqa: PTH112 (Path's may raise)
    damaged = []
    for model in here:
        try:
            model.encoder(model.folder(home)).open()
        except ResearchError:
            damaged.append(model)
            remedy = f"Delete {model.folder(home)}. It is then downloaded again."
            yield Check("Models", "problem", f"{model.name} does not load.", remedy)
    if sound := [model.name for model in here if model not in damaged]:
        yield Check("Models", "ok", f"In {home}: {', '.join(sound)}.")
    if absent := {model.name: use for model, use in _MODELS.items() if model not in here}:
        names = ", ".join(f"{name} (for {use})" if use else name for name, use in absent.items())
        if settings.private:
            remedy = f"'private: true' forbids the download. Ask one question without it, or {_COPY}."
        elif not _can_write(home, folder=True):
            remedy = "That folder cannot be written. Name another in RESEARCH_MODELS."
        else:
            yield Check("Models", "note", f"Not yet in {home}: {names}.", f"{_FETCH}. With no network, {_COPY}.")
            return
        basic = not all(absent.values())
        remedy += f" {lost}" * basic
        matters = basic and settings.judge in ("auto", "local")
        yield Check("Models", "problem" if matters else "note", f"Not in {home}: {names}.", remedy)


def keys(settings: Settings) -> Iterator[Check]:
    """Names only. Whether the settings need one of the usual keys is for `servers`, which asks the plug-ins."""
    headers = [spec.options.get("header_env", {}) for spec in settings.sources]
    headers += [getattr(server, "header_env", {}) for server in (settings.model, settings.embedder)]
    named = {variable: header for each in headers for header, variable in each.items()}
    present = []
    for name in dict.fromkeys((*_KEYS, *named)):
        try:
            if secret_from_env(name):
                present.append(name)
            elif name in named:
                yield Check(
                    "Keys", "problem", f"{name} is not set.", f"Set it to the value of the header {named[name]}."
                )
        except BadInput as error:
            yield Check("Keys", "problem", str(error))
    if present:
        yield Check("Keys", "ok", f"Set: {', '.join(present)}.")
    served = {_KEYS.get(name) for name in present}
    if unset := {use: name for name, use in reversed(_KEYS.items()) if use not in served}:
        names = ", ".join(f"{name} ({use})" for use, name in reversed(unset.items()))
        yield Check("Keys", "note", f"Not set: {names}.", "Set one only to use what it is for.")


def extras() -> Iterator[Check]:
    for subject, is_here, lost, name in (
        ("OCR", ocr.is_installed(), "scans and images are not read", "ocr"),
        ("Temporal", find_spec("temporalio"), "a batch runs on this machine alone", "temporal"),
    ):
        remedy = f"Install research-loop again with the extra [{name}]; in a clone: pip install '.[{name}]'"
        yield Check(subject, "ok", "Installed.") if is_here else Check(subject, "note", f"Absent, so {lost}.", remedy)


def _can_write(path: Path, *, folder: bool = False) -> bool:
    """Or make it, with the folders above it."""
    if not os.path.exists(path):  # noqa: PTH110 (Path's may raise)
        return path != path.parent and _can_write(path.parent, folder=True)
    return os.access(path, os.W_OK) and (path.is_dir() or not folder)
