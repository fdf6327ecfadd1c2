"""How indexing grows with the folder: python benchmarks/indexing.py [FILES ...]

Each folder holds generated HTML pages of about 2 kB, a hundred to a subfolder, with words as unevenly frequent as a
language's. Every figure is of a whole `research` process with its workers. Needs POSIX, for the resource usage.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path


def fill(folder, count):
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlucm", k=chance.randint(3, 9))) for _ in range(30_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def text(length):
        return " ".join(chance.choices(words, cum_weights=weights, k=length)).capitalize()

    for number in range(count):
        page = folder / str(number // 100) / f"{number}.html"
        page.parent.mkdir(parents=True, exist_ok=True)
        sections = "".join(f"<h2>{text(3)}</h2><p>{text(40)}.</p><p>{text(40)}.</p>" for _ in range(3))
        page.write_text(f"<!doctype html><title>{text(4)}</title>{sections}")
    (folder / "toll.html").write_text("<h1>Bridge</h1><p>The toll for the harbour bridge is 4 euros.</p>")
    time.sleep(2)  # a file written just now is checked by its content
    return words


def measure(*arguments):
    began = time.monotonic()
    process = subprocess.Popen([sys.executable, "-m", "research", *arguments, "--json"], stdout=subprocess.PIPE)
    output = json.loads(process.stdout.read())
    usage = os.wait4(process.pid, 0)[2]
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return output, f"{time.monotonic() - began:.1f} | {usage.ru_utime + usage.ru_stime:.1f} | {peak:.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=int, nargs="*", default=[5_000, 50_000])
    print("| Files | Step | Wall s | CPU s | Peak MiB of the largest process |\n|---|---|---|---|---|")
    for count in parser.parse_args().files:
        with tempfile.TemporaryDirectory() as scratch:
            folder, db = Path(scratch, "docs"), ("--db", Path(scratch, "research.db"))
            words = fill(folder, count)
            for step, parsed in (("first index", count + 1), ("unchanged", 0)):
                report, figures = measure("index", folder, "--embedder", "none", *db)
                assert report["parsed"] == parsed
                print(f"| {count:,} | {step} | {figures} |", flush=True)
            question = Path(scratch, "question.yaml")
            asked = f"What is the toll for the harbour bridge, {words[20]} {words[200]}?"  # with two common words
            question.write_text(json.dumps({"question": asked, "sources": [{"docs": "docs"}], "judge": "lexical"}))
            answer, figures = measure("run", question, *db)
            assert answer["sources"][0]["id"] == "toll.html"
            print(f"| {count:,} | one question, lexical judge | {figures} |", flush=True)


if __name__ == "__main__":
    main()
