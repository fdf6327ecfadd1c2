"""Time the purge of one run among 100,000: `python benchmarks/purge.py [--runs N]`.

One real run is made against a loopback engine and its ten pages. Its rows are then copied under new ids, each with a
question and pages of its own. (The copies' digests are not made anew: a purge does not read them.) Three runs are
purged in turn, and the files are searched for their words. The first purge has most to do, since it meets all that
SQLite has left in the unused parts of its pages.
"""

import argparse
import hashlib
import json
import mmap
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import research
from stores.database import transaction
from stores.journal import Journal

MARK = "zq0000000"
"""Each copy has its own number here. It is of the same length, so that references within a run stay right."""
MANUAL = "The lighthouse of station {0} was first lit in 18{1}. Its keeper logged storm {1}{0} and mended lamp {0}{1}."


class Web(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        base, name = f"http://{self.headers['Host']}/{MARK}", self.path.rpartition("/")[2]
        hits = [{"url": f"{base}/{n}", "title": f"Station {n}", "content": MANUAL.format(n, 70)} for n in range(10)]
        page = "\n\n".join(MANUAL.format(name, year) for year in range(70, 90))
        self.send_response(200)
        self.end_headers()
        self.wfile.write((json.dumps({"results": hits}) if self.path.startswith("/search") else page).encode())

    def log_message(self, *_: object) -> None:
        pass


def run_id(number: int) -> str:
    return hashlib.sha256(str(number).encode()).hexdigest()[:12]


def mark(number: int) -> str:
    return f"zq{number:07}"


def copy_run(db: Path, original: str, copies: int) -> None:
    with closing(Journal(db)) as journal:
        journal.db.execute("pragma synchronous = off")
        journal.db.execute("pragma cache_size = -200000")
        journal.db.execute("create temp table copies (id, mark)")
        journal.db.conn.executemany(
            "insert into copies values (?, ?)", ((run_id(n), mark(n)) for n in range(1, copies))
        )
        for table in ("runs", "stored_events", "rounds", "stored_requests", "uses"):
            columns = ", ".join(
                f"replace(replace({column.name}, ?1, copies.id), '{MARK}', copies.mark)"
                if column.type == "TEXT" and column.name != "digest"
                else column.name
                for column in journal.db[table].columns
            )
            journal.db.execute(f"create temp table one as select * from {table} where run_id = ?", (original,))
            sql = (
                f"insert into {table} select {columns} from copies cross join one where copies.rowid between ?2 and ?3"
            )
            for start in range(1, copies, 5000):
                with transaction(journal.db):
                    journal.db.execute(sql, (original, start, start + 4999))
            journal.db.execute("drop table one")


def fill(db: Path, runs: int, question: str = f"When was the lighthouse {MARK} first lit?", **settings: int) -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), Web) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        source = {"searxng": f"http://127.0.0.1:{web.server_port}"}
        first = research.run(question, sources=[source], judge="lexical", db=db, **settings)
        web.shutdown()
    copy_run(db, first.run_id, runs)


def holds(db: Path, words: list[str]) -> bool:
    for path in db.parent.rglob("*"):
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as stored:
                if any(stored.find(word.encode()) >= 0 for word in words):
                    return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=100_000)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        fill(db := Path(folder, "research.db"), runs)
        os.sync()
        print(f"{runs:,} runs, {db.stat().st_size / 1e9:.2f} GB. A purge is a whole process (target: under 5 s).")
        numbers = (runs // 2, 1, runs - 1)
        assert all(holds(db, [mark(number)]) for number in numbers)
        for number in numbers:
            command = [sys.executable, "-m", "research", "purge", run_id(number), "--yes", "--db", db]
            began, before = time.monotonic(), sum(os.times()[2:4])
            subprocess.run(command, check=True, capture_output=True)
            print(f"  run {number:,}: {time.monotonic() - began:.1f} s, {sum(os.times()[2:4]) - before:.1f} of CPU")
        left = holds(db, [word for number in numbers for word in (mark(number), run_id(number))])
        print(f"  their ids and words are in no file: {not left}")
        sys.exit(left)


if __name__ == "__main__":
    main()
