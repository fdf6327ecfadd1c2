"""Print the tables of docs/quality.md: the keyless path beside the lexical judge and one search, then the screen.

    python -m benchmarks.quality SHARED_DIR SQLITE_HTML [QUESTIONS.jsonl=DOCS ...] [--only SET ...]

Further manuals are named as questions and folder, as in benchmarks/questions/postgresql_manual.jsonl=POSTGRESQL_HTML.
"""

import argparse
import asyncio
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from statistics import mean
from types import ModuleType

from adapters.formats.parse import parse
from benchmarks import screen
from benchmarks.question_sets import QuestionSet, ask, own_set, public_set, rows, scorer
from orchestrator.errors import Unreadable
from orchestrator.model.settings import Settings
from orchestrator.text.passages import cut_text
from orchestrator.text.terms import keywords, words
from research.wiring import Toolbox

SETS = ("hotpotqa", "2wiki", "musique", "squad2", "xquad_de", "xquad_es", "xquad_zh")
FIGURES = ("recall5", "quoted", "f1", "answered", "precision", "bluffed", "rounds", "CPU s")


def passages(docs: Path) -> Iterator[tuple[str, str, str]]:
    """Each with its document's id and title."""
    if docs.is_file():
        yield from ((row["id"], row["title"], passage.text) for row in rows(docs) for passage in cut_text(row["text"]))
    for file in sorted(docs.rglob("*.html")):
        with suppress(Unreadable):
            document = parse(file.read_bytes(), name=file.name)
            yield from ((file.relative_to(docs).as_posix(), document.title, p.text) for p in document.passages)


def one_search(asked: QuestionSet, score: ModuleType) -> dict[str, float]:
    """The baseline: BM25 for any of the question's words. It quotes its three best passages."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("create virtual table passages using fts5(id unindexed, text unindexed, words, tokenize=porter)")
        found = ((name, text, " ".join(words(f"{title} {text}"))) for name, title, text in passages(asked.docs))
        db.executemany("insert into passages values (?, ?, ?)", found)
        answers = []
        for question in asked.questions:
            query = " OR ".join(f'"{word}"' for word in keywords(question["question"]) or words(question["question"]))
            best = db.execute("select id, text from passages(?) order by rank limit 100", (query,)).fetchall()
            sources = [{"id": name} for name in dict.fromkeys(name for name, _ in best)]
            claims = [{"citations": [{"quote": text}]} for _, text in best]
            answers.append({"id": question["id"], "sources": sources, "claims": claims})
    return {name: value for name, value in score.score(asked.questions, answers).items() if name in FIGURES[:2]}


async def loop(tools: Toolbox, asked: QuestionSet, judge: str, score: ModuleType) -> dict[str, float]:
    await tools.ports(Settings(question="any", sources=[{"docs": str(asked.docs)}], judge=judge))
    began = time.process_time()
    pairs = [pair async for pair in ask(tools, asked, judge=judge)]
    return score.score(asked.questions, [answer for _, answer in pairs]) | {
        "rounds": round(mean(answer["rounds"] for question, answer in pairs if question["answers"]), 2),
        "CPU s": round((time.process_time() - began) / len(pairs), 2),
    }


async def table(sets: list[QuestionSet], score: ModuleType) -> None:
    def show(name: str, method: str, figures: dict[str, float]) -> None:
        print("|", " | ".join([name, method, *(str(figures.get(figure, "")) for figure in FIGURES)]), "|", flush=True)

    print(f"| Set | Method | {' | '.join(FIGURES)} |\n{'|---' * (len(FIGURES) + 2)}|")
    with tempfile.TemporaryDirectory() as work:
        async with Toolbox(Path(work, "runs.db")) as tools:
            for asked in sets:
                show(f"`{asked.name}`", "local", await loop(tools, asked, "local", score))
                show("", "lexical", await loop(tools, asked, "lexical", score))
                show("", "one search", one_search(asked, score))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("sqlite_html", type=Path)
    parser.add_argument("manuals", nargs="*", metavar="QUESTIONS.jsonl=DOCS")
    parser.add_argument("--only", nargs="+", metavar="SET", help="names from the first column, or `screen`")
    options = parser.parse_args()
    manuals = [own_set(spec) for spec in options.manuals]
    sets = [public_set(options.shared, "sqlite_manual", options.sqlite_html), *manuals]
    sets += [public_set(options.shared, name) for name in SETS]
    asyncio.run(table([s for s in sets if not options.only or s.name in options.only], scorer(options.shared)))
    if not options.only or "screen" in options.only:
        print(f"\n{screen.table(options.shared, [manual.docs for manual in manuals])}")


if __name__ == "__main__":
    main()
