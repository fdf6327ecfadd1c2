"""Run the `research` command as a user does: in a process of its own."""

import json
import os
import subprocess
import sys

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
