"""Score one set of the evaluation folder with a language model, beside the keyless path on the same questions.

    python -m benchmarks.model SHARED_DIR/eval/git_manual ollama/smollm3 --docs GIT_HTML --sample 20
    python -m benchmarks.model SHARED_DIR/eval/squad2 gpt-4o-mini --base-url https://api.openai.com/v1

A model on a CPU takes minutes a question. The same command goes on where it stopped, and the answers stay in --work.
"""

import argparse
import json
import random
import runpy
import shutil
import sys
import tarfile
from pathlib import Path
from statistics import mean

FIGURES = ("right", "first", "f1", "verdict", "answered", "trust", "bluffed", "seconds", "tokens", "stood in")


def documents(folder: Path, work: Path) -> Path:
    for name in ("corpus.jsonl", "docs"):
        if (folder / name).exists():
            return folder / name
    if not (folder / "docs.tar.xz").exists():
        raise SystemExit(f"{folder} holds no documents; name them with --docs.")
    if not (work / "docs").exists():
        with tarfile.open(folder / "docs.tar.xz") as archive:
            archive.extractall(work, filter="data")
    return work / "docs"


def sample(questions: list[dict], size: int) -> list[dict]:
    """Always the same ones, and as large a share of them with no answer as in the whole set."""
    groups = [[each for each in questions if bool(each["answers"]) == answerable] for answerable in (True, False)]
    share = min(1, size / len(questions))
    return [each for group in groups for each in random.Random(0).sample(group, round(share * len(group)))]


def costs(answers: list[dict]) -> dict[str, float]:
    ended = [answer for answer in answers if answer.get("status") in ("answered", "thin", "no_evidence")]
    if len(ended) < len(answers) or not ended:
        why = next((answer["gaps"][0] for answer in answers if answer not in ended and answer.get("gaps")), "")
        raise SystemExit(f"Not every question was answered. {why or 'Try one with `research ask` to see why.'}")
    return {
        "seconds": round(mean(answer["usage"]["seconds"] for answer in ended), 1),
        "tokens": round(mean(answer["usage"]["tokens"] for answer in ended)),
        "stood in": round(100 * mean("extractive answer stands in" in " ".join(answer["gaps"]) for answer in ended)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path, help="a folder with questions.jsonl, beside run.py")
    parser.add_argument("model")
    parser.add_argument("--base-url")
    parser.add_argument("--docs", type=Path, help="where the set does not hold its documents")
    parser.add_argument("--sample", type=int, metavar="N")
    parser.add_argument("--judge", default="local", help="for the run with the model; `model` has it judge too")
    parser.add_argument("--settings", type=json.loads, default={}, metavar="JSON", help="more keys, for both runs")
    parser.add_argument("--work", type=Path, default=Path("model-benchmark"))
    options = parser.parse_args()
    sys.path.insert(0, str(evaluation := options.set.resolve().parent))
    harness = runpy.run_path(str(evaluation / "run.py"))
    work, research = (
        options.work / options.set.resolve().name,
        shutil.which("research", path=Path(sys.executable).parent),
    )
    docs, questions = options.docs or documents(options.set, work), harness["rows"](options.set / "questions.jsonl")
    questions = sample(questions, options.sample) if options.sample else questions
    model = {"name": options.model, "base_url": options.base_url, "timeout": 600} | options.settings.pop("model", {})
    methods = {
        "keyless": {"judge": "local" if options.judge == "model" else options.judge},
        options.model: {"judge": options.judge, "model": model, "budget": {"seconds": None}},
    }
    print(f"| {len(questions)} questions | {' | '.join(FIGURES)} |\n{'|---' * (len(FIGURES) + 1)}|")
    for name, settings in methods.items():
        place = work / "".join(c if c.isalnum() else "-" for c in f"{name} {settings['judge']}")
        figures = harness["run"](research, questions, docs, place, settings | options.settings)
        figures |= costs(harness["rows"](place / "answers.jsonl"))
        print("|", " | ".join([name, *(str(figures.get(figure, "")) for figure in FIGURES)]), "|", flush=True)


if __name__ == "__main__":
    main()
