"""`since` and `until` hold for every source, whatever its engine makes of them."""

import datetime
import json

import pytest

import research
from orchestrator.errors import BadInput
from orchestrator.model.period import Period
from research.config.question_file import load_settings
from tests.support.command import research as command

QUESTION = "How much is the mooring fee?"


@pytest.mark.parametrize(
    ("typed", "period"),
    [
        (2024, ("2024-01-01", "2024-12-31")),
        ("2024-2", ("2024-02-01", "2024-02-29")),
        ("February 2024", ("2024-02-01", "2024-02-29")),
        *((day, ("2024-03-01",) * 2) for day in (" 2024/03/01", "1.3.2024", "1 March 2024", "2024-03-01T10:00:00Z")),
        (datetime.date(2024, 3, 1), ("2024-03-01",) * 2),
        ("", (None, None)),
    ],
)
def test_a_date_is_read_as_people_type_it(typed, period):
    assert load_settings(given={"question": "?", "since": typed, "until": typed}).period == period


@pytest.mark.parametrize("typed", ["01/02/2024", "2024-02-30", "2024-13", "2024-00", "last year", "1 March", True])
def test_what_is_no_clear_date_is_refused(typed):
    with pytest.raises(BadInput, match=r"since: .* write 2024-03-31"):
        load_settings(given={"question": "?", "since": typed})


def test_since_after_until_exits_2(tmp_path):
    done = command("ask", QUESTION, "--docs", tmp_path, "--since", "2025", "--until", "2024")
    assert done.returncode == 2 and "since (2025-01-01) is after until (2024-12-31)" in done.stderr


def test_both_ends_are_inside_and_so_is_a_year_that_overlaps():
    dates = ["2024-03-01", "2024-06-30T23:00", "2024", "2024-06", None, "2024-02-29", "2024-07", "2023", "2025"]
    assert list(filter(Period("2024-03-01", "2024-06-30").holds, dates)) == dates[:5]


def test_old_documents_of_a_folder_do_not_crowd_out_the_one_in_range(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    for n in range(70):
        text = f"How much is the mooring fee? The mooring fee is {n} euros."
        (folder / f"old{n}.md").write_text(f"---\ndate: 2019-01-01\n---\n# Mooring fee {n}\n\n{text}")
    (folder / "new.md").write_text("---\ndate: 2025-02-01\n---\nAt this quay the mooring fee is now 99 euros a night.")
    result = research.run(QUESTION, sources=[{"docs": folder}], judge="lexical", since=2024)
    assert [(source.id, source.date, source.undated) for source in result.sources] == [("new.md", "2025-02-01", False)]


def test_a_page_is_left_out_by_the_engines_date_or_its_own_and_an_undated_one_is_marked(server):
    for name, date in {"listed": "", "old": "2019-05-01", "undated": ""}.items():
        head = f'<title>{name}</title><meta name="date" content="{date}">'
        server.routes[f"/{name}"] = f"<html><head>{head}</head><body><p>The mooring fee is 12 euros.</p></body></html>"
    hits = [{"url": server.url + path, "title": path[1:], "content": "The mooring fee"} for path in server.routes]
    hits[0]["publishedDate"] = "2020-01-01T00:00:00"
    server.routes["/search"] = {"results": hits}
    result = research.run(QUESTION, sources=[{"searxng": server.url}], judge="lexical", since="2024")
    assert [(source.title, source.undated) for source in result.sources] == [("undated", True)]
    assert "Opened and left out, as dated before 2024-01-01: “old”." in result.gaps and not server.seen("/listed")
    assert any(gap.startswith("Kept though undated") for gap in result.gaps)
    assert json.loads(result.model_dump_json())["sources"][0]["undated"]


@pytest.mark.parametrize(
    ("end", "due"), [({"since": 2024}, "fees-2025-01-01.md"), ({"until": 2020}, "fees-2019-01-01.md")]
)
def test_a_document_in_range_is_found_though_it_repeats_one_outside(tmp_path, end, due):
    (folder := tmp_path / "docs").mkdir()
    for year in (2019, 2025):
        (folder / f"fees-{year}-01-01.md").write_text(
            "The mooring fee is 12 euros a night, paid at the harbour office."
        )
    result = research.run(QUESTION, sources=[{"docs": folder}], judge="lexical", **end)
    assert [source.id for source in result.sources] == [due]
