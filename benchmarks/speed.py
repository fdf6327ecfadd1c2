"""Time whole processes: a question and a report beside gpt-researcher, start-up, and a keyless question to a manual.

    python benchmarks/speed.py SHARED_DIR MANUAL_DIR [--peer PEER_VENV/bin/python] [--repeat N] [--only world|start]

MANUAL_DIR is the HTML of the SQLite manual. The world in SHARED_DIR/bench serves it on loopback, with stand-ins for the
search engine, Jev and the model. Runs alternate, so that a busy machine slows both sides. It needs Linux, for /proc.
"""

import argparse
import compileall
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from urllib.request import urlopen

QUESTIONS = (
    "When does SQLite checkpoint the WAL by itself?",
    "How much free disk space does VACUUM need?",
    "What is the maximum number of columns in a table?",
    "How do foreign key constraints get enabled?",
    "Which tokenizers does FTS5 have?",
)
OUTLINE = (*QUESTIONS, "How is a database backed up while it is in use?")
"""The stand-in model cannot plan, so the report is given its six sections. Each makes a search of its own."""
PURE_WAITING = 2.0
RESEARCH = str(Path(sys.executable).with_name("research"))
Figures = dict[str, float]


def measure(command: list[str], env: dict[str, str], stdin: str = "", *, memory: bool = False) -> Figures:
    """Wall and CPU seconds of a process and its children; with `memory`, the peak of what they hold together."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as said:
        given.write(stdin.encode())
        given.seek(0)
        began, peaks, over = time.perf_counter(), [0], threading.Event()
        process = subprocess.Popen(command, env=env, stdin=given, stdout=said, stderr=said)

        def watch() -> None:
            while memory and not over.wait(0.1):
                peaks.append(resident_kib(process.pid))

        threading.Thread(target=watch).start()
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
        over.set()
        if process.returncode not in (0, 3):
            said.seek(0)
            sys.exit(f"{command} failed:\n{said.read().decode()[-2000:]}")
    return {"wall": wall, "cpu": usage.ru_utime + usage.ru_stime, "mib": max(*peaks, usage.ru_maxrss) / 1024}


def resident_kib(pid: int, kinds: tuple[str, ...] = ("Rss:",)) -> int:
    """A child adds only its private pages: the interpreter and libraries that it shares are counted already."""
    with suppress(OSError):
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        own = sum(int(line.split()[1]) for line in lines if line.startswith(kinds))
        children = " ".join(file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children")).split()
        return own + sum(resident_kib(int(child), ("Private_Clean:", "Private_Dirty:")) for child in children)
    return 0


def medians(trials: dict[str, Callable[[int], Figures]], repeat: int) -> dict[str, Figures]:
    rounds = [{name: trial(number) for name, trial in trials.items()} for number in range(repeat)]
    return {name: {key: median(r[name][key] for r in rounds) for key in rounds[0][name]} for name in trials}


@contextmanager
def world(shared: Path, manual: Path) -> Iterator[str]:
    with subprocess.Popen(
        [sys.executable, shared / "bench" / "world.py", manual], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def side_by_side(args: argparse.Namespace, folder: Path, env: dict[str, str]) -> None:
    with world(args.shared, args.manual) as url:

        def counted(command: list[str], more: dict[str, str]) -> Figures:
            urlopen(f"{url}/reset").close()
            figures = measure(command, env | more, memory=True)
            with urlopen(f"{url}/stats") as reply:
                stats = json.load(reply)
            paid = sum(stats.get(f"{service}_chars", 0) for service in ("jev", "chat", "embeddings"))
            return figures | {"chars": paid, "chats": stats.get("chat", 0), "pages": stats.get("page", 0)}

        def ours(number: int, command: str = "run", **more: object) -> Figures:
            settings = {
                "question": QUESTIONS[number % len(QUESTIONS)],
                "sources": [{"searxng": url}],
                "model": "stand-in",
            }
            (file := folder / "question.yaml").write_text(json.dumps(settings | more))
            keys = {"TYPESAFE_API_KEY": "stand-in", "TYPESAFE_BASE_URL": url, "OPENAI_BASE_URL": f"{url}/v1"}
            return counted([RESEARCH, command, str(file), "--db", str(folder / f"{command}{number}" / "r.db")], keys)

        def peer(number: int) -> Figures:
            return counted(
                [args.peer, str(args.shared / "bench" / "peer.py"), url, QUESTIONS[number % len(QUESTIONS)]], {}
            )

        def report(number: int) -> Figures:
            return ours(number, "report", question="Running SQLite", outline=OUTLINE)

        trials = {"research-loop": ours, "research-loop, six sections": report}
        found = medians(trials | ({"gpt-researcher": peer} if args.peer else {}), args.repeat)
    print(
        "| | wall s | CPU s | peak MiB | characters to paid models | chat calls | pages read |",
        "|---" * 7 + "|",
        sep="\n",
    )
    for name, f in found.items():
        counts = " | ".join(f"{f[key]:,.0f}" for key in ("mib", "chars", "chats", "pages"))
        print(f"| {name} | {f['wall']:.2f} | {f['cpu']:.2f} | {counts} |")
    for name in trials if args.peer else ():
        ratios = (f"{found['gpt-researcher'][key] / found[name][key]:.1f}" for key in ("wall", "cpu", "mib", "chars"))
        print(f"| ratio to {name} | {' | '.join(ratios)} | | |")
    print(f"\nOur wall time is {found['research-loop']['wall'] / PURE_WAITING:.2f} times the pure waiting.\n")


def start_up(args: argparse.Namespace, folder: Path, env: dict[str, str]) -> None:
    env = env | {"RESEARCH_DB": str(folder / "warm" / "r.db")}
    results = [{"title": question, "url": "https://example.com/", "snippet": question} for question in QUESTIONS]
    one_round = json.dumps({"question": QUESTIONS[0], "results": results})

    def keyless(number: int) -> Figures:
        question = QUESTIONS[number % len(QUESTIONS)]
        return measure([RESEARCH, "ask", question, "--docs", str(args.manual), "--judge", "local"], env)

    keyless(0)  # indexes the manual and fetches the models
    trials = {
        'python -c "import httpx, pydantic"': lambda _: measure([sys.executable, "-c", "import httpx, pydantic"], env),
        "research --help": lambda _: measure([RESEARCH, "--help"], env),
        "research runs": lambda _: measure([RESEARCH, "runs"], env),
        "research jev search, no key": lambda _: measure([RESEARCH, "jev", "search"], env, one_round),
        "a keyless question to the indexed manual": keyless,
    }
    found = medians(trials, args.repeat)
    baseline = next(iter(found.values()))["wall"]
    print("| | wall s | times the first row |", "|---|---|---|", sep="\n")
    for name, figures in found.items():
        print(f"| {name} | {figures['wall']:.2f} | {figures['wall'] / baseline:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("manual", type=Path)
    parser.add_argument("--peer", help="the Python of an environment that has gpt-researcher==0.15.1")
    parser.add_argument("--repeat", type=int, default=5)
    parser.add_argument("--only", choices=("world", "start"), help="one of the two tables")
    args = parser.parse_args()
    for package in ("orchestrator", "stores", "adapters", "research"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("TYPESAFE_", "OPENAI_", "RESEARCH_CONFIG"))
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, table in {"world": side_by_side, "start": start_up}.items():
            if args.only in (None, name):
                table(args, Path(folder), env)


if __name__ == "__main__":
    main()
