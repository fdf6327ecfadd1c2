"""Fit the local judge's five logistic models, and write adapters/judges/local/weights.json.

    python -m benchmarks.fit_judge SHARED_DIR WORK_DIR [--ask SET ...]

It asks the training questions through the real loop with the weights as they are, so that every model is fitted on the
cases that it will meet. Run it twice after changing a feature. Each set's cases stay in WORK_DIR, where `--ask` renews
only some, and so do the weights fitted without each set, which benchmarks/quality.py reports on that set.
"""

import argparse
import asyncio
import json
from collections import Counter
from dataclasses import dataclass, fields
from pathlib import Path
from types import ModuleType
from urllib.parse import unquote

import numpy as np

from adapters.judges.local.calibration import WEIGHTS, Calibration, Logistic
from benchmarks.question_sets import MANUALS, QuestionSet, ask, named_set, scorer
from benchmarks.trial_judge import Trial, remember

SETS = (*MANUALS, "aws_docs", "qasper", "clapnq:0:200", "hotpotqa_train", "musique_train:0:60", "squad2:0:600:4")
IN_ROUNDS = ("hotpotqa_train", "musique_train", "sqlite_manual")
"""The others are asked for one round, since more seldom change their answers."""
MODELS = [field.name for field in fields(Calibration)]
RANKING = ("passage_score", "offer")
RIDGE = {"passage_score": 0.5, "page_order": 0.005, "offer": 2.0, "confidence": 1.5, "short_answer": 1.5}


@dataclass(frozen=True)
class Noting(Logistic):
    """Notes all that it is asked."""

    name: str
    notes: list

    def __call__(self, features, *, keys=(), text="", where=""):
        self.notes.append((self.name, {name: float(value) for name, value in features.items()}, keys, text, where))
        return Logistic.__call__(self, features)


def truth(model: str, ids: list[str], text: str, where: str, question: dict, score: ModuleType) -> float | None:
    """None where the labels cannot tell."""
    answers, gold = question["answers"], set(question["gold_ids"])
    if not answers:
        return 0.0 if model in ("confidence", "short_answer") else None
    if model == "short_answer":
        return short_truth(text, answers, score)
    claims = [{"citations": [{"quote": "" if n else text, "source": n, "where": where}]} for n in range(len(ids))]
    shown = score.shows(question, claims, [{"n": n, "id": name} for n, name in enumerate(ids)], 2000)
    if model in ("offer", "confidence"):
        return float(shown)
    on_page = set(ids) <= gold
    if model == "passage_score" and shown != on_page:
        whole_pages = len(gold) > 1 and not question.get("any_gold")  # each page of a chain is needed
        return float(on_page) if whole_pages else None if shown else 0.1
    return float(on_page)


def short_truth(text: str, answers: list[str], score: ModuleType) -> float | None:
    """Where the labels are sentences or words that mark a passage, a span outside them may still be right."""
    if any(score.holds(text, a) or (score.holds(a, text) and len(a.split()) <= 40) for a in answers):
        return 1.0
    return float(max(score.f1(text, answer) for answer in answers) >= 0.5)


async def gather(asked: QuestionSet, work: Path, score: ModuleType) -> None:
    cases, notes, answers, weights = [], [], [], json.loads(WEIGHTS.read_bytes())
    calibration = Calibration(**{name: Noting(weights[name], name, notes) for name in MODELS})
    root = asked.docs.as_uri() + ("/" if asked.docs.is_dir() else "#")
    async with Trial(work / asked.name / "runs.db", calibration) as tools:
        async for question, answer in ask(tools, asked, judge="local", max_rounds=3 if asked.name in IN_ROUNDS else 1):
            answers.append(answer)
            for model, features, keys, text, where in notes:
                ids = [unquote(key.removeprefix(root)) for key in keys]
                if (right := truth(model, ids, text, where, question, score)) is not None:
                    said = {"text": text} if model == "short_answer" else {}
                    cases.append({"model": model, "question": question["id"], "x": features, "y": right, **said})
            notes.clear()
    (work / asked.name / "cases.json").write_text(json.dumps(cases))
    (work / asked.name / "answers.jsonl").write_text("".join(f"{json.dumps(answer)}\n" for answer in answers))
    print(asked.name, score.score(asked.questions, answers), flush=True)


