"""The question sets of the quality benchmarks, and asking one of them through the real loop."""

import importlib.util
import json
import shutil
import tarfile
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

from orchestrator.model.settings import Settings
from research import runs
from research.wiring import Toolbox

DEBIAN = Path("/usr/share/doc")
MANUALS = {
    "git_manual": ("git-doc", ["**/*.html"]),
    "sqlite_manual": ("sqlite3", ["**/*.html"]),
    "debian_policy": ("debian-policy/policy.html", ["ch-*.html", "ap-*.html", "upgrading-checklist.html"]),
    "developers_reference": (
        "developers-reference/docs",
        [
            f"{name}.html"
            for name in "best-pkging-practices beyond-pkging developer-duties l10n new-maintainer pkgs resources scope "
            "tools".split()
        ],
    ),
    "postgresql_admin": (
        "postgresql-doc-15/html",
        [
            f"{name}.html"
            for name in "runtime-config-* config-setting auth-* client-authentication-* backup-* continuous-archiving "
            "app-* wal-* routine-* logfile-maintenance server-start server-shutdown warm-standby* hot-standby".split()
        ],
    ),
    "python_guides": ("python3.11/html", [f"{name}/*.html" for name in ("tutorial", "faq", "howto", "using")]),
}
"""The pages of each, as Debian 12 installs them."""


@dataclass(frozen=True)
class QuestionSet:
    name: str
    docs: Path
    questions: list[dict]


def rows(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines() if line.strip()]


def public_set(shared: Path, name: str, docs: Path | None = None) -> QuestionSet:
    folder = shared / "eval" / name
    return QuestionSet(name, (docs or folder / "corpus.jsonl").resolve(), rows(folder / "questions.jsonl"))


def named_set(shared: Path, work: Path, spec: str) -> QuestionSet:
    """From `NAME`, or `NAME:FROM:TO[:STEP]` for a slice of its questions. Its documents are laid out under `work`."""
    name, *bounds = spec.split(":")
    folder, docs = shared / "eval" / name, work / name / "docs"
    if name in MANUALS and not docs.exists():
        root = DEBIAN / MANUALS[name][0]
        for file in (file for pattern in MANUALS[name][1] for file in root.glob(pattern)):
            (target := docs / file.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
            if name != "python_guides" or file.name != "index.html":
                shutil.copyfile(file, target)
    elif (folder / "docs.tar.xz").exists() and not docs.exists():
        with tarfile.open(folder / "docs.tar.xz") as archive:
            archive.extractall(docs.parent, filter="data")
    if not (docs := next((p for p in (docs, folder / "docs", folder / "corpus.jsonl") if p.exists()), None)):
        raise SystemExit(f"{name} has no documents, in {folder} or among Debian's.")
    own = Path(__file__).with_name("questions") / f"{name}.jsonl"
    asked = QuestionSet(name, docs.resolve(), rows(own if own.exists() else folder / "questions.jsonl"))
    return replace(asked, questions=asked.questions[slice(*map(int, bounds))]) if bounds else asked


def scorer(shared: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location("score", shared / "eval" / "score.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


async def ask(tools: Toolbox, asked: QuestionSet, **settings: object) -> AsyncIterator[tuple[dict, dict]]:
    """Each question with its answer. The product is given the question's text and its documents, and nothing else."""
    for question in asked.questions:
        docs = asked.docs / question["document"] if question.get("document") else asked.docs
        given = {"question": question["question"], "sources": [{"docs": str(docs)}], **settings}
        result = await runs.start(tools, Settings.model_validate(given))
        if result.status == "paused":
            raise SystemExit(f"{question['id']} did not end: {' '.join(result.gaps)}")
        yield question, result.model_dump(mode="json") | {"id": question["id"]}
