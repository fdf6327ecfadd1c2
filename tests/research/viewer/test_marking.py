"""A passage is drawn as what it was, in its own direction, with the cited words marked."""

import base64
from functools import partial

import pypdfium2
import pytest

from research.viewer.marking import blocks, direction
from tests.support import pdfs
from tests.support.audited import ask
from tests.support.lighthouse import FACT
from tests.support.model import StandInModel, answer, claim, task_of
from tests.support.viewing import asked, folder

HEBREW = "PostgreSQL הוא מסד נתונים שנכתב בשנת 1986."


def style(browser, selector, name):
    return browser.value(f"getComputedStyle(document.querySelector('{selector}')).{name}")


@pytest.mark.parametrize(
    ("text", "way"), [(HEBREW, "rtl"), ("iPhone هاتف ذكي", "rtl"), ("שלום is the word for peace", "ltr"), ("12", "ltr")]
)
def test_text_runs_as_most_of_its_words_do(text, way):
    assert direction(text) == way


def test_rows_with_empty_cells_keep_their_columns_and_the_mark():
    (table,) = blocks(("Plan: Solo | Price: 9\nPlan: Team | ", "Seats: 25 | Price: 4", "0"), "rr")
    assert table.headers == ["Plan", "Seats", "Price"]
    assert [["".join(cell) for cell in row] for row in table.rows] == [["Solo", "", "9"], ["Team", "25", "40"]]
    assert [cell[1] for row in table.rows for cell in row if cell[1]] == ["25", "4"]


def test_scripts_code_and_tables_keep_their_layout(site, browser, tmp_path):
    files = {
        "he.md": HEBREW,
        "code.md": "# Lamp\n\nTo light the lamp, run:\n\n```\nlit   --now\n```",
        "plans.md": "# Plans\n\n| Plan | Price |\n|---|---|\n| Solo | 9 euros |\n| Team | 40 euros |",
    }
    browser.open(site.at(f"/runs/{asked(tmp_path, files, 'PostgreSQL מתי נכתב מסד נתונים?').run_id}"))
    assert [style(browser, part, "direction") for part in ("h1", ".claim > p", "blockquote p")] == ["rtl"] * 3
    browser.open(site.at(f"/runs/{asked(tmp_path, files, 'What do I run to light the lamp?').run_id}"))
    assert browser.texts("blockquote pre") == ["lit   --now"] and "mono" in style(
        browser, "blockquote pre", "fontFamily"
    )
    browser.open(site.at(f"/runs/{asked(tmp_path, files, 'What is the price of the Team plan?').run_id}"))
    assert browser.texts("blockquote th") == ["Plan", "Price"] and "40 euros" in browser.texts("blockquote td mark")


def test_words_that_stand_in_two_passages_are_marked_in_the_cited_one(serve, site, browser, tmp_path):
    said = "The deposit is returned within 30 days."
    rules = {who: f"{who} pay a deposit. {said}" for who in ("Members", "Guests")}
    parts = (rule + f" {who} keep the hall tidy at all times." * 18 for who, rule in rules.items())
    settings, model = folder(tmp_path, {"hall.txt": "\n\n".join(parts)}), StandInModel(serve())

    def citing(rule, body):
        name = next(name for name, text in task_of(body)["passages"].items() if rule in text)
        return answer(claim(said, name, said))

    for rule in rules.values():
        model.otherwise = partial(citing, rule)
        result = ask(settings, question="When is the deposit returned?", model=model.spec, max_rounds=1)
        for path, around in (("", "blockquote"), ("/original/1", "#quote")):
            browser.open(site.at(f"/runs/{result.run_id}{path}"))
            assert browser.texts("mark") == [said] and browser.texts(around)[0].count(said) == 1
            assert rule in browser.texts(around)[0]


def test_a_printed_run_keeps_its_places_and_marks(site, browser, tmp_path):
    title = "/Title (The long and complete account of the lighthouses of the northern and western coasts, with tables)"
    file = pdfs.drawn(pdfs.text(72, 100, "Tides rise."), pdfs.text(72, 100, FACT), info=title)
    result = asked(tmp_path, {"light.pdf": file}, "When was Ada Brook born?")
    browser.open(site.at(f"/runs/{result.run_id}"), theme="dark")
    printed = pypdfium2.PdfDocument(base64.b64decode(browser.send("Page.printToPDF")["data"]))
    words, pixels = " ".join(printed[0].get_textpage().get_text_range().split()), printed[0].render().to_numpy()
    assert "· page 2" in words and f"1 / {len(printed)}" in words
    assert (pixels[:, :, :3] == (0xA0, 0xED, 0xFF)).all(axis=2).sum() > 500  # the mark's yellow, as blue, green and red
    printed.close()
