import asyncio
import csv
import json
from functools import partial
from pathlib import Path

import openpyxl
import pytest

import research
from orchestrator.errors import BadInput
from orchestrator.model.result import Claim, RunResult
from research.batch.answers import Answer
from research.batch.job import run_batch
from research.batch.local import run_here
from research.batch.rows import Row
from research.grid.cells import glance
from research.grid.job import GridJob
from research.wiring import Toolbox
from tests.support import command
from tests.support.indexes import search, write

EXAMPLE = Path(__file__).parents[3] / "examples" / "grid"
LAW, RENT = "Which law governs the lease?", "What is the monthly rent?"
IRISH = "The law of Ireland governs the lease."


class Grid:
    def __init__(self, folder, db):
        self.folder, self.db, self.docs, self.told = folder, db, folder / "leases", []
        write(folder, {"base.yaml": "judge: lexical", "questions.csv": f"id,question\nlaw,{LAW}\nrent,{RENT}\n"})
        write(
            self.docs, {"a.txt": f"{IRISH}\n\nThe monthly rent is 900 euros.", "b.txt": "The monthly rent is 75 euros."}
        )

    def run(self, out="grid.jsonl", **options):
        files = {"inputs": [self.folder / "questions.csv"], "config": self.folder / "base.yaml", "docs": str(self.docs)}
        job = GridJob(out=self.folder / out, **files | options)

        async def work():
            async with Toolbox(self.db) as tools:
                engine = partial(run_here, concurrency=4, max_usd=None)
                await run_batch(tools, job, engine, self.told.append, lambda states: None)

        asyncio.run(work())
        if job.out.suffix == ".xlsx":
            return openpyxl.load_workbook(job.out)
        lines = job.out.read_text(encoding="utf-8-sig").splitlines()
        if job.out.suffix == ".csv":
            return list(csv.reader(lines))
        return {(cell["document"], cell["id"]): cell for cell in map(json.loads, lines)}


@pytest.fixture
def grid(tmp_path, db):
    return Grid(tmp_path, db)


def test_a_cell_says_what_its_file_says_alone_whatever_its_name_and_its_copies(grid):
    text = (grid.docs / "a.txt").read_text()
    write(grid.docs, {"a (1).txt": text, "old/a.txt": "The law of Peru governs the lease.", "!#[a], b.txt": text})
    cells = grid.run()
    assert len(cells) == 10
    for (name, _), cell in cells.items():
        alone = research.run(question=cell["question"], sources=[{"docs": grid.docs / name}], judge="lexical")
        assert (cell["status"], [c["text"] for c in cell["claims"]]) == (alone.status, [c.text for c in alone.claims])
        assert {source["id"] for source in cell["sources"]} <= {name}
    assert IRISH in cells["!#[a], b.txt", "law"]["claims"][0]["text"]


@pytest.mark.anyio
async def test_the_words_of_other_files_do_not_rank_the_passages_of_one(tmp_path):
    sections = ["The tenant pays.", "The tenant paints.", "The tenant sweeps.", "The deposit is held.", "No pets."]
    own = "\n\n".join(f"# Part {number}\n\n{text}" for number, text in enumerate(sections))
    write(tmp_path / "all", {"own.md": own} | {f"{n}.md": f"The deposit is {n} euros." for n in range(30)})
    (among,) = (await search(tmp_path / "all", "tenant deposit", include="/own.md")).results
    (alone,) = (await search(tmp_path / "all" / "own.md", "tenant deposit")).results
    assert among.matches == alone.matches
    assert "The deposit is held." in among.snippet


def test_only_the_cells_of_new_or_edited_files_and_questions_are_run(grid):
    before = {cell["run_id"] for cell in grid.run().values()}
    write(grid.docs, {"b.txt": "The monthly rent is 80 euros.", "c.txt": IRISH})
    write(grid.folder, {"questions.csv": f"question\nAre pets allowed?\n{RENT}\n{LAW}\n"})
    cells = grid.run()
    assert [place for place, cell in cells.items() if cell["run_id"] in before] == [("a.txt", 2), ("a.txt", 3)]
    assert "80 euros" in cells["b.txt", 2]["claims"][0]["text"]


