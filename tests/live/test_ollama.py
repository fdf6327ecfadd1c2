"""The writer against a real Ollama, on the SQLite manual. docs/writer.md has the command and what it showed."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from tests.support.command import question_file, research
from tests.support.model import StandInModel, task_of
from tests.support.server import Reply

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


def model_drafts(db):
    with closing(sqlite3.connect(db)) as connection:
        events = [json.loads(data) for (data,) in connection.execute("select data from events where type = 'written'")]
    return [event["draft"] for event in events if event["by"] == "model"]


def letters(text):
    return "".join(filter(str.isalnum, text))


def test_a_real_model_writes_and_only_its_true_quotes_are_kept(tmp_path, db, server):
    """Requests pass through a relay, so that the replies can be counted as the model wrote them."""
    exchanges = []

    def relay(body):
        response = httpx.post(f"{URL}/chat/completions", json=body, timeout=140)
        if response.is_success and body["response_format"]["json_schema"]["name"] == "answer":
            exchanges.append((body, response.json()))
        return Reply(response.content, response.status_code)

    front = StandInModel(server)
    front.otherwise = relay
    model = {"name": MODEL, "base_url": front.url, "temperature": 0, "timeout": 140, "context_tokens": CONTEXT}
    for question in QUESTIONS:
        path = question_file(tmp_path, question=question, sources=[{"docs": MANUAL}], model=model, private=True)
        done = research("run", path, "--json")
        assert done.returncode in (0, 3), done.stdout + done.stderr
        result = json.loads(done.stdout)
        print(question, result["short_answer"], [claim["text"] for claim in result["claims"]], result["gaps"])
        assert result["claims"] and result["usage"]["tokens"] > 0

    assert all(reply["usage"]["prompt_tokens"] + body["max_tokens"] <= CONTEXT for body, reply in exchanges)
    choices = [reply["choices"][0] for _, reply in exchanges]
    whole = [json.loads(choice["message"]["content"]) for choice in choices if choice["finish_reason"] == "stop"]
    written = sum(len(claim["citations"]) for answer in whole for claim in answer["claims"])
    drafts = model_drafts(db)
    rejected = sum(draft["rejected_quotes"] for draft in drafts)
    print(
        f"{len(QUESTIONS)} questions, {sum(bool(draft['claims']) for draft in drafts)} answered by the model; "
        f"{len(choices)} replies, {len(choices) - len(whole)} cut off; {written} quotes, {rejected} thrown out"
    )
    sent = [letters(text) for body, _ in exchanges for text in task_of(body)["passages"].values()]
    kept = [quote["text"] for draft in drafts for claim in draft["claims"] for quote in claim["quotes"]]
    assert drafts, "no reply followed the schema"
    assert all(any(letters(quote) in passage for passage in sent) for quote in kept)