def _table(cases: list[dict]) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Feature names, features, truths, each case's question, and each question's weight: a large set's weigh less."""
    names = ["bias", *sorted({name for case in cases for name in case["x"]})]
    x = np.array([[1.0, *(case["x"].get(name, 0.0) for name in names[1:])] for case in cases])
    asked = [(case["set"], case["question"]) for case in cases]
    number = {each: n for n, each in enumerate(dict.fromkeys(asked))}
    of_set = Counter(name for name, _ in number)
    weight = np.array([of_set[name] ** -0.5 for name, _ in number])
    return (
        names,
        x,
        np.array([case["y"] for case in cases]),
        np.array([number[a] for a in asked]),
        weight / weight.mean(),
    )


def fit(cases: list[dict], ridge: float) -> dict[str, float]:
    """Ridge logistic regression by Newton's method."""
    names, x, y, group, weight = _table(cases)
    share = (weight / np.bincount(group))[group]
    penalty, w = np.diag([1e-3] + [ridge] * (len(names) - 1)), np.zeros(len(names))
    for _ in range(9):
        p = 1 / (1 + np.exp(-x @ w))
        w -= np.linalg.solve((x.T * share * p * (1 - p)) @ x + penalty, x.T @ (share * (p - y)) + penalty @ w)
    return {name: round(float(value), 3) for name, value in zip(names, w, strict=True)}


def fit_order(cases: list[dict], ridge: float) -> dict[str, float]:
    """Among one question's cases, so that it cannot learn which questions are easy. The bias only sets the scale."""
    solvable = {(case["set"], case["question"]) for case in cases if case["y"] == 1}
    names, x, y, group, weight = _table([case for case in cases if (case["set"], case["question"]) in solvable])
    w = np.zeros(len(names))
    for _ in range(15):
        p = np.exp(x @ w)
        p /= np.bincount(group, p)[group]
        wanted = p * y / np.bincount(group, p * y)[group]
        centred = x - np.stack([np.bincount(group, p * column) for column in x.T], axis=1)[group]
        curve = (centred.T * weight[group] * p) @ centred + ridge * np.eye(len(w))
        w -= np.linalg.solve(curve, x.T @ (weight[group] * (p - wanted)) + ridge * w)
    w[0] = -np.mean((x @ w)[y == 1])
    return {name: round(float(value), 3) for name, value in zip(names, w, strict=True)}


def refit(cases: list[dict], target: Path) -> None:
    of = {name: [case for case in cases if case["model"] == name] for name in MODELS}
    weights = {name: (fit_order if name in RANKING else fit)(of[name], RIDGE[name]) for name in MODELS}
    # Only its order is fitted, and the later models are fitted to its scale. Halved, fewer scores round to 0 or 1.
    weights["passage_score"] = {name: round(value / 2, 3) for name, value in weights["passage_score"].items()}
    target.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--ask", nargs="*", default=SETS, metavar="SET")
    parser.add_argument("--no-fit", action="store_true", help="only ask")
    parser.add_argument("--quick", action="store_true", help="fit no weights with a set left out")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    remember(options.work / "models.db")
    for spec in options.ask:
        asyncio.run(gather(named_set(options.shared, options.work, spec), options.work, scorer(options.shared)))
    if not options.no_fit:
        files = sorted(options.work.glob("*/cases.json"))
        cases = [case | {"set": file.parent.name} for file in files for case in json.loads(file.read_bytes())]
        refit(cases, WEIGHTS)
        for file in files if not options.quick else ():
            refit([case for case in cases if case["set"] != file.parent.name], file.with_name("left-out.json"))


if __name__ == "__main__":
    main()
