"""Batches in the loopback world: python benchmarks/batch.py SHARED {throughput,scale,temporal} [--rows N]

throughput  N questions (1,000) at concurrency 64: rate, and our CPU time for each
scale       that, then ten times as many, killed three times: what was repeated, and how memory and time grew
temporal    N questions (300) on two workers, one of them killed for good, beside the local runner

It needs Debian's sqlite3-doc and POSIX, and for the last the `temporal` program on PATH.
"""

import argparse
import json
import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import cycle, islice, pairwise
from pathlib import Path
from typing import Any

import httpx

RESEARCH = (sys.executable, "-m", "research")
CONCURRENCY = 64
STEPS = {"search": ("search",), "jev": ("rank", "decide"), "chat": ("write", "propose")}


@dataclass
class Cost:
    """Of our processes, the parsing workers included. Memory is that of the largest."""

    wall: float = 0.0
    cpu: float = 0.0
    mib: float = 0.0


@contextmanager
def running(*command: object, **options: Any) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(list(map(str, command)), text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Batch:
    def __init__(self, folder: Path, world: str, questions: list[str], rows: int) -> None:
        folder.mkdir(parents=True)
        self.folder, self.world, self.rows, self.cost = folder, world, rows, Cost()
        self.env = os.environ | {"TYPESAFE_API_KEY": "stand-in", "TYPESAFE_BASE_URL": world}
        self.env["RESEARCH_MODELS"] = str(folder / "no models")  # or the entailment model is used, if it is there
        with (folder / "in.jsonl").open("w") as file:
            for number, question in enumerate(islice(cycle(questions), rows)):
                print(json.dumps({"id": number, "question": f"{question} (case {number})"}), file=file)
        config = {
            "sources": [{"searxng": world}],
            "judge": "jev",
            "model": {"name": "stand-in", "base_url": f"{world}/v1", "context_tokens": 16384},
            "limits": {"per_host": 400, "per_minute": {"jev": 1e6, "jev_tokens": 1e10}},
        }
        (folder / "base.yaml").write_text(json.dumps(config))
        httpx.get(f"{world}/reset")

    def run(self, *more: object, kill_at: int | None = None, victim: "subprocess.Popen[str] | None" = None) -> None:
        """Kills `victim`, or else the batch itself, once `kill_at` rows have ended."""
        command = (*RESEARCH, "batch", "in.jsonl", "--config", "base.yaml", "--out", "out.jsonl", "--db", "batch.db")
        began = time.monotonic()
        options = {"cwd": self.folder, "env": self.env, "stdout": subprocess.DEVNULL}
        with running(*command, "--concurrency", CONCURRENCY, *more, **options) as process:
            if kill_at is not None:
                while self.ended() < kill_at:
                    assert process.poll() is None, "the batch ended before the kill"
                    time.sleep(0.5)
                os.kill((victim or process).pid, 9)
            _, _, used = os.wait4(process.pid, 0)
        self.cost.wall += time.monotonic() - began
        self.cost.cpu += used.ru_utime + used.ru_stime
        self.cost.mib = max(self.cost.mib, used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))

    def ended(self) -> int:
        with suppress(sqlite3.OperationalError):  # the database is not there yet
            return self.count("select count(*) from runs where status in ('answered', 'thin', 'no_evidence')")
        return 0

    def count(self, sql: str) -> int:
        with closing(sqlite3.connect(f"{(self.folder / 'batch.db').as_uri()}?mode=ro", uri=True)) as db:
            return int(db.execute(sql).fetchone()[0])

    def rates(self) -> list[float]:
        """For each tenth of the rows, in the order in which they began."""
        at = "select strftime('%s', started_at) from runs order by started_at limit 1 offset {}"
        marks = [self.count(at.format((self.rows - 1) * tenth // 10)) for tenth in range(11)]
        return [self.rows / 10 / max(1, end - start) for start, end in pairwise(marks)]

    def answers(self) -> Iterator[dict[str, Any]]:
        with (self.folder / "out.jsonl").open(encoding="utf-8") as file:
            yield from map(json.loads, file)

    def report(self) -> None:
        cost, in_order = self.cost, [answer["id"] for answer in self.answers()] == list(range(self.rows))
        runs, disk = self.count("select count(*) from runs"), (self.folder / "batch.db").stat().st_size
        print(
            f"  rows: {self.ended():,} of {self.rows:,} ended, in {runs:,} runs; each once, in order: {in_order}\n"
            f"  time: {cost.wall:.0f} s, {self.rows / cost.wall:.1f} rows a second; load {os.getloadavg()[0]:.1f}\n"
            f"  CPU: {1000 * cost.cpu / self.rows:.0f} ms a row\n"
            f"  peak memory: {cost.mib:.0f} MiB; database: {disk / self.rows / 1000:.0f} kB a row"
        )

    def report_repeats(self) -> None:
        """Counted at the server. In this world an action makes one request, unless that times out."""
        served, repeats, excused = httpx.get(f"{self.world}/stats").json(), 0, True
        for route, steps in STEPS.items():
            events = "events where (" + " or ".join(f"action like '%{step}%'" for step in steps) + ")"
            needed = self.count(f"select count(distinct run_id || action) from {events}")
            cut = self.count(f"select count(*) from {events} and type = 'interrupted'")
            pairs = f"select type, lag(type) over (partition by run_id, action order by seq) as last from {events}"
            retried = self.count(f"select count(*) from ({pairs}) where type = 'request_sent' and last = type")
            repeats += served[route] - needed
            excused &= served[route] - needed <= cut + retried
            print(f"  {route}: {served[route]:,} requests for {needed:,} actions; {cut} in flight, {retried} timed out")
        print(f"  requests repeated: {repeats}; none but those in flight at a kill or timed out: {excused}")


def throughput(folder: Path, world: str, questions: list[str], rows: int = 1000) -> Batch:
    print(f"{rows:,} rows at concurrency {CONCURRENCY} (targets: 10 a second or more, under 100 ms of CPU each)")
    batch = Batch(folder / "plain", world, questions, rows)
    batch.run()
    batch.report()
    return batch


def scale(folder: Path, world: str, questions: list[str], rows: int = 1000) -> None:
    before = throughput(folder / "before", world, questions, rows).cost
    print(f"{10 * rows:,} rows, killed three times")
    batch = Batch(folder / "killed", world, questions, 10 * rows)
    for kill_at in (rows // 2, rows, 2 * rows, None):  # early, so that one process still sees most of the rows
        batch.run(kill_at=kill_at)
    batch.report()
    batch.report_repeats()
    print(f"  rows a second, by tenths: {' '.join(f'{rate:.1f}' for rate in batch.rates())}")
    # A shared host's speed drifts over a quarter of an hour, so the small batch runs on both sides of the large.
    large, after = batch.cost, throughput(folder / "after", world, questions, rows).cost
    small = Cost(wall=(before.wall + after.wall) / 2, mib=(before.mib + after.mib) / 2)
    print(f"  peak memory against {rows:,} rows: {large.mib / small.mib:.2f} times (target: 1.3 at most)")
    print(f"  time against {rows:,} rows: {large.wall / small.wall:.1f} times (target: 11 at most)")


def temporal(folder: Path, world: str, questions: list[str], rows: int = 300) -> None:
    local = throughput(folder, world, questions, rows)
    print(f"{rows:,} rows on two workers, one of them killed; CPU and memory are the submitter's")
    batch = Batch(folder / "fleet", world, questions, rows)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = ("--temporal", f"127.0.0.1:{port}")
    with ExitStack() as stack:
        start = ("temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port)
        server = stack.enter_context(running(*start, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        assert any(str(port) in line for line in server.stdout or ()), "the Temporal server did not start"
        workers = [
            stack.enter_context(running(*RESEARCH, "worker", *address, "--db", batch.folder / name, env=batch.env))
            for name in ("one.db", "two.db")
        ]
        batch.run(*address, kill_at=rows // 3, victim=workers[0])
    batch.report()
    batch.report_repeats()
    aside = {"run_id": None, "usage": None}
    same = sum(here | aside == there | aside for here, there in zip(local.answers(), batch.answers(), strict=True))
    print(f"  answers that are those of the local runner: {same:,} of {rows:,}")
    verified = subprocess.run([*RESEARCH, "audit", "--verify", "--db", batch.folder / "batch.db"], capture_output=True)
    print(f"  audit --verify exits {verified.returncode}")


def main() -> None:
    benchmarks = {"throughput": throughput, "scale": scale, "temporal": temporal}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--rows", type=int)
    parser.add_argument("--manual", type=Path, default=Path("/usr/share/doc/sqlite3"))
    options = parser.parse_args()
    lines = (options.shared / "eval/sqlite_manual/questions.jsonl").read_text(encoding="utf-8").splitlines()
    questions = [json.loads(line)["question"] for line in lines]
    script = options.shared / "bench/world.py"
    with (
        # It complains of each request that a kill cuts in half.
        running(sys.executable, script, options.manual, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as world,
        tempfile.TemporaryDirectory() as folder,
    ):
        assert world.stdout
        sizes = [options.rows] if options.rows else []
        benchmarks[options.benchmark](Path(folder), world.stdout.readline().strip(), questions, *sizes)


if __name__ == "__main__":
    main()
