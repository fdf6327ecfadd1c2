"""A real Temporal server on loopback, and workers in processes of their own."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

from tests.support.batches import until
from tests.support.command import COMMAND

# Read at import: each test's environment is cleared of TEMPORAL_* variables.
CLI = os.environ.get("TEMPORAL_CLI") or shutil.which("temporal")
NO_SERVER = "needs Temporal's server: put `temporal` (conda-forge's temporalio-cli) on PATH, or set TEMPORAL_CLI"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def temporal_server(*settings):
    """Yields its address. Each of `settings` is a dynamic config value, as `name=json`."""
    port = free_port()
    options = [word for setting in settings for word in ("--dynamic-config-value", setting)]
    command = [CLI, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", str(port), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            assert any(str(port) in line for line in process.stdout), "the Temporal server did not start"
            yield f"127.0.0.1:{port}"
        finally:
            process.kill()


@contextmanager
def worker(address, queue, folder, *more, env=None):
    """It has a database of its own, as on another machine. What it says goes to `folder/log`."""
    folder.mkdir()
    command = [*COMMAND, "worker", "--temporal", address, "--task-queue", queue, "--db", folder / "worker.db", *more]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(list(map(str, command)), stderr=log, env=os.environ | (env or {})) as process,
    ):
        try:
            until(lambda: process.poll() is not None or "Working on" in (folder / "log").read_text())
            assert process.poll() is None, (folder / "log").read_text()
            yield process
        finally:
            process.kill()
