"""The question sets of the quality benchmark, and asking one of them through the real loop."""

import importlib.util
import json
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from orchestrator.model.settings import Settings
from research import runs
from research.wiring import Toolbox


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


def own_set(spec: str) -> QuestionSet:
    """From `QUESTIONS.jsonl=DOCS`."""
    questions, _, docs = spec.partition("=")
    return QuestionSet(Path(questions).stem, Path(docs).resolve(), rows(Path(questions)))


def scorer(shared: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location("score", shared / "eval" / "score.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


async def ask(tools: Toolbox, asked: QuestionSet, **settings: object) -> AsyncIterator[tuple[dict, dict]]:
    """Each question with its answer. The product is given the question's text, and nothing else of it."""
    for question in asked.questions:
        given = {"question": question["question"], "sources": [{"docs": str(asked.docs)}], **settings}
        result = await runs.start(tools, Settings.model_validate(given))
        if result.judge != settings["judge"] or result.status == "paused":
            raise SystemExit(f"{question['id']} was not judged as asked: {' '.join(result.gaps)}")
        yield question, result.model_dump(mode="json") | {"id": question["id"]}
