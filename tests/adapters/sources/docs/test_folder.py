import asyncio
import io

import openpyxl
import pytest

from orchestrator.errors import BadInput
from orchestrator.model.values import Query
from research.config.question_file import load_settings
from research.wiring import Toolbox
from tests.support.documents import pdf
from tests.support.indexes import ids, index, search, write

pytestmark = pytest.mark.anyio

TOLLS = {"a.txt": "Toll a.", "B.MD": "Toll b.", "hr/c.md": "Toll c.", "hr/archive/d.md": "Toll d."}
LEAVE = ["Staff get 25 days of leave a year.", "Leave is booked with a manager.", "Unused leave lapses in March."]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "docs"


async def test_patterns_narrow_a_search_and_leave_the_shared_index_alone(folder):
    write(folder, TOLLS)
    first = await index(folder, exclude="archive/")
    assert (first.parsed, first.passed_over) == (3, {"left out by include or exclude": 1})
    assert (await index(folder)).parsed == 1
    assert await ids(folder, "toll", include="*.md", exclude=["hr/**", "!hr/c.md"]) == ["B.MD", "hr/c.md"]
    assert await ids(folder, "toll", include="./hr/archive/d.md") == ["hr/archive/d.md"]
    assert "include and exclude" in (await search(folder, "toll", include="*.pdf")).note
    last = await index(folder)
    assert (last.documents, last.parsed, last.removed) == (4, 0, 0)


async def test_sources_over_one_folder_may_start_together(folder):
    sources = [{"docs": str(write(folder, TOLLS)), "include": f"/{name}"} for name in TOLLS]
    settings = load_settings(given={"question": "?", "sources": sources, "embedder": "none"})
    async with Toolbox(None) as tools:
        query, call = Query(text="toll", origin="question"), tools.lone_call(settings)
        found = await asyncio.gather(*(tools.source(spec).search(query, call) for spec in settings.sources))
    assert [[result.id for result in each.results] for each in found] == [[name] for name in TOLLS]


async def test_an_embedder_is_sent_nothing_that_is_left_out(folder, server):
    server.routes["/embeddings"] = lambda request: {
        "data": [{"index": n, "embedding": [1.0, 0.5]} for n in range(len(request.json["input"]))]
    }
    await index(write(folder, TOLLS))
    embedder = {"name": "any", "base_url": server.url}
    assert await ids(folder, "fee", exclude="hr/", embedder=embedder) == ["B.MD", "a.txt"]
    assert not any(b"Toll c" in request.body for request in server.requests)
    assert len(await ids(folder, "fee", embedder=embedder)) == 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"include": "hr\\old"}, "forward slashes"), ({"exclude": "*.pdf, *.md"}, "a list"), ({"max_pages": 5}, "site")],
)
async def test_options_that_cannot_mean_what_was_meant_are_refused(folder, options, cause):
    with pytest.raises(BadInput, match=cause):
        await index(write(folder, TOLLS), **options)


async def test_copies_count_once_and_the_better_is_cited(folder):
    page = "<h1>Leave</h1>" + "".join(f"<p>{line}" for line in LEAVE)
    same = pdf("Leave for parents is 12 weeks.")
    write(folder, {"leave.html": page, "leave.txt": "LEAVE\n\n" + "\n\n".join(LEAVE)})
    write(folder, {"Copy of parents.pdf": same, "old/x.pdf": same, "parents.pdf": same})
    assert await ids(folder, "leave") == ["leave.html", "parents.pdf"]
    assert (await index(folder)).copies == 3
    assert await ids(folder, "leave", include="*.txt") == ["leave.txt"]
    (folder / "leave.html").unlink()
    assert await ids(folder, "leave") == ["leave.txt", "parents.pdf"]


@pytest.mark.parametrize("edit", [("25", "30"), ("is booked", "is not booked"), ("March", "June")])
async def test_a_namesake_that_says_something_else_is_no_copy(folder, edit):
    text = "\n\n".join(LEAVE)
    write(folder, {"leave.md": text, "leave.txt": text.replace(*edit)})
    assert await ids(folder, "leave") == ["leave.md", "leave.txt"]


async def test_texts_from_one_template_are_no_copies(folder):
    terms = "".join(f"## Part {n}\n\n{line}\n\n" for n, line in enumerate(LEAVE))
    files = {f"{firm}.md": f"# {firm}\n\nLeave is paid." for firm in ("Acme", "Bolt")}
    files |= {"a/terms.md": f"Agreed with Acme.\n\n{terms}", "b/terms.markdown": f"Agreed with Bolt.\n\n{terms}"}
    assert await ids(write(folder, files), "leave") == sorted(files)


async def test_what_is_no_document_is_counted_by_kind(folder):
    site = {"site/index.html": "<p>Toll.", "site/images/a.png": "x", "site/a.css": "x", "site/b.css": "x"}
    saved = {"Page.htm": "<p>Fare.", "Page_files/a.js": "x"}
    report = await index(
        write(folder, site | saved | {"~$a.docx": "x", "desktop.ini": "x", "a.dwg": "x", "b.pages": "x"})
    )
    assert report.passed_over == {
        ".css": 2,
        ".dwg": 1,
        "pictures of pages": 1,
        "hidden or lock files": 2,
        "folders of saved web pages": 1,
    }
    assert [(item.path, "save it as PDF" in item.reason) for item in report.skipped] == [("b.pages", True)]


async def test_a_search_says_briefly_what_was_not_read_and_dates_its_results(folder):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.create_sheet("Old")["A1"] = "Fares"
    book["Old"].sheet_state = "hidden"
    book.save(data)
    write(folder, {"a.xlsx": data.getvalue(), "toll.md": "Valid from 2024-03-01.\n\nToll."})
    found = await search(write(folder, {f"{n}.msg": "x" for n in range(30)}), "toll")
    assert "Not searched in docs: 0.msg and 29 more (MSG files are not read; save" in found.note
    assert "Searched in part in docs: a.xlsx (" in found.note
    assert found.results[0].date == "2024-03-01"


async def test_the_number_of_a_row_is_not_a_word_of_it(folder):
    write(folder, {"rooms.csv": "Room,Seats\nAvon,3\nDee,8\nTay,5\n"})
    (found,) = (await search(folder, "3")).results
    assert [passage.where for passage in found.matches] == ["row 2"]
