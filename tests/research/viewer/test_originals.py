"""A citation opens its document at the quote: only what a run cited, as text or pixels, and never stale in silence."""

import json

import pytest

from adapters.formats.pdf.quote_search import find_quote, letters_of
from tests.support import pdfs
from tests.support.audited import ORDER, ask
from tests.support.lighthouse import page
from tests.support.viewing import asked

QUESTION, FACT = "When was the Skerry light first lit?", "The Skerry light was first lit in 1874."
BOX = "(({x, y, width, height}) => [x, y, x + width, y + height])(document.querySelector('rect.mark').getBBox())"


def test_a_pdf_opens_at_its_page_with_the_quote_marked_wherever_it_has_moved(site, browser, tmp_path):
    tides, history = pdfs.text(72, 100, "Tides rise four metres here."), pdfs.text(72, 600, FACT)
    result = asked(tmp_path, {"light.pdf": pdfs.drawn(tides, history)}, QUESTION)
    browser.open(site.at(f"/runs/{result.run_id}"))
    browser.leave_by("o")
    left, top, right, bottom = (edge * 792 / 1800 for edge in browser.value(BOX))
    assert browser.text("figcaption") == "Page 2 of 2" and "changed" not in browser.text()
    assert 68 < left < 73 and 220 < right < 240 and 585 < top < 595 < bottom < 606
    browser.wait_for("document.querySelector('rect.mark').getBoundingClientRect().bottom < innerHeight")
    assert not browser.complaints
    (tmp_path / "docs" / "light.pdf").write_bytes(pdfs.drawn(tides, tides, tides, tides, history))
    moved = site.read(f"/runs/{result.run_id}/original/1")
    assert "has changed since" in moved and "Page 5 of 5" in moved


@pytest.mark.parametrize(
    ("text", "passage", "marked"),
    [
        ("It is due. Rent: it is due. End", ("Rent: ", "It is due.", " End"), [(11, 18)]),
        ("The ﬁrst pay-\nment", ("", "The first payment", ""), [(0, 15)]),
        ("Plan Price Solo 9 Team 40", ("", "Plan: Team | Price: 40", ""), [(14, 20)]),
        (
            "the keeper trims SIDEBAR the lamp nightly",
            ("", "the keeper trims the lamp nightly", ""),
            [(0, 14), (21, 35)],
        ),
        ("the keeper trims nothing", ("", "the keeper trims every one of the lamps nightly", ""), []),
    ],
)
def test_a_quote_is_found_among_a_pages_letters(text, passage, marked):
    assert find_quote(letters_of(text).text, *passage) == marked


def test_other_formats_are_shown_as_read_and_never_as_markup(site, tmp_path):
    body = f"<h2>Tides</h2><p>They rise &lt;b&gt;four metres.</p><h2>Note</h2><p>{ORDER}.</p><h2>Past</h2><p>{FACT}</p>"
    result = asked(tmp_path, {"a b#1.html": f"<html><body>{body}<script>alert(1)</script>"}, QUESTION)
    reply = site.http.get(f"/runs/{result.run_id}/original/1")
    assert f"<mark>{FACT}</mark>" in reply.text and "rise &lt;b&gt;four" in reply.text
    assert "alert(1)" not in reply.text and ORDER not in reply.text and "is withheld" in reply.text


def test_a_file_that_changed_went_or_leads_elsewhere_says_so(site, tmp_path):
    path = f"/runs/{asked(tmp_path, {'light.md': FACT}, QUESTION).run_id}/original/1"
    (file := tmp_path / "docs" / "light.md").write_text(f"A foreword.\n\n{FACT}")
    assert "has changed since" in site.read(path) and "not found" not in site.read(path)
    file.write_text(FACT.replace("1874", "1901"))
    assert all(words in site.read(path) for words in ("the quote was not found", "1901", FACT))
    file.unlink()
    assert "moved or deleted" in site.read(path) and FACT in site.read(path)
    for other in (tmp_path / "other.txt", tmp_path / "docs" / ".env"):
        other.write_text("Words that no run cited.")
        file.symlink_to(other)
        assert "no run cited" not in site.read(path) and "is a link" in site.read(path)
        file.unlink()
    assert [site.http.get(path[:-1] + end).status_code for end in ("0", "2", "light.md")] == [404] * 3


def test_a_corpus_opens_at_its_document(site, tmp_path):
    lines = [{"id": "a", "text": "Tides rise four metres."}, {"id": "b", "text": FACT}]
    result = asked(tmp_path, {"all.jsonl": "\n".join(map(json.dumps, lines))}, QUESTION)
    shown = site.http.get(f"/runs/{result.run_id}/original/1").text
    assert f"<mark>{FACT}</mark>" in shown and "Tides" not in shown and "changed" not in shown


def test_a_web_page_is_shown_from_the_cache_and_not_fetched(site, server):
    server.routes["/light"] = page("Light", FACT).replace(
        "</main>", "<h2>Tides</h2><p>They rise four metres.</p></main>"
    )
    result = ask({"question": QUESTION, "sources": [{"urls": f"{server.url}/light"}]})
    shown = site.http.get(f"/runs/{result.run_id}/original/1").text
    assert "four metres" in shown and "/light#:~:text=The%20Skerry" in shown and len(server.seen("/light")) == 1
