"""Time a grid, and compare its cells with each file asked alone: python benchmarks/grid.py DOCS QUESTIONS.jsonl

The first files of DOCS are copied, round and round with a line of their own, until there are enough. A grid of a tenth
of them runs first, to show whether time and memory grow faster than the job. Each begins with an empty database.
It needs POSIX and text files.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import research


def grid(folder: Path, texts: list[Path], files: int, questions: list[str], judge: str) -> list[dict]:
    (docs := folder / "docs").mkdir(parents=True)
    for number, text in enumerate(islice(cycle(texts), files)):
        (docs / f"{number}.txt").write_bytes(text.read_bytes() + f"\n\nReference {number}.".encode())
    (folder / "in.jsonl").write_text("".join(json.dumps({"question": question}) + "\n" for question in questions))
    (folder / "base.yaml").write_text(f"judge: {judge}")
    line = "-m research grid in.jsonl --docs docs --config base.yaml --out out.jsonl --db grid.db"
    began = time.monotonic()
    with subprocess.Popen([sys.executable, *line.split()], cwd=folder) as process:
        _, _, used = os.wait4(process.pid, 0)
    cpu, mib = used.ru_utime + used.ru_stime, used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cells = files * len(questions)
    print(
        f"{files} files by {len(questions)} questions: {time.monotonic() - began:.0f} s, {cpu:.1f} s of CPU "
        f"({cpu / cells:.3f} a cell), {mib:.0f} MiB, {(folder / 'grid.db').stat().st_size / cells / 1000:.0f} kB a cell"
    )
    return [json.loads(line) for line in (folder / "out.jsonl").read_text(encoding="utf-8").splitlines()]


def said(result: dict) -> tuple:
    return result["status"], result["short_answer"], result["confidence"], [claim["text"] for claim in result["claims"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("docs", type=Path)
    parser.add_argument("table", type=Path, metavar="QUESTIONS.jsonl")
    parser.add_argument("--files", type=int, default=300)
    parser.add_argument("--questions", type=int, default=10)
    parser.add_argument("--compare", type=int, default=100, help="how many cells to ask again alone")
    parser.add_argument("--judge", default="local")
    options = parser.parse_args()
    lines = options.table.read_text(encoding="utf-8").splitlines()
    questions = [*dict.fromkeys(json.loads(line)["question"] for line in lines)][: options.questions]
    texts = sorted(options.docs.glob("*.txt"))
    with tempfile.TemporaryDirectory() as name:
        if options.files >= 10:
            grid(Path(name, "tenth"), texts, options.files // 10, questions, options.judge)
        cells = grid(folder := Path(name, "whole"), texts, options.files, questions, options.judge)[: options.compare]
        same = 0
        for cell in cells:
            source = {"docs": folder / "docs" / cell["document"]}
            alone = research.run(question=cell["question"], sources=[source], judge=options.judge, db=folder / "1.db")
            same += said(alone.model_dump(mode="json")) == said(cell)
        print(f"Cells that say what their file says alone: {same} of {len(cells)}")


if __name__ == "__main__":
    main()
