import csv
import io
import json
import shlex
from contextlib import closing

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.worksheet.datavalidation import DataValidation

from orchestrator.errors import BadInput
from research.batch.download import sheet_of
from research.batch.fill.job import FillJob
from research.grid.job import GridJob
from stores.journal import Journal
from stores.journal.reviews import add_review
from tests.support.batches import question
from tests.support.command import research
from tests.support.indexes import write


def review(desk, position, verdict, **words):
    ((run_id,),) = desk.sql(f"select run_id from batch_places where position = {position}")
    with closing(Journal(desk.db)) as journal:
        add_review(journal, run_id, "Ada", verdict, **words)


def download(desk):
    name, content = sheet_of(desk.db, desk.sql("select batch_id from batches")[0][0])
    assert name == desk.out.name
    return content


def test_a_sheet_carries_the_standing_reviews_and_can_be_made_again_from_anywhere(desk, vendors, monkeypatch):
    desk.vendors(4)
    monkeypatch.chdir(desk.folder)
    desk.out = desk.folder / "my out.csv"
    words = ["batch", "in.jsonl", "--out", "my out.csv", "--config", "base.yaml", "--db", str(desk.db)]
    assert research(*words, "--json").returncode == 0
    ((command, folder),) = desk.sql("select command, folder from batches")
    assert (shlex.split(command), folder) == (["research", *words], str(desk.folder))
    review(desk, 1, "accepted")
    review(desk, 2, "edited", short_answer="Porto", answer="=It moved.", note="see the deed")
    review(desk, 3, "rejected")
    review(desk, 4, "rejected")
    review(desk, 4, "withdrawn")
    monkeypatch.chdir(desk.folder.parent)
    before, content = desk.out.read_bytes(), download(desk)
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert [row["review"].partition(" on ")[0] for row in rows] == [
        *(f"{verdict} by Ada" for verdict in ("accepted", "edited", "rejected")),
        "",
    ]
    assert [row["answer"][:9] for row in rows] == ["vendor0 w", "'=It move", "", "vendor3 w"]
    assert rows[1]["short_answer"] == "Porto" and rows[1]["review"].endswith(": see the deed")
    assert desk.out.read_bytes() == before
    desk.run()
    assert desk.out.read_bytes() == content and set(vendors.asked.values()) == {1}
    desk.input.unlink()
    with pytest.raises(BadInput, match=r"no file .*in\.jsonl"):
        download(desk)


def test_jsonl_keeps_the_result_and_a_column_called_review(desk):
    desk.rows({"question": question(1), "review": "mine"})
    desk.run()
    review(desk, 1, "edited", answer="Porto")
    (desk.folder / "old.jsonl").write_bytes(download(desk))
    row = json.loads(download(desk))
    assert (row["review"], row["research_review"]["answer"]) == ("mine", "Porto") and row["claims"]
    desk.run(previous=desk.folder / "old.jsonl")
    assert (desk.column("previous_answer"), desk.column("changed")) == (["Porto"], [False])


def test_a_workbook_is_filled_as_it_was_reviewed(desk):
    book = Workbook()
    for row in (["Question", "Answer"], [question(1)], ["Who audits the zoo?"], ["Is the zoo open?"], ["Who is Bo?"]):
        book.active.append(row)
    book.active.add_data_validation(DataValidation("list", formula1='"Yes,No"', sqref="B4"))
    desk.input, desk.out = desk.folder / "in.xlsx", desk.folder / "done.xlsx"
    book.save(desk.input)
    desk.run(kind=FillJob)
    review(desk, 1, "rejected")
    review(desk, 2, "edited", answer="Ann does.")
    review(desk, 3, "edited", answer="no")
    review(desk, 4, "accepted")
    done = load_workbook(io.BytesIO(download(desk)))
    assert [cell.value for cell in done.active["B"][1:]] == [None, "Ann does.", "No", None]
    assert [cell.value for cell in done["Evidence"]["B"][1:]] == ["rejected", "yes", "yes", "nothing found"]


def test_a_grids_cell_says_who_reviewed_it(desk):
    write(desk.folder / "leases", dict.fromkeys(("a.txt", "b.txt", "c.txt"), "The monthly rent is 75 euros."))
    write(desk.folder / "leases", {"b.txt": "The monthly rent is 80 euros.", "c.txt": "The monthly rent is 9 euros."})
    desk.rows({"question": "What is the monthly rent?"})
    desk.out = desk.folder / "grid.xlsx"
    desk.run(kind=GridJob, docs=str(desk.folder / "leases"))
    assert desk.sql("select document, label from batch_places")[0] == ("a.txt", "1")
    review(desk, 1, "accepted")
    review(desk, 2, "edited", short_answer="85 euros")
    review(desk, 3, "rejected")
    accepted, *others = (cell.value for cell in load_workbook(io.BytesIO(download(desk))).active["B"][1:])
    assert "75 euros" in accepted and accepted.endswith(" (accepted by Ada)")
    assert others == ["85 euros (edited by Ada)", "Rejected by Ada"]
