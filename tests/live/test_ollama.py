"""The writer against a real Ollama, on the SQLite manual.

    RESEARCH_LIVE_OLLAMA_MODEL=llama3.2 pytest -s tests/live/test_ollama.py

It asks ten questions about Debian's `sqlite3-doc`, or the folder in RESEARCH_LIVE_MANUAL. RESEARCH_LIVE_OLLAMA_URL
names a server other than http://localhost:11434/v1.
"""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.command import question_file, research
from tests.support.model import task_of

MODEL = os.environ.get("RESEARCH_LIVE_OLLAMA_MODEL")
URL = os.environ.get("RESEARCH_LIVE_OLLAMA_URL", "http://localhost:11434/v1")
MANUAL = Path(os.environ.get("RESEARCH_LIVE_MANUAL", "/usr/share/doc/sqlite3"))
CONTEXT = 2048  # half the default, so that a CPU gets through ten questions in minutes
QUESTIONS = [
    "When does SQLite checkpoint the WAL by itself?",
    "What is the default maximum number of columns in a table?",
    "What does the VACUUM command do?",
    "Are foreign key constraints enabled by default?",
    "What is the default page size of a database?",
    "Which datatypes are allowed in a STRICT table?",
    "What does the SQLITE_BUSY result code indicate?",
    "How do I open an in-memory database?",
    "What is a partial index?",
    "How many databases can be attached to one connection?",
]

pytestmark = [pytest.mark.live, pytest.mark.skipif(not MODEL, reason="set RESEARCH_LIVE_OLLAMA_MODEL to ask Ollama")]


def column(db, sql):
    with closing(sqlite3.connect(db)) as connection:
        return [json.loads(value) for (value,) in connection.execute(sql)]


def letters(text):
    return "".join(filter(str.isalnum, text))


def test_a_real_model_writes_and_only_its_true_quotes_are_kept(tmp_path, db):
    model = {"name": MODEL, "base_url": URL, "temperature": 0, "context_tokens": CONTEXT}
    for question in QUESTIONS:
        path = question_file(tmp_path, question=question, sources=[{"docs": MANUAL}], model=model, private=True)
        done = research("run", path, "--json")
        assert done.returncode in (0, 3), done.stdout + done.stderr
        result = json.loads(done.stdout)
        print(question, result["short_answer"], [claim["text"] for claim in result["claims"]], result["gaps"])
        assert result["claims"] and result["usage"]["tokens"] > 0

    bodies = column(db, "select body from requests where service = 'model'")
    asked = [body for body in bodies if body["response_format"]["json_schema"]["name"] == "answer"]
    written = column(db, "select data from events where type = 'written'")
    drafts = [event["draft"] for event in written if event["by"] == "model"]
    kept = [quote["text"] for draft in drafts for claim in draft["claims"] for quote in claim["quotes"]]
    print(
        f"{len(QUESTIONS)} questions, {sum(bool(draft['claims']) for draft in drafts)} answered by the model; "
        f"{len(asked)} replies, {len(drafts)} whole; "
        f"{len(kept)} quotes kept, {sum(draft['rejected_quotes'] for draft in drafts)} thrown out"
    )
    sent = [letters(text) for body in asked for text in task_of(body)["passages"].values()]
    assert drafts, "no reply followed the schema"
    assert all(any(letters(quote) in passage for passage in sent) for quote in kept)
