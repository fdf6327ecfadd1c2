"""Fits the weights of yes-or-no verdicts, and reports on questions that they were not fitted to.

    python -m benchmarks.fit_verdicts EVAL WORK [--write]

EVAL holds `score.py` and the public sets. WORK keeps their unpacked documents and what the models said, so a second
run takes a minute where the first takes ten. Passages come from one search by words and the ranker, so
this measures verdicts alone. The questions in questions/verdicts are model-written and model-labelled, on an invented
policy and on Debian's postgresql-doc-15, python3.11-doc, debian-policy and copy of the Apache licence.
"""

import argparse
import importlib
import json
import sqlite3
import sys
import tarfile
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from adapters.formats.parse import parse
from adapters.judges.local.verdicts import Candidate, Decision
from adapters.judges.local.verdicts.choices import yes_and_no
from adapters.judges.local.verdicts.decision import names_a_stranger, settle
from adapters.judges.local.verdicts.shortlist import shortlist
from adapters.judges.local.verdicts.statements import statement
from adapters.judges.local.verdicts.weighing import WEIGHTS, Ground, grounds
from adapters.models import store
from adapters.models.entailer import Entailment
from orchestrator.errors import Unreadable
from orchestrator.text.terms import keywords

OWN = Path(__file__).with_name("questions") / "verdicts"
DOC = Path("/usr/share/doc")
MODULES = "stdtypes pickle random typing collections threading json csv pathlib functions".split()
OWN_DOCS = {
    "policy": (OWN, "security-policy.md"),
    "postgresql": (DOC / "postgresql-doc-15/html", "*.html"),
    "python": (
        DOC / "python3.11/html",
        *(f"{part}/*.html" for part in ("tutorial", "faq", "reference")),
        *(f"library/{module}.html" for module in MODULES),
    ),
    "debian-policy": (DOC / "debian-policy/policy.html", "*.html"),
    "licence": (Path("/usr/share/common-licenses"), "Apache-2.0"),
}
CONTRACTS = 20
"""Of the thirty, to save time."""
FITTED = ("contracts, one half", "aws_docs", "own: policy, postgresql")


@dataclass
class Case:
    question: dict
    passages: list[Candidate]
    grounds: list[Ground]


def rows(file: Path) -> list[dict]:
    return importlib.import_module("score").rows(file)


def questions(folder: Path, work: Path) -> Iterator[tuple[str, dict, tuple]]:
    """Each with the name of its group, and the folder and patterns of its documents."""
    for name in ("contractnli_train", "aws_docs", "qasper"):
        docs = folder / name / "docs"
        if not docs.exists() and not (docs := work / name / "docs").exists():
            with tarfile.open(folder / name / "docs.tar.xz") as archive:
                archive.extractall(docs.parent, filter="data")
        asked = rows(folder / name / "questions.jsonl")
        documents = list(dict.fromkeys(row.get("document") for row in asked))
        for row in asked:
            group = name
            if name == "contractnli_train":
                if (number := documents.index(row["document"])) >= CONTRACTS:
                    continue
                group = ("contracts, one half", "contracts, the other")[number % 2]
            if row["answers"][:1] in (["yes"], ["no"]):
                row["verdict"] = row["answers"][0]
            if row.get("verdict") or (not row["answers"] and statement(row["question"])):
                yield group, {"verdict": None} | row, (docs, row.get("document", "**/*.md"))
    for row in rows(OWN / "questions.jsonl"):
        yield FITTED[2] if row["docs"] in FITTED[2] else "own: the rest", row, OWN_DOCS[row["docs"]]


@cache
def index(folder: Path, *patterns: str) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    db.execute("create virtual table passages using fts5(text, title, place, tokenize=porter)")
    for file in sorted(file for pattern in patterns for file in folder.glob(pattern)):
        try:
            document = parse(file.read_bytes(), name=file.name if file.suffix[1:].isalpha() else f"{file.name}.txt")
        except Unreadable:
            continue
        found = [(each.text, document.title or file.stem, each.where) for each in document.passages if not each.hidden]
        db.executemany("insert into passages values (?, ?, ?)", found)
    return db


