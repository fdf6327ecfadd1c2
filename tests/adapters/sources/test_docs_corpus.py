from hypothesis import given
from hypothesis import strategies as st

from adapters.sources.docs_corpus import read_corpus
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


@given(st.lists(st.sampled_from([*PIECES, '{"text":"a","id":']), max_size=12))
def test_no_line_spoils_another_and_each_is_accounted_for(pieces):
    text = f"{''.join(pieces)}\n{GOOD}"
    (update,) = read_corpus(File("c.jsonl", ""), text.encode())
    assert update.entries[-1].id == "good"
    assert len(update.entries) + len(update.skipped) == len([line for line in text.split("\n") if line])


def test_ids_stay_as_typed_and_a_line_with_none_is_named_by_its_place():
    (update,) = read_corpus(File("c.jsonl", ""), '{"id": 1.10, "text": "a\u2028b"}\n{"text": "b"}'.encode())
    assert [entry.id for entry in update.entries] == ["1.10", "c.jsonl:2"]
