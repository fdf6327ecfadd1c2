import io
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.sources.docs import corpus as docs_corpus
from orchestrator.ports.index import File

GOOD = '{"id": "good", "text": "The toll is 4."}'
PIECES = [
    '{"id":',
    '"text":',
    '"title":',
    '"a"',
    '"\\ud800"',
    "1e999",
    "9" * 5000,
    "NaN",
    "null",
    "[" * 2000,
    *"{}[],\n",
]


def read(data):
    return docs_corpus.read_corpus(File("c.jsonl", ""), io.BytesIO(data))


@given(st.lists(st.sampled_from([*PIECES, '{"text":"a","id":']), max_size=12))
def test_no_line_spoils_another_and_each_is_accounted_for(pieces):
    text = f"{''.join(pieces)}\n{GOOD}"
    (update,) = read(text.encode())
    assert update.entries[-1].id == "good"
    assert len(update.entries) + len(update.skipped) == len([line for line in text.split("\n") if line])


def test_ids_stay_as_typed_and_a_line_with_none_is_named_by_its_place():
    (update,) = read('{"id": 1.10, "text": "a\u2028b"}\n{"text": "b"}'.encode())
    assert [entry.id for entry in update.entries] == ["1.10", "c.jsonl:2"]


def test_a_corpus_is_not_held_in_memory():
    line = json.dumps({"text": "The toll is 4.", "notes": "x" * 10_000})
    data = f"{line}\n".encode() * 2000
    tracemalloc.start()
    try:
        documents = sum(len(update.entries) for update in read(data))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert documents == 2000
    assert peak < len(data) / 5


def test_a_line_that_is_too_long_is_skipped_whole(monkeypatch):
    monkeypatch.setattr(docs_corpus, "MAX_CHARACTERS", 50)
    (update,) = read(f"{json.dumps({'text': 'x' * 200})}\r{GOOD}\r{{oops".encode())
    assert [entry.id for entry in update.entries] == ["good"]
    assert [(s.line, s.reason[:18]) for s in update.skipped] == [(1, "it holds more than"), (3, "it is not JSON (Ex")]


def test_only_so_many_bad_lines_are_named_and_the_rest_counted():
    (update,) = read((f"{GOOD}\n" + "x\n" * 3000 + '{"text": "last"}').encode())
    assert (len(update.entries), len(update.skipped)) == (2, docs_corpus.MAX_BAD_LINES + 1)
    assert update.skipped[-1].reason.startswith("3,000 lines gave no document")


@pytest.mark.parametrize(("encoding", "end"), [("cp1252", b""), ("utf-8", "\n€".encode()[:-1]), ("utf-16", b"")])
def test_a_late_accent_is_read_rightly_even_in_a_file_that_was_cut_short(encoding, end):
    text = " \n" * 100_000 + '{"text": "Made by Citroën."}'
    (update,) = read(text.encode(encoding) + end)
    assert update.entries[0].document.passages[0].text == "Made by Citroën."
