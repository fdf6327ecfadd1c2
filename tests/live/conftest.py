"""Real servers, started on loopback for the tests that ask for one."""

import socket
import subprocess
import time

import pytest

from tests.support.web import web

__all__ = ["web"]


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.fixture
def start(port, tmp_path):
    """Call it with the command of a server that will listen on `port`."""
    processes = []

    def run(command, **options):
        with (tmp_path / "server.log").open("wb") as log:
            processes.append(subprocess.Popen(command, stdout=log, stderr=log, **options))
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    return
            assert processes[-1].poll() is None, (tmp_path / "server.log").read_text()
            time.sleep(0.1)
        pytest.fail("the server did not start")

    yield run
    for process in processes:
        process.terminate()
        process.wait()
