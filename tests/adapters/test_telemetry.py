"""No library is loaded while it may still report to its maker."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.checkpoints import real_models

SWITCHES = {"onnxruntime": "ORT_DISABLE_TELEMETRY", "huggingface_hub": "HF_HUB_DISABLE_TELEMETRY"}

# It ends at the import, so the library never starts, whatever the switch says.
WATCH = f"""
import json, os, sys
def watch(event, args):
    if event == "import" and (switch := {SWITCHES}.get(args[0])):
        print(json.dumps([args[0], os.environ.get(switch)]), flush=True)
        os._exit(0)
sys.addaudithook(watch)
"""
DOORS = {
    "python": "import research; research.run('When is high tide?', sources=[{'docs': 'tides.txt'}], judge='local')",
    "command": "from research.cli.main import main; "
    "sys.argv[1:] = ['ask', 'When is high tide?', '--docs', 'tides.txt', '--judge', 'local']; main()",
}


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize("library", SWITCHES)
def test_the_switch_is_set_before_the_import(library, door, tmp_path):
    env = os.environ | dict.fromkeys(SWITCHES.values(), "0")
    if library == "onnxruntime":
        real_models()
    else:
        env["RESEARCH_MODELS"] = str(tmp_path / "models")
    (tmp_path / "tides.txt").write_text("High tide is at noon.")
    done = subprocess.run([sys.executable, "-c", WATCH + DOORS[door]], env=env, cwd=tmp_path, capture_output=True)
    assert json.loads(done.stdout) == [library, "1"]