def test_what_a_document_does_not_say_differs_from_a_document_that_was_not_read(grid):
    write(grid.docs, {"c.pdf": b"%PDF-1.4 cut short", "d.pages": b"PK", "e.exe": b"MZ"})
    header, _, b, *unread = grid.run("grid.csv")
    assert (header, b[:2]) == (["document", LAW, RENT], ["b.txt", "Not in this document"])
    assert unread == [[name, *["Could not be read"] * 2] for name in ("c.pdf", "d.pages")]
    assert "Passed over in leases: .exe (1)." in grid.told
    assert "save it as PDF" in grid.run()["d.pages", "law"]["gaps"][0]


@pytest.mark.parametrize(
    ("confidence", "gaps", "said"),
    [
        (0.6, [], f"To review: {IRISH}"),
        (0.3, [], "No clear answer in this document"),
        (0.3, ["Searched in part: a.pdf (page 2 is scanned)."], "Not found, but not all was read"),
    ],
)
def test_a_doubtful_answer_never_stands_bare(confidence, gaps, said):
    claims = [Claim(text=IRISH, kind="stated", citations=[])]
    result = RunResult.model_construct(
        status="thin", short_answer=None, claims=claims, confidence=confidence, gaps=gaps
    )
    assert glance(Answer(Row("line 2", "", {}), result, "run")).text == said


def test_each_answer_of_a_workbook_links_to_its_evidence_and_that_to_its_file(grid):
    write(grid.docs, {"=1+1.txt": IRISH})
    answers, evidence = grid.run("grid.xlsx")
    assert (answers["A2"].value, answers["A2"].data_type) == ("=1+1.txt", "s")
    assert "75 euros" in answers["C4"].value
    row = evidence[evidence[answers["C4"].hyperlink.location.partition("!")[2]].row]
    cells = dict(zip((cell.value for cell in evidence[1]), row, strict=True))
    assert (cells["id"].value, cells["quote"].value) == ("rent", "The monthly rent is 75 euros.")
    assert cells["document"].hyperlink.target == "leases/b.txt"
    assert str(grid.folder) not in repr([*evidence.values])


@pytest.mark.parametrize("old", ["old.xlsx", "old.jsonl"])
def test_an_earlier_grid_shows_which_cells_changed(grid, old):
    grid.run(old)
    write(grid.docs, {"b.txt": "The monthly rent is 80 euros."})
    cells = grid.run(previous=grid.folder / old)
    assert [cell["changed"] for cell in cells.values()] == [False, False, False, True]


def test_the_grids_own_files_are_no_rows_of_it(grid):
    grid.run("grid.xlsx", docs=str(grid.folder))
    answers, _ = grid.run("grid.xlsx", docs=str(grid.folder), exclude=["b.*"])
    assert [row[0] for row in answers.values] == ["document", "leases/a.txt"]


@pytest.mark.parametrize(
    ("options", "questions", "cause"),
    [
        ({"docs": None}, "question\nWhy?", "Name it with --docs"),
        ({"include": ["*.pdf"]}, "question\nWhy?", "holds no file to ask"),
        ({}, "id,question\n1,Why?\n2,", "line 3: 'question' is empty"),
        ({}, "id,query\n1,Why?", "no column 'question'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(grid, options, questions, cause):
    write(grid.folder, {"questions.csv": questions})
    with pytest.raises(BadInput, match=cause):
        grid.run(**options)


def test_the_example_runs_with_no_key(grid):
    out, config = grid.folder / "grid.xlsx", grid.folder / "base.yaml"
    done = command.research(
        "grid", EXAMPLE / "questions.csv", "--docs", EXAMPLE / "contracts", "--out", out, "--config", config
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith(f"{out}: 12 cells: ")
    laws = [row[1] for row in openpyxl.load_workbook(out).active.values]
    assert "Ireland" in laws[1] and "Netherlands" in laws[3]
