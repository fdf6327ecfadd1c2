import asyncio

import pytest

from adapters import registry
from adapters.formats.pool import Parsers
from orchestrator.errors import Unreadable
from orchestrator.model.document import Document, Passage

CARDS = """
import datetime
from orchestrator.ports.format import Parsed
from orchestrator.text.passages import Block

def read(file):
    text = file.data.decode("ascii")[::-1]
    return Parsed([Block(text, place="card 1")], "Cards", datetime.date(2024, 5, 1), ["card 2 is torn"])
"""


@pytest.fixture
def parse(tmp_path, monkeypatch):
    """With a package of someone else's on the path."""
    (tmp_path / "cards.py").write_text(CARDS)
    (info := tmp_path / "cards-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: cards\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[research_loop.formats]\ncard = cards:read\ndeck = no_such_module:read\n")
    monkeypatch.syspath_prepend(tmp_path)
    registry._all.cache_clear()

    async def parse(data, name):
        parsers = Parsers()
        try:
            return await parsers.parse(data, name=name)
        finally:
            await parsers.aclose()

    yield lambda data, name: asyncio.run(parse(data, name))
    registry._all.cache_clear()


def test_a_plug_in_reads_its_ending_and_gives_places_a_date_and_notes(parse):
    assert parse(b"lloT", "a.CARD") == Document(
        "Cards", (Passage("Toll", "card 1"),), "2024-05-01", ("card 2 is torn",)
    )


@pytest.mark.parametrize(
    ("name", "reason"), [("a.card", "format 'card' could not parse it"), ("a.deck", "format 'deck' failed to import")]
)
def test_a_plug_in_that_fails_is_named(parse, name, reason):
    with pytest.raises(Unreadable, match=reason):
        parse("é".encode(), name)
