import json
import os
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress

import pytest

from tests.support.command import COMMAND, research

INDEX = [*COMMAND, "index", "--embedder", "none"]


def fill(folder, count):
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.html").write_text("".join(f"<h2>Part {n}</h2><p>Fact {number}." for n in range(20)))
    return folder


def committed(db):
    for file in db.parent.glob("*/docs-*.db"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(file)) as connection:
            return connection.execute("select count(*) from files").fetchone()[0]
    return 0


def test_index_lists_what_it_skipped_and_why(tmp_path):
    folder = fill(tmp_path / "docs", 1)
    (folder / "empty.pdf").touch()
    (folder / "plan.dwg").touch()
    done = research("index", folder)
    assert done.returncode == 0
    assert "1 document, 20 passages" in done.stdout
    assert "empty.pdf: it is empty" in done.stdout
    assert "Passed over:\n  .dwg: 1" in done.stdout


def test_a_path_that_does_not_exist_exits_2_and_is_named(tmp_path):
    done = research("index", tmp_path / "nowhere")
    assert done.returncode == 2
    assert "nowhere" in done.stderr


def test_killed_indexing_continues_and_processes_share_the_work(tmp_path, db):
    folder = fill(tmp_path / "docs", 1000)

    with subprocess.Popen([*INDEX, folder], stdout=subprocess.DEVNULL) as first:
        while not committed(db) and first.poll() is None:
            time.sleep(0.01)
        first.kill()
    before = committed(db)
    others = [subprocess.Popen([*INDEX, folder, "--json"], stdout=subprocess.PIPE) for _ in range(3)]
    reports = [json.loads(process.communicate()[0]) for process in others]
    assert 0 < before < 1000
    assert sum(report["parsed"] for report in reports) == 1000 - before
    assert {(report["documents"], report["passages"]) for report in reports} == {(1000, 20_000)}


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_ctrl_c_says_that_the_work_is_kept(tmp_path, db):
    with subprocess.Popen([*INDEX, fill(tmp_path / "docs", 1000)], stderr=subprocess.PIPE) as process:
        while not committed(db) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        said = process.communicate()[1].decode()
    assert process.returncode == 130
    assert said.startswith("Interrupted. What was indexed is kept")
