"""What finding by meaning adds to a search: python -m benchmarks.finding SHARED SET=DOCS... [--embedder NAME]

For each answerable question of a set under SHARED/eval, it takes what the `docs` source hands to a judge. A passage
counts when it is in a gold document and holds one of the answers; a document, when it is a gold one.
"""

import argparse
import asyncio
import tempfile
import time
from pathlib import Path

from benchmarks.question_sets import public_set, scorer
from orchestrator.model.values import Query
from research.config.question_file import load_settings
from research.wiring import Toolbox

BEST = (8, 30)


def places(question, results, holds):
    """Of the first right passage among the passages, and of the first gold document among their documents."""
    ranked = sorted(
        (passage.rank, result.id, passage.text)
        for result in results
        for passage in result.matches
        if passage.rank is not None
    )
    gold = [(rank, text) for rank, name, text in ranked if name in question["gold_ids"]]
    right = (rank for rank, text in gold if any(holds(text, answer) for answer in question["answers"]))
    return next(right, max(BEST)), next((rank for rank, _ in gold), max(BEST))


async def measure(tools, asked, embedder, holds):
    settings = load_settings(given={"question": "?", "sources": [{"docs": str(asked.docs)}], "embedder": embedder})
    source, call = tools.source(settings.sources[0]), tools.lone_call(settings)
    await source.prepare(call)
    questions, found, began = [question for question in asked.questions if question["answers"]], [], time.process_time()
    for question in questions:
        found.append(await source.search(Query(text=question["question"], origin="question"), call))
    each = (time.process_time() - began) / len(questions) * 1000
    columns = zip(*(places(q, of.results, holds) for q, of in zip(questions, found, strict=True)), strict=True)
    shares = [f"{100 * sum(n < best for n in column) / len(column):.0f}" for column in columns for best in BEST]
    print(f"| {asked.name} | {len(questions)} | {embedder} | {' | '.join(shares)} | {each:.0f} |", flush=True)


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("sets", nargs="+", metavar="SET=DOCS")
    parser.add_argument("--embedder", default="auto")
    parser.add_argument("--db", help="Keeps the indexes and vectors for another time.")
    given = parser.parse_args()
    heads = [f"{what} in best {best}" for what in ("Passage", "Document") for best in BEST]
    print(f"| Set | Questions | Embedder | {' | '.join(heads)} | CPU ms a search |\n{'|---' * 8}|")
    with tempfile.TemporaryDirectory() as scratch:
        async with Toolbox(given.db or Path(scratch, "runs.db"), patient=True) as tools:
            for name, _, docs in (spec.partition("=") for spec in given.sets):
                for embedder in ("none", given.embedder):
                    asked = public_set(given.shared, name, Path(docs) if docs else None)
                    await measure(tools, asked, embedder, scorer(given.shared).holds)


if __name__ == "__main__":
    asyncio.run(main())
