"""How well web pages are reduced to their content: python benchmarks/extraction.py EVAL_FOLDER/extraction

The pages and their article texts are Scrapinghub's article-extraction-benchmark, and the measure is its own:
precision and recall over 4-word shingles, each averaged over the pages. What is scored is all that a judge may be
shown: the passages that are not hidden, and each heading once. Time is CPU time from bytes to passages.
"""

import argparse
import gzip
import json
import re
import time
from collections import Counter
from pathlib import Path
from statistics import mean

from adapters.formats.parse import parse
from orchestrator.errors import Unreadable


def shingles(text):
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[at : at + 4]) for at in range(max(1, len(words) - 3)) if words)


def passages(page):
    try:
        return parse(page, content_type="text/html", web=True).passages
    except Unreadable:
        return ()


def shown(page):
    lines, path = [], []
    for passage in passages(page):
        if not passage.hidden:
            headings = passage.where.split(" > ")
            lines += [*(heading for heading in headings if heading not in path), passage.text]
            path = headings
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--worst", type=int, default=0, metavar="N", help="also list the N worst pages")
    arguments = parser.parse_args()
    truth = json.loads((arguments.folder / "ground-truth.json").read_text(encoding="utf-8"))
    pages = {name: gzip.decompress((arguments.folder / "html" / f"{name}.html.gz").read_bytes()) for name in truth}
    scores = []
    for name, page in pages.items():
        ours, theirs = shingles(shown(page)), shingles(truth[name]["articleBody"])
        common = (ours & theirs).total()
        scores.append((common / (ours.total() or 1), common / (theirs.total() or 1), name))
    times = []
    for _ in range(3):
        began = time.process_time()
        for page in pages.values():
            passages(page)
        times.append((time.process_time() - began) / len(pages))
    precision, recall = mean(score[0] for score in scores), mean(score[1] for score in scores)
    f1 = 2 * precision * recall / (precision + recall)
    print(f"{len(pages)} pages: recall {recall:.3f}, precision {precision:.3f}, F1 {f1:.3f}")
    print(f"{1000 * sorted(times)[1]:.1f} ms a page (median of three passes)")
    for score in sorted(scores, key=lambda score: score[0] * score[1] ** 2)[: arguments.worst]:
        print("precision {:.2f}  recall {:.2f}  {}".format(*score))


if __name__ == "__main__":
    main()
