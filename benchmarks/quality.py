"""Print the tables of docs/quality.md: the answers that default settings give with no key.

    python -m benchmarks.quality SHARED_DIR WORK_DIR [--only SET ...] [--judge lexical] [--timed]

Where benchmarks/fit_judge.py has used the same WORK_DIR, each set is asked with the weights fitted without it.
The answers stay in WORK_DIR/SET/reported.jsonl. The manuals are Debian 12's: see `question_sets.MANUALS`.
"""

import argparse
import asyncio
import json
import time
from itertools import pairwise
from pathlib import Path
from statistics import mean
from types import ModuleType

from adapters.judges.local.calibration import WEIGHTS, Calibration
from benchmarks.question_sets import MANUALS, QuestionSet, ask, named_set, scorer
from benchmarks.trial_judge import Trial, remember

REAL = (*MANUALS, "aws_docs", "qasper", "contractnli_train:340:510", "clapnq:200:400", "financebench")
SETS = (*REAL, "hotpotqa", "2wiki", "musique", "squad2:1:600:4", "xquad_de", "xquad_es", "xquad_zh")
FIGURES = ("recall5", "right", "first", "trust", "answered", "bluffed", "verdict", "verdict no", "CPU s")
BANDS = (0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 1.01)


async def row(asked: QuestionSet, options: argparse.Namespace, score: ModuleType) -> list[tuple[float, bool]]:
    """Prints it, and gives each confidence with whether that answer was right."""
    left_out = (folder := options.work / asked.name) / "left-out.json"
    calibration = Calibration.fitted(left_out if left_out.exists() else WEIGHTS)
    pairs, seconds = [], []
    async with Trial(folder / "runs.db", calibration) as tools:
        async for pair in ask(tools, asked, judge=options.judge):
            pairs.append(pair)
            seconds.append(time.process_time())
    answers = [answer for _, answer in pairs]
    (folder / "reported.jsonl").write_text("".join(f"{json.dumps(answer)}\n" for answer in answers))
    figures = score.score(asked.questions, answers)
    if noes := [question for question in asked.questions if question.get("verdict") == "no"]:
        figures["verdict no"] = score.score(noes, answers)["verdict"]
    if options.timed:  # the first question pays for the index
        figures["CPU s"] = round((seconds[-1] - seconds[0]) / (len(seconds) - 1), 2)
    cells = [
        f"`{asked.name}`",
        "without it" if left_out.exists() else "as shipped",
        len(pairs),
        *(figures.get(name, "") for name in FIGURES),
    ]
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    judged = [(question, answer) for question, answer in pairs if answer["confidence"] is not None]
    return [(a["confidence"], score.score([q], [a | {"status": "answered"}])["trust"] > 0) for q, a in judged]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", default=SETS, metavar="SET", help="a name, or NAME:FROM:TO")
    parser.add_argument("--judge", default="local")
    parser.add_argument("--timed", action="store_true", help="run the models afresh, and give the CPU time")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    if not options.timed:
        remember(options.work / "models.db")
    print(f"| Set | Weights | Questions | {' | '.join(FIGURES)} |\n{'|---' * (len(FIGURES) + 3)}|")
    outcomes = []
    for spec in options.only:
        found = asyncio.run(row(named_set(options.shared, options.work, spec), options, scorer(options.shared)))
        outcomes += found if spec.partition(":")[0] in {name.partition(":")[0] for name in REAL} else []
    print("\n| Confidence | Answers | Right |\n|---|---|---|")
    for low, high in pairwise(BANDS):
        if band := [right for confidence, right in outcomes if low <= confidence < high]:
            print(f"| {low} to {min(high, 1)} | {len(band)} | {100 * mean(band):.0f} |")


if __name__ == "__main__":
    main()
