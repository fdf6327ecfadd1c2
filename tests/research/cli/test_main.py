import os
import subprocess

import pytest

from tests.support.command import COMMAND, question_file
from tests.support.library import manual

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the shell closes the stream")


@pytest.mark.parametrize("closed", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_closed_stream_does_not_stop_a_run(tmp_path, closed):
    ask = ["ask", "How long are old backups kept?", "--judge", "lexical", "--docs", manual(tmp_path)]
    command = ["sh", "-c", f'"$@" {closed}', "sh", *COMMAND, *ask, "--db", tmp_path / "runs.db"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert ("14 days" in done.stdout) == (closed == "2>&-")


def test_the_mcp_server_ends_quietly_when_its_input_is_closed(tmp_path):
    config = question_file(tmp_path, sources=[{"docs": manual(tmp_path)}])
    command = ["sh", "-c", '"$@" <&-', "sh", *COMMAND, "mcp", "--config", config, "--db", tmp_path / "runs.db"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("module", ["typer", "research.cli.schema", "pydantic"])
def test_ctrl_c_while_a_module_loads_ends_quietly(module):
    code = f"""import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Press:
    def find_spec(name, *_):
        if name == {module!r}:
            os.kill(os.getpid(), signal.SIGINT)
sys.meta_path.insert(0, Press)
from research.__main__ import main
main()"""
    done = subprocess.run([COMMAND[0], "-c", code, "schema"], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr.strip()) == (130, "", "")