def cases(folder: Path, work: Path) -> dict[str, list[Case]]:
    memo = sqlite3.connect(work / "memo.db", isolation_level=None)
    memo.executescript("pragma synchronous = off; create table if not exists m(k primary key, v)")

    def kept(work_out: Callable, *key: str):
        if not (row := memo.execute("select v from m where k = ?", [json.dumps(key)]).fetchone()):
            row = [json.dumps(work_out(*key[1:]))]
            memo.execute("insert into m values (?, ?)", [json.dumps(key), *row])
        return json.loads(row[0])

    rank, weigh = store.RANKER.get(download=True).score, store.ENTAILER.get(download=True).weigh
    ranker = SimpleNamespace(score=lambda *pair: kept(rank, "rk", *pair))
    entailer = SimpleNamespace(weigh=lambda *pair: Entailment(*kept(lambda *it: astuple(weigh(*it)), "e", *pair)))
    groups: dict[str, list[Case]] = {}
    for group, row, docs in questions(folder, work):
        question = row["question"]
        query = " OR ".join(f'"{word}"' for word in keywords(question))
        hits = index(*docs).execute("select * from passages(?) order by rank limit ?", [query, 16])
        found = [Candidate(*hit, ranker.score(question, f"{hit[1]} > {hit[2]}: {hit[0]}")) for hit in hits]
        best = sorted(found, key=lambda passage: -passage.score)[:10]
        premises = shortlist(ranker, question, best)
        claim = None if names_a_stranger(question, best, premises) else statement(question)
        weighed = grounds(entailer, question, claim, premises, best) if claim else []
        groups.setdefault(group, []).append(Case(row, best, weighed))
    return groups


def is_evidence(question: dict, text: str) -> bool:
    overlaps = importlib.import_module("score").overlaps
    return not question.get("evidence") or any(overlaps(text, evidence) for evidence in question["evidence"])


def fit(taught: list[Case]) -> dict[str, float]:
    """A softmax over a question's grounds and "none", by Newton's method. Any of the right grounds may be the one."""
    names = sorted({name for case in taught for ground in case.grounds for name in ground.features})
    lessons = []
    for case in taught:
        verdict = case.question["verdict"]
        agrees = [ground.answer == verdict for ground in case.grounds]
        right = [g.answer == verdict and is_evidence(case.question, g.premise.clause.text) for g in case.grounds]
        features = [[ground.features.get(name, 0.0) for name in names] for ground in case.grounds] + [[0] * len(names)]
        # The contracts are most of the questions, and five in six of their answers are yes.
        worth = (1 if "hypothesis" in case.question else 1.5) * (1.5 if verdict == "no" else 1)
        lessons.append((np.array(features), np.array([*right, False] if any(right) else [*agrees, True]), worth))
    penalty, weights = np.diag([0.02 if name.endswith("bias") else 1.0 for name in names]), np.zeros(len(names))
    for _ in range(40):
        slope, curve = penalty @ weights, penalty.copy()
        for features, right, worth in lessons:
            odds = np.exp(features @ weights)
            chance = odds / odds.sum()
            slope += worth * (chance - odds * right / (odds @ right)) @ features
            centred = features - chance @ features
            curve += worth * (centred.T * chance) @ centred
        weights -= 0.7 * np.linalg.solve(curve, slope)
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def shows(case: Case, decision: Decision, count: int, room: int) -> bool:
    quotes = (case.passages[span.passage].text[span.start : span.end] for span in decision.spans[:count])
    return is_evidence(case.question, " ".join(quotes)[:room])


def figures(asked: list[Case], weights: dict[str, float]) -> dict[str, str]:
    """As `score.py` names them, taking a run to be answered when it has a verdict. `wrong` is the opposite verdict."""
    found: dict[str, list[bool]] = {
        name: [] for name in ("verdict", "no", "wrong", "bluffed", "trust", "right", "first")
    }
    for case in asked:
        decision, truth = settle(case.grounds, yes_and_no(()), weights), case.question["verdict"]
        said = decision.verdict and decision.verdict.choice
        if said:
            found["trust"].append(said == truth and shows(case, decision, 3, 2000))
        if not truth:
            found["bluffed"].append(bool(said))
            continue
        found["verdict"].append(said == truth)
        found["no"] += [said == truth] * (truth == "no")
        found["wrong"].append(said not in (None, truth))
        if case.question.get("evidence"):
            found["right"].append(shows(case, decision, 3, 2000))
            found["first"].append(shows(case, decision, 1, 800))
    return {name: f"{sum(hits)}/{len(hits)} ({np.mean(hits):.0%})" for name, hits in found.items() if hits}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("eval", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the product's weights")
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    sys.path.append(str(given.eval))
    groups = cases(given.eval, given.work)
    for group, asked in groups.items():
        weights = fit([case for other in FITTED if other != group for case in groups[other]])
        print(f"{group}{' (fitted without it)' * (group in FITTED)}: {figures(asked, weights)}")
    if given.write:
        weights = fit([case for group in FITTED for case in groups[group]])
        WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main()
