"""Run the `research` command as a user does: in a process of its own."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager

COMMAND = [sys.executable, "-m", "research"]


def research(*args, stdin="", env=None, cwd=None):
    return subprocess.run(
        [*COMMAND, *map(str, args)],
        input=stdin,
        env=os.environ | (env or {}),
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )


def question_file(folder, **settings):
    """JSON is YAML. The judge is lexical unless the test names another, so that no model is needed."""
    path = folder / "question.yaml"
    path.write_text(json.dumps({"judge": "lexical"} | settings, default=str), encoding="utf-8")
    return path


@contextmanager
def stalled(server, path, nth, *args):
    """Run the command until the nth request for the path has arrived, and leave that unanswered. Then kill it."""
    arrived, release, route = threading.Event(), threading.Event(), server.routes[path]

    def stall(request):
        if len(server.seen(path)) == nth:
            arrived.set()
            release.wait(60)
        return route(request) if callable(route) else route

    server.routes[path] = stall
    process = subprocess.Popen([*COMMAND, *map(str, args)], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    try:
        assert arrived.wait(60)
        yield process
    finally:
        process.kill()
        process.communicate()
        server.routes[path] = route
        release.set()
