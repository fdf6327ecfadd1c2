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
from itertools import cycle, islice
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
        folder.mkdir()
        self.folder, self.world, self.rows, self.cost = folder, world, rows, Cost()
        self.env = os.environ | {"TYPESAFE_API_KEY": "stand-in", "TYPESAFE_BASE_URL": world}
        with (folder / "in.jsonl").open("w") as file:
            for number, question in enumerate(islice(cycle(questions), rows)):
                print(json.dumps({"id": number, "question": f"{question} (case {number})"}), file=file)
        config = {
            "sources": [{"searxng": world}],
            "judge": "jev",
            "model": {"name": "stand-in", "base_url": f"{world}/v1", "context_tokens": 16384},
            "limits": {"per_host": 400, "per_minute": {"jev": 1e6}},
        }
        (folder / "base.yaml").write_text(json.dumps(config))
        httpx.get(f"{world}/reset")

    def run(self, *more: object, kill_at: int | None = None, victim: "subprocess.Popen[str] | None" = None) -> None:
        """Kills `victim`, or else the batch itself, once `kill_at` rows have ended."""
        command = (*RESEARCH, "batch", "in.jsonl", "--config", "base.yaml", "--out", "out.jsonl", "--db", "batch.db")
        began = time.monotonic()
        with running(*command, "--concurrency", CONCURRENCY, *more, cwd=self.folder, env=self.env) as process:
            while kill_at is not None and self.ended() < kill_at:
                time.sleep(0.5)
            if kill_at is not None:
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

    def answers(self) -> Iterator[dict[str, Any]]:
        with (self.folder / "out.jsonl").open(encoding="utf-8") as file:
            yield from map(json.loads, file)

    def report(self) -> None:
        cost, in_order = self.cost, [answer["id"] for answer in self.answers()] == list(range(self.rows))
        print(
            f"{self.rows:,} rows, {self.ended():,} ended in {self.count('select count(*) from runs'):,} runs, "
            f"each once and in order: {in_order}; {cost.wall:.0f} s, {self.rows / cost.wall:.1f} a second, "
            f"{1000 * cost.cpu / self.rows:.0f} ms of CPU each, {cost.mib:.0f} MiB; load {os.getloadavg()[0]:.1f}"
        )

    def report_repeats(self) -> None:
        """Counted at the server. In this world each such action makes one request."""
        served = httpx.get(f"{self.world}/stats").json()
        for route, steps in STEPS.items():
            actions = " or ".join(f"action like '%{step}%'" for step in steps)
            distinct = f"select distinct run_id, action from events where type = 'action_started' and ({actions})"
            needed = self.count(f"select count(*) from ({distinct})")
            cut = self.count(f"select count(*) from events where type = 'interrupted' and ({actions})")
            print(f"  {route}: {served[route]:,} requests for {needed:,} actions, of which {cut} were in flight")


def throughput(folder: Path, world: str, questions: list[str], rows: int = 1000) -> Batch:
    batch = Batch(folder / "plain", world, questions, rows)
    batch.run()
    batch.report()
    return batch


def scale(folder: Path, world: str, questions: list[str], rows: int = 1000) -> None:
    small = throughput(folder, world, questions, rows).cost
    batch = Batch(folder / "killed", world, questions, 10 * rows)
    for kill_at in (rows // 2, rows, 2 * rows, None):  # early, so that one process still sees most of the rows
        batch.run(kill_at=kill_at)
    batch.report()
    batch.report_repeats()
    large = batch.cost
    print(f"memory x{large.mib / small.mib:.2f}, time x{large.wall / small.wall:.1f}, CPU x{large.cpu / small.cpu:.1f}")


def temporal(folder: Path, world: str, questions: list[str], rows: int = 300) -> None:
    local = throughput(folder, world, questions, rows)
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
    print(f"{same:,} of {rows:,} answers are those of the local runner; CPU and memory above are the submitter's")
    verified = subprocess.run([*RESEARCH, "audit", "--verify", "--db", batch.folder / "batch.db"], capture_output=True)
    print(f"audit --verify exits {verified.returncode}")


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
