"""Time `runs`, `audit` and the viewer on 100,000 runs, 10,000 of them one batch: `python -m benchmarks.audit`.

One real run is made against a loopback engine and its pages. Its rows are then copied under new ids and spread over a
year. A tenth of the copies become the rows of a batch, and half of those are reviewed. Only the real run verifies.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from benchmarks import purge
from benchmarks.purge import MARK
from stores.database import transaction
from stores.journal import Journal
from stores.journal.records import Records

COMMAND_TARGET = 0.5
PAGE_TARGET = 0.2
COMMAND = [sys.executable, "-m", "research"]
QUESTION = f"When was the lighthouse of station {MARK} first lit?"
EARLIER = "strftime('%Y-%m-%dT%H:%M:%fZ', {0}, -(365.0 * rowid / (select max(rowid) from {1})) || ' days')"
IS_COPY = "run_id != (select run_id from runs where rowid = 1)"
SPREAD = (
    f"update runs set started_at = {EARLIER.format('started_at', 'runs')} where {IS_COPY}",
    f"update runs set confidence = rowid * 37 % 100 / 100.0 where {IS_COPY}",
    f"update stored_requests set at = {EARLIER.format('at', 'stored_requests')} where {IS_COPY}",
    """insert into batches (batch_id, out, command, folder, size)
       values ('b', 'answers.xlsx', 'research batch', '.', (select count(*) / 10 from runs))""",
    """insert into batch_places select 'b', rowid / 10, hex(randomblob(16)), rowid / 10, '', question, '', null
       from runs where rowid % 10 = 0""",
    """insert into batch_rows select 'b', key, label, runs.run_id, 0
       from batch_places join runs on rowid = position * 10""",
    "insert into reviews select run_id, 1, updated_at, 'A', 'accepted', '', '', '' from runs where rowid % 20 = 0",
)


def fill(db: Path, runs: int) -> None:
    purge.fill(db, runs, QUESTION, top_k=1, max_rounds=1)
    with closing(Journal(db)) as journal, transaction(journal.db):
        for statement in SPREAD:
            journal.db.execute(statement)


def report(name: str, work: Callable[[], object], repeats: int, target: float | None) -> bool:
    times, before = [], children_cpu()
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    median = statistics.median(times)
    verdict = "" if target is None else "ok" if median < target else "MISS"
    cpu = f"CPU {used / repeats:6.3f} s" if (used := children_cpu() - before) else ""
    spread = f"median {median:6.3f} s   fastest {min(times):6.3f} s   slowest {max(times):6.3f} s"
    print(f"{name:44} {spread}   {cpu:12}   {verdict}", flush=True)
    return verdict != "MISS"


def children_cpu() -> float:
    """Of the processes that have ended, so not the viewer's. Unlike wall time, other work hardly changes it."""
    return os.times().children_user + os.times().children_system


def time_commands(db: Path, run: str, repeats: int) -> list[bool]:
    def command(line: str) -> Callable[[], object]:
        args = [*COMMAND, *line.replace("RUN", run).split(), "--db", str(db)]
        return lambda: subprocess.run(args, check=True, capture_output=True)

    lines = ("runs", "runs --search zzz", "audit RUN", "audit RUN --verify", "audit --requests --since 2d")
    targets = dict.fromkeys(lines, COMMAND_TARGET) | {"audit --requests --host example.com": None}
    return [report(f"research {line}", command(line), repeats, target) for line, target in targets.items()]


def time_pages(db: Path, run: str, repeats: int) -> list[bool]:
    paths = ("", "?q=zzz", "?q=lighthouse", "?status=answered", "runs/RUN", "batches", "batches/b")
    paths += ("batches/b?review=accepted", "runs/RUN/review?of=b")
    targets = dict.fromkeys(paths, PAGE_TARGET) | {"runs/RUN/review?of=all": None}
    serve = [*COMMAND, "serve", "--port", "0", "--db", db, "--json"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as viewer:
        url = json.loads(viewer.stdout.readline())["url"]
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def page(path: str) -> Callable[[], object]:
            return lambda: direct.open(url + path.replace("RUN", run)).read()

        try:
            page("assets/style.css")()  # until it is up
            return [report(f"viewer /{path}", page(path), repeats, target) for path, target in targets.items()]
        finally:
            viewer.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--db", type=Path, help="keep the database here, and use it again if it is there")
    parser.add_argument("--only", choices=("commands", "pages"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        db = (options.db or Path(folder, "research.db")).resolve()
        if not db.exists():
            fill(db, options.runs)
        with closing(Records(db)) as records:
            (real,) = records.rows("select run_id, (select count(*) from runs) as runs from runs where rowid = 1")
        print(f"{real['runs']:,} runs, {db.stat().st_size / 1e9:.1f} GB. Wall time; a command is a whole process.")
        parts = {"commands": time_commands, "pages": time_pages}
        chosen = [part for name, part in parts.items() if options.only in (None, name)]
        met = [one for part in chosen for one in part(db, real["run_id"], options.repeats)]
        sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
