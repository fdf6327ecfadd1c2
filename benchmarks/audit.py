"""Time `runs`, `audit` and the viewer on a database of 100,000 runs: `python benchmarks/audit.py`.

One real run is made against a loopback engine and its pages. It is then stored again and again, each time with its
own id, question, day and digests, so that every copy passes `audit --verify`.
"""

import argparse
import hashlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Callable
from contextlib import closing
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import research
from stores.database import transaction
from stores.journal import Journal
from stores.journal.records import DERIVED
from stores.journal.tables import digest_of

TARGET = 0.5
QUESTION = "When was the lighthouse of station NUMBER first lit?"
FACT = "The lighthouse of station {} was first lit in 1874, and its lamp can be seen from nineteen miles away."
COMMAND = [sys.executable, "-m", "research"]


class Web(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        base = f"http://{self.headers['Host']}"
        hits = [{"url": f"{base}/{n}", "title": f"Station {n}", "content": FACT.format(n)} for n in range(10)]
        searched = self.path.startswith("/search")
        self.send_response(200)
        self.end_headers()
        self.wfile.write((json.dumps({"results": hits}) if searched else FACT.format(self.path[1:])).encode())

    def log_message(self, *_: object) -> None:
        pass


def run_id(number: int) -> str:
    return hashlib.sha256(str(number).encode()).hexdigest()[:12]


def fill(db: Path, runs: int) -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), Web) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        source = {"searxng": f"http://127.0.0.1:{web.server_port}"}
        first = research.run(QUESTION, sources=[source], judge="lexical", top_k=3, db=db)
        web.shutdown()
    with closing(Journal(db)) as journal:
        journal.db.execute("pragma synchronous = off")
        rows = {table: journal.rows(f"select * from {table}") for table in ("runs", "events", *DERIVED)}
        today, pattern = rows["runs"][0]["started_at"][:10], json.dumps(rows)
        for start in range(1, runs, 2000):
            with transaction(journal.db):
                for number in range(start, min(start + 2000, runs)):
                    day = date.fromisoformat(today) - timedelta(days=1 + 365 * (runs - number) // runs)
                    copy = pattern.replace(first.run_id, run_id(number)).replace("NUMBER", str(number))
                    store(journal, json.loads(copy.replace(today, day.isoformat())))


def store(journal: Journal, rows: dict[str, list[dict]]) -> None:
    digest = ""
    for event in rows["events"]:
        columns = (event[name] for name in ("run_id", "seq", "at", "seconds", "type", "data"))
        event["digest"] = digest = digest_of(digest, *columns)
    rows["runs"][0]["digest"] = digest
    for table, some in rows.items():
        if some:
            sql = f"insert into {table} values ({', '.join('?' * len(some[0]))})"
            journal.db.conn.executemany(sql, (tuple(row.values()) for row in some))


def report(name: str, work: Callable[[], object], repeats: int, target: float | None = TARGET) -> bool:
    times, before = [], children_cpu()
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    median = statistics.median(times)
    verdict = "" if target is None else "ok" if median < target else "MISS"
    cpu = f"{used / repeats:6.3f} s" if (used := children_cpu() - before) else ""
    print(f"{name:44} median {median:6.3f} s   slowest {max(times):6.3f} s   CPU {cpu:8}   {verdict}", flush=True)
    return verdict != "MISS"


def children_cpu() -> float:
    """Of the processes that have ended, so not the viewer's. Unlike wall time, other work hardly changes it."""
    return os.times().children_user + os.times().children_system


def measure(db: Path, runs: int, repeats: int) -> bool:
    def command(line: str) -> Callable[[], object]:
        args = [*COMMAND, *line.replace("RUN", run_id(runs // 2)).split(), "--db", str(db)]
        return lambda: subprocess.run(args, check=True, capture_output=True)

    lines = ("runs", "runs --search zzz", "audit RUN", "audit RUN --verify", "audit --requests --since 2d")
    met = [report(f"research {line}", command(line), repeats) for line in lines]
    report(
        "research audit --requests --host example.com", command("audit --requests --host example.com"), repeats, None
    )
    with subprocess.Popen([*COMMAND, "serve", "--port", "0", "--db", db], stdout=subprocess.PIPE, text=True) as viewer:
        try:
            url, direct = viewer.stdout.readline().strip(), urllib.request.build_opener(urllib.request.ProxyHandler({}))
            direct.open(f"{url}assets/style.css").read()  # until it is up
            for path in ("", "?q=zzz", "?status=answered", f"runs/{run_id(runs // 2)}"):
                met.append(report(f"viewer /{path}", lambda path=path: direct.open(url + path).read(), repeats))
        finally:
            viewer.terminate()
    return all(met)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--db", type=Path, help="keep the database here, and use it again if it is there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        db = (options.db or Path(folder, "research.db")).resolve()
        if not db.exists():
            fill(db, options.runs)
        print(f"{options.runs:,} runs, {db.stat().st_size / 1e9:.1f} GB. Wall time; a command is a whole process.")
        met = measure(db, options.runs, options.repeats)
        if not options.db:
            purge = [*COMMAND, "purge", run_id(1), "--yes", "--db", db]
            report("research purge RUN", lambda: subprocess.run(purge, check=True, capture_output=True), 1, None)
        sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
