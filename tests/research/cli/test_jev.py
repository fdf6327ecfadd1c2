"""`research jev search` as the skill's users call it."""

import json
import subprocess
import sys

from tests.support.command import research
from tests.support.jev import Jev

ROUND = {
    "question": "How much is a ticket to Köln?",
    "candidate_queries": ["fares to Köln"],
    "results": [{"id": name, "title": "Fares", "url": "https://example.org/", "snippet": "From €20."} for name in "ab"],
}


def test_a_round_is_read_from_stdin_and_its_flags_are_the_skills(server):
    jev = Jev(server, enough=0.2)
    flags = ("--max-rounds", 2, "--top-k", 1, "--timeout", 30, "--round", 2)
    done = research("jev", "search", *flags, stdin="\ufeff" + json.dumps(ROUND, ensure_ascii=False), env=jev.env)
    outcome = json.loads(done.stdout)
    assert (done.returncode, outcome["decision"], outcome["selected_ids"]) == (0, "answer_from_what_we_have", ["a"])
    assert (outcome["candidate_queries"], done.stderr) == (["fares to Köln"], "")


def test_with_no_key_it_fails_open_exits_0_and_loads_neither_http_nor_a_database(db):
    command = [sys.executable, "-X", "importtime", "-m", "research", "jev", "search"]
    done = subprocess.run(command, input=json.dumps(ROUND), capture_output=True, encoding="utf-8")
    outcome = json.loads(done.stdout)
    assert (done.returncode, outcome["status"], outcome["screening"]) == (0, "fail_open", "local-only")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pydantic" in imported and not imported & {"httpx", "sqlite3", "rich", "numpy"}
    assert not db.exists()


def test_bad_input_exits_2_with_a_refusal_that_a_program_can_read():
    done = research("jev", "search", stdin='{"results": []}')
    assert (done.returncode, json.loads(done.stdout)["error"]) == (2, "invalid_request")
    assert "question: it is missing" in done.stderr and "Traceback" not in done.stderr
