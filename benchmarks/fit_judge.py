"""Fit the local judge's five logistic models, and write adapters/judges/local/weights.json.

    python -m benchmarks.fit_judge SHARED_DIR benchmarks/questions/git_manual.jsonl=GIT_HTML \\
        benchmarks/questions/python_manual.jsonl=PYTHON_HTML \\
        benchmarks/questions/postgresql_manual.jsonl=POSTGRESQL_HTML

Each pass asks the training questions through the real loop with the weights of the pass before, so that every model is
fitted on the cases that it will meet. Of the sets that benchmarks/quality.py reports it sees a third of `squad2`,
which has no training set, and no other question.
"""

import argparse
import asyncio
import json
import tempfile
from collections import Counter
from dataclasses import dataclass, fields, replace
from pathlib import Path
from types import ModuleType
from urllib.parse import unquote

import numpy as np

from adapters.judges.local import LocalJudge
from adapters.judges.local.calibration import WEIGHTS, Calibration, Logistic
from adapters.models import store
from benchmarks.question_sets import QuestionSet, ask, own_set, public_set, rows, scorer
from research.wiring import Toolbox

MODELS = [field.name for field in fields(Calibration)]
RANKING = ("passage_score", "quote")
"""These choose among one question's texts, so they must not learn which questions are easy."""
MANUAL_LENIENCY = 0.3
"""Log-odds added to "enough" in a manual, whose labels name only some of the pages and words that answer."""


@dataclass(frozen=True)
class Case:
    model: str
    set: str
    question: str
    features: dict
    truth: float


@dataclass(frozen=True)
class Noting(Logistic):
    """Notes all that it is asked."""

    name: str
    notes: list

    def __call__(self, features, *, keys=(), text=""):
        self.notes.append((self.name, dict(features), keys, text))
        return Logistic.__call__(self, features)


class Tools(Toolbox):
    fitting: LocalJudge

    async def open(self, role, name, settings):
        return self.fitting if name == "local" else await super().open(role, name, settings)


def training_sets(shared: Path, manuals: list[str], work: Path) -> list[QuestionSet]:
    sets = [own_set(spec) for spec in manuals]
    for name in ("hotpotqa", "musique"):
        # The training corpora are small. The paragraphs of the larger ones make finding as hard as it will be.
        pooled = {row["id"]: row for part in (f"{name}_train", name) for row in rows(public_set(shared, part).docs)}
        if not (corpus := work / f"{name}.jsonl").exists():
            corpus.write_text("\n".join(map(json.dumps, pooled.values())), encoding="utf-8")
        sets.append(public_set(shared, f"{name}_train", corpus))
    squad = public_set(shared, "squad2")
    return [*sets, replace(squad, questions=squad.questions[::3])]


def truth(
    model: str, keys: list[str], text: str, question: dict, asked: QuestionSet, score: ModuleType
) -> float | None:
    """None where the labels cannot tell."""
    answers, gold = question["answers"], set(question["gold_ids"])
    manual = asked.docs.is_dir()
    root = asked.docs.as_uri() + ("/" if manual else "#")
    ids = {unquote(key.removeprefix(root)) for key in keys}
    said = f" {' '.join(score.words(text))} "
    holds = any(f" {' '.join(score.words(answer))} " in said for answer in answers)
    if model == "answer" and not answers and not manual:
        return None  # Questions written to trap a reader are for `enough` to catch.
    if model == "answer":
        overlap = max((score.f1(text, answer) for answer in answers), default=0.0)
        return max(overlap, holds) if manual else overlap
    if model == "quote":
        return float(holds) if answers and manual else None
    if model == "enough":
        return float(bool(answers) and (holds and bool(gold & ids) if manual else gold <= ids))
    if not answers:
        return 0.0 if manual else None
    if model == "passage_score" and manual and holds != (ids <= gold):
        return None if holds else 0.25
    return float(ids <= gold)


async def gather(sets: list[QuestionSet], weights: dict, work: Path, score: ModuleType) -> list[Case]:
    cases, notes = [], []
    async with Tools(work / "runs.db") as tools:
        calibration = Calibration(**{name: Noting(weights[name], name, notes) for name in MODELS})
        tools.fitting = LocalJudge(store.load(download=True), calibration)
        for asked in sets:
            answers = []
            async for question, answer in ask(tools, asked, judge="local"):
                answers.append(answer)
                for model, features, keys, text in notes:
                    if (right := truth(model, keys, text, question, asked, score)) is not None:
                        cases.append(Case(model, asked.name, question["id"], features, right))
                notes.clear()
            print(asked.name, score.score(asked.questions, answers), flush=True)
    return cases


def fit(cases: list[Case], *, ranking: bool) -> dict[str, float]:
    """Ridge logistic regression by Newton's method. Every set weighs the same, and so does every question in it."""
    names = ["bias", *sorted({name for case in cases for name in case.features})]
    x = np.array([[float((case.features | {"bias": 1}).get(name, 0)) for name in names] for case in cases])
    y = np.array([case.truth for case in cases])
    of_question = Counter((case.set, case.question) for case in cases)
    of_set = Counter(name for name, _ in of_question)
    share = np.array([1 / of_question[case.set, case.question] / of_set[case.set] ** 0.5 for case in cases])
    share *= len(cases) / share.sum()
    levels = np.zeros((len(cases), len(of_question) * ranking))
    if ranking:
        column = {question: at for at, question in enumerate(of_question)}
        levels[range(len(cases)), [column[case.set, case.question] for case in cases]] = 1
    x = np.hstack([x, levels])
    ridge = np.diag([1e-3] + [1.0] * (len(names) - 1) + [0.2] * levels.shape[1])
    w = np.zeros(x.shape[1])
    for _ in range(12):
        p = 1 / (1 + np.exp(-x @ w))
        w -= np.linalg.solve((x.T * share * p * (1 - p)) @ x + ridge, x.T @ (share * (p - y)) + ridge @ w)
    return {name: round(float(value), 3) for name, value in zip(names, w[: len(names)], strict=True)}


def refit(cases: list[Case]) -> dict[str, dict[str, float]]:
    weights = {name: fit([case for case in cases if case.model == name], ranking=name in RANKING) for name in MODELS}
    weights["enough"]["section"] = round(weights["enough"]["section"] + MANUAL_LENIENCY, 3)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("manuals", nargs="+", metavar="QUESTIONS.jsonl=DOCS")
    parser.add_argument("--passes", type=int, default=2)
    options = parser.parse_args()
    weights = json.loads(WEIGHTS.read_bytes())
    with tempfile.TemporaryDirectory() as work:
        sets = training_sets(options.shared, options.manuals, Path(work))
        for _ in range(options.passes):
            weights = refit(asyncio.run(gather(sets, weights, Path(work), scorer(options.shared))))
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
