import asyncio
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from adapters.formats.pool import Parsers
from orchestrator.errors import Unreadable

pytestmark = pytest.mark.anyio

SLOW = b"*a* " * 4_000_000  # as Markdown, many seconds of work
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="looks at processes through /proc")


@pytest.fixture
async def parsers():
    pool = Parsers()
    yield pool
    await pool.aclose()


def processes(pool):
    return [worker._process for worker in (*pool._idle, *pool._busy) if worker._process]


async def started(pool, count=1):
    while len(processes(pool)) < count:
        await asyncio.sleep(0.01)
    return processes(pool)


async def test_one_worker_serves_documents_that_come_in_turn(parsers):
    assert not processes(parsers)
    for number in range(3):
        assert (await parsers.parse(f"<p>Page {number}".encode())).passages[0].text == f"Page {number}"
    with pytest.raises(Unreadable, match="empty"):
        await parsers.parse(b"")
    assert len(processes(parsers)) == 1


async def test_slow_parses_hold_up_no_other_and_die_when_cancelled(parsers):
    slow = [asyncio.create_task(parsers.parse(SLOW, name="a.md")) for _ in range(parsers.size)]
    workers = await started(parsers, parsers.size)
    assert (await parsers.parse(b"<p>Quick")).passages[0].text == "Quick"
    assert not any(task.done() for task in slow)
    for task in slow:
        task.cancel()
    await asyncio.wait(slow)
    assert all(worker.wait(10) != 0 for worker in workers)


async def test_a_parse_ends_at_the_time_limit():
    pool = Parsers(seconds=0.3)
    with pytest.raises(Unreadable, match=r"more than 0\.3 seconds"):
        await pool.parse(SLOW, name="a.md")
    await pool.aclose()


async def test_a_reader_that_shows_progress_gets_more_time(monkeypatch):
    slow = "import time, adapters.formats.parse as p, adapters.formats.worker as w; parse = p.parse; "
    slow += "p.parse = lambda *a, **k: [(w.more_time(), time.sleep(.1)) for _ in range(int(a[0]))] and parse(*a, **k); "
    monkeypatch.setattr("adapters.formats.pool._START", f"import sys; sys.path[:] = sys.argv[1:]; {slow}w.main()")
    pool = Parsers()
    await pool.parse(b"1")
    pool._seconds = 1
    assert (await pool.parse(b"15")).passages[0].text == "15"
    await pool.aclose()


async def test_a_library_that_reads_stdin_finds_it_empty_and_does_not_hang(monkeypatch, parsers):
    nosy = "import adapters.formats.parse as p, adapters.formats.worker as w; parse = p.parse; "
    nosy += "p.parse = lambda data, **how: parse(data + sys.stdin.buffer.read(), **how); "
    monkeypatch.setattr("adapters.formats.pool._START", f"import sys; sys.path[:] = sys.argv[1:]; {nosy}w.main()")
    assert (await parsers.parse(b"<p>Here")).passages[0].text == "Here"


async def test_a_crash_fails_that_document_alone(parsers):
    await parsers.parse(b"warm")
    doomed = asyncio.create_task(parsers.parse(SLOW, name="a.md"))
    await asyncio.sleep(0.05)
    processes(parsers)[0].kill()
    with pytest.raises(Unreadable, match="crashed"):
        await doomed
    assert (await parsers.parse(b"Next")).passages[0].text == "Next"


async def test_a_worker_that_died_while_idle_costs_no_document(parsers):
    await parsers.parse(b"warm")
    (process,) = processes(parsers)
    process.kill()
    process.wait()
    assert (await parsers.parse(b"Next")).passages[0].text == "Next"


async def test_nesting_past_the_limit_is_refused(parsers):
    with pytest.raises(Unreadable, match="nested too deeply"):
        await parsers.parse(b"<p>" + b"<b>" * 10_000 + b"deep")


async def test_workers_import_nothing_from_the_current_directory(parsers, tmp_path, monkeypatch):
    for name in ("selectolax", "queue", "adapters"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", str(tmp_path), *sys.path])
    assert (await parsers.parse(b"<p>Safe")).passages[0].text == "Safe"


def test_it_works_from_a_loop_in_another_thread():
    async def use():
        pool = Parsers()
        pool.warm()
        document = await pool.parse(b"<p>Here")
        await pool.aclose()
        return document.passages[0].text

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(asyncio.run, use()).result() == "Here"


def test_a_worker_imports_nothing_heavy():
    code = "import sys, adapters.formats.worker, adapters.formats.parse, adapters.formats.html; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pydantic", "asyncio", "numpy", "markdown_it", "pypdfium2"} & set(modules)


@linux_only
def test_a_busy_worker_dies_with_a_parent_that_is_killed():
    code = """
import asyncio
from adapters.formats.pool import Parsers
async def main():
    pool = Parsers()
    await pool.parse(b"warm")
    pid = pool._idle[0]._process.pid
    asyncio.get_running_loop().call_later(0.3, lambda: print(pid, flush=True))
    await pool.parse(b"*a* " * 4_000_000, name="a.md")
asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        worker = int(parent.stdout.readline())
        os.kill(parent.pid, signal.SIGKILL)

    def running():
        try:
            return Path(f"/proc/{worker}/stat").read_text().rpartition(") ")[2][0] != "Z"
        except OSError:
            return False

    deadline = time.monotonic() + 10
    while running() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not running()
