"""The multilingual models, which are a download of 1 GB: RESEARCH_LIVE_MULTILINGUAL=1 pytest tests/live"""

import os

import pytest

import research
from adapters.models import store

pytestmark = [
    pytest.mark.live,
    pytest.mark.skipif(not os.environ.get("RESEARCH_LIVE_MULTILINGUAL"), reason="set RESEARCH_LIVE_MULTILINGUAL"),
]

ASKED = "Wie viele Urlaubstage habe ich im Jahr?"
PAGES = {
    "leave.md": "# Leave\n\nEvery employee gets 28 days of paid holiday a year.",
    "travel.md": "# Travel\n\nBook trains at least five days ahead.",
    "kantine.md": "# Kantine\n\nDie Kantine öffnet um zwölf Uhr.",
}


def test_a_german_question_finds_an_english_page(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    for name, text in PAGES.items():
        (folder / name).write_text(text, encoding="utf-8")
    result = research.run(ASKED, sources=[{"docs": str(folder)}], embedder="multilingual")
    assert result.sources[0].id == "leave.md"


def test_the_ranker_judges_across_languages():
    ranker = store.MULTILINGUAL_RANKER.get(download=True)
    assert [name for name, text in PAGES.items() if ranker.score(ASKED, text) > 0] == ["leave.md"]
