"""Time a grid, and compare its cells with each file asked alone: python benchmarks/grid.py DOCS QUESTIONS.jsonl

The files of DOCS are copied round and round until there are enough. The sentences of each further copy end in a number
of its own, so that no model's result serves twice. The grid begins with an empty database and no vectors. Time and
memory are sampled as it goes, to show whether they grow faster than the job. It needs `ps`, and text files.
"""

import argparse
import json
import os
import random
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import research

SAMPLES = 5


def copy(texts: list[Path], files: int, docs: Path) -> None:
    docs.mkdir()
    for number in range(files):
        turn, which = divmod(number, len(texts))
        text = texts[which].read_bytes()
        (docs / f"{number}.txt").write_bytes(re.sub(rb"(?<=[a-z]{4})(?=[.;]\s)", b" %d" % turn, text) if turn else text)


def ended(db: Path) -> int:
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{db.as_uri()}?mode=ro", uri=True)) as journal:
        return journal.execute("select count(*) from runs where status != 'running'").fetchone()[0]
    return 0


def grid(folder: Path, cells: int) -> list[dict]:
    line = "-m research grid in.jsonl --docs docs --config base.yaml --out out.jsonl --db grid.db"
    began, sampled = time.monotonic(), 0
    with subprocess.Popen([sys.executable, *line.split()], cwd=folder) as process:
        while not (exited := os.wait4(process.pid, os.WNOHANG))[0]:
            time.sleep(1)
            if (done := ended(folder / "grid.db")) * SAMPLES // cells > sampled and done < cells:
                sampled = done * SAMPLES // cells
                kib = int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)]))
                print(f"  {done} cells: {time.monotonic() - began:.0f} s, {kib / 2**10:.0f} MiB", flush=True)
    used = exited[2]
    cpu, mib = used.ru_utime + used.ru_stime, used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"{cells} cells: {time.monotonic() - began:.0f} s, {cpu:.1f} s of CPU ({cpu / cells:.3f} a cell), "
        f"{mib:.0f} MiB at most, {(folder / 'grid.db').stat().st_size / cells / 1000:.0f} kB a cell",
        flush=True,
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
    parser.add_argument("--compare", type=int, default=60, help="how many cells, drawn from all, to ask again alone")
    parser.add_argument("--judge", default="local")
    options = parser.parse_args()
    os.environ.pop("RESEARCH_VECTORS", None)
    lines = options.table.read_text(encoding="utf-8").splitlines()
    questions = [*dict.fromkeys(json.loads(line)["question"] for line in lines)][: options.questions]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        copy(sorted(options.docs.glob("*.txt")), options.files, folder / "docs")
        (folder / "in.jsonl").write_text("".join(json.dumps({"question": question}) + "\n" for question in questions))
        (folder / "base.yaml").write_text(f"judge: {options.judge}")
        cells = grid(folder, options.files * len(questions))
        drawn, same = random.Random(1).sample(cells, min(options.compare, len(cells))), 0
        for cell in drawn:
            source = {"docs": folder / "docs" / cell["document"]}
            alone = research.run(question=cell["question"], sources=[source], judge=options.judge, db=folder / "1.db")
            if said(alone.model_dump(mode="json")) == said(cell):
                same += 1
            else:
                print(f"  Differs: {cell['document']}: {cell['question']}")
        print(f"Cells that say what their file says alone: {same} of {len(drawn)}")


if __name__ == "__main__":
    main()
