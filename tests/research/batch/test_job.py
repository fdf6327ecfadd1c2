import datetime
import json

import pytest
from openpyxl import Workbook, load_workbook

from orchestrator.errors import BadInput
from orchestrator.model.result import RunResult
from orchestrator.quoting import run_result
from research.batch.local import run_here
from tests.support.batches import question


def test_a_jsonl_row_is_the_result_with_the_rows_id_and_columns(desk):
    desk.rows({"id": 7, "question": question(1), "owner": {"team": "Zoë"}}, {"id": "007", "question": "Who knows?"})
    states = desk.run()
    first, second = desk.answers()
    assert list(first) == ["id", *RunResult.model_fields, "review", "owner"]
    assert (first["id"], first["status"], first["owner"]) == (7, "answered", {"team": "Zoë"})
    assert (second["id"], second["status"], states.ended) == ("007", "no_evidence", 2)


def test_a_sheet_keeps_its_columns_and_gains_the_answer_with_its_source(desk, vendors):
    desk.file("in.csv", "Vendor;Notes;;Notes\nvendor1;=1+1;x;private-note\n")
    desk.configure(question="In which city was {vendor} founded?")
    desk.out = desk.folder / "new" / "out.csv"
    desk.run()
    header, row = desk.out.read_text(encoding="utf-8-sig").split("\n", 1)
    released = "Vendor;Notes;;Notes;question;status;short_answer;answer;quote;url;other_quotes;gaps;run_id"
    assert header == f"{released};document;where;document_date;confidence;review"
    assert row.startswith(f"vendor1;'=1+1;x;private-note;{question(1)};answered;")
    (answer,) = desk.answers(";")
    assert vendors.fact("vendor1") in answer["quote"]
    assert answer["url"] == f"{vendors.server.url}/about/vendor1"
    assert not any(b"private-note" in path.read_bytes() for path in desk.db.parent.rglob("*") if path.is_file())


def test_a_workbook_comes_back_with_its_dates_and_ids(desk):
    book, due = Workbook(), datetime.datetime.fromisoformat("2026-03-01")
    book.active.append(["id", "question", "due"])
    book.active.append(["007", question(1), due])
    desk.input, desk.out = desk.folder / "in.xlsx", desk.folder / "out.xlsx"
    book.save(desk.input)
    desk.run()
    assert list(load_workbook(desk.out).active.values)[1][:4] == ("007", question(1), due, "answered")


def test_a_column_that_the_first_release_wrote_under_its_own_name_keeps_it(desk):
    desk.rows({"question": "Who knows?", "confidence": "high", "parent": "7", "review": "due"})
    desk.run()
    (row,) = desk.answers()
    assert (row["confidence"], row["parent"], row["review"]) == ("high", "7", "due")
    assert (row["research_confidence"], row["research_parent"], row["research_review"]) == (None, None, None)


def test_the_users_columns_and_ours_never_overwrite_each_other(desk):
    desk.rows({"question": "Who knows?", "status": "approved", "input_status": 1, "URL": "mine"})
    desk.run()
    (row,) = desk.answers()
    assert (row["status"], row["input_input_status"], row["input_status"]) == ("no_evidence", "approved", 1)
    desk.out = desk.folder / "out.csv"
    desk.run()
    (row,) = desk.answers()
    assert (row["status"], row["research_status"], row["URL"], row["research_url"]) == (
        "approved",
        "no_evidence",
        "mine",
        "",
    )
    assert len(desk.told) == 3


def test_the_same_command_reruns_only_edited_rows_and_a_new_out_starts_afresh(desk, vendors):
    desk.vendors(3)
    desk.run()
    before = desk.column("run_id")
    desk.rows(*({"id": f"v{n}", "question": question(m), "note": "new"} for n, m in ((2, 2), (1, 9), (0, 0))))
    desk.configure(limits={"per_host": 2})
    desk.run()
    assert desk.column("id") == ["v2", "v1", "v0"]
    assert [run in before for run in desk.column("run_id")] == [True, False, True]
    assert vendors.asked == dict.fromkeys(map(question, (0, 1, 2, 9)), 1)
    desk.out = desk.folder / "other.jsonl"
    desk.run()
    assert not set(desk.column("run_id")) & set(before)


def test_rows_with_no_id_are_numbered_and_known_by_their_question(desk, vendors):
    desk.rows({"question": question(1)}, {"question": question(1)})
    desk.run()
    desk.rows({"question": question(0)}, {"question": question(1)}, {"question": question(1)})
    assert (desk.run().ended, desk.column("id")) == (3, [1, 2, 3])
    assert vendors.asked == {question(0): 1, question(1): 1}


def test_duplicate_ids_are_refused_before_anything_runs(desk, vendors):
    desk.rows({"id": 1, "question": "A?"}, {"id": 2, "question": "B?"}, {"id": " 1", "question": "C?"})
    with pytest.raises(BadInput, match="line 1 and line 3 have the same id, '1'"):
        desk.run()
    assert not vendors.asked and not desk.out.exists()


def test_a_missing_key_is_refused_before_anything_runs(desk, vendors):
    desk.vendors(2)
    desk.configure(judge="jev")
    with pytest.raises(BadInput, match="TYPESAFE_API_KEY"):
        desk.run()
    assert not vendors.asked


def test_one_bad_row_stops_no_other(desk):
    secret = "Is AKIAIOSFODNN7EXAMPLE with password=hunter2hunter2 valid?"
    desk.rows({"question": ""}, {"question": "x" * 20_000}, {"question": secret}, {"question": question(1)})
    states = desk.run()
    assert desk.column("status") == ["invalid", "invalid", "invalid", "answered"]
    assert desk.column("gaps")[0] == ["in.jsonl, line 1: 'question' is empty."]
    assert (states.ended, states.rows) == (1, 4)


def test_question_files_are_rows_with_settings_of_their_own(desk):
    (folder := desk.folder / "questions").mkdir()
    (folder / "a.yaml").write_text(json.dumps({"question": question(1)}))
    (folder / "b.yaml").write_text(json.dumps({"question": question(1), "include_domains": ["other.test"]}))
    (folder / "c.yml").write_text("qestion: Why?")
    desk.run(inputs=[folder])
    assert desk.column("id") == ["a.yaml", "b.yaml", "c.yml"]
    assert desk.column("status") == ["answered", "no_evidence", "invalid"]


def test_retry_runs_again_only_the_statuses_named(desk, vendors):
    vendors.trouble = lambda query: "vendor1" in query and {"results": []}
    desk.vendors(2)
    desk.run()
    vendors.trouble = lambda query: None
    assert desk.run().statuses["no_evidence"] == 1
    assert desk.run(retry=["thin", "no_evidence"]).statuses["answered"] == 2
    assert vendors.asked == {question(0): 1, question(1): 2}
    with pytest.raises(BadInput, match="not 'thinn'"):
        desk.run(retry=["thinn"])


@pytest.mark.parametrize(("old", "ids"), [("q1.csv", True), ("q1.xlsx", False), ("q1.jsonl", False)])
def test_previous_adds_the_old_answer_and_whether_it_changed(desk, vendors, old, ids):
    def rows(*numbers):
        desk.rows(*({"question": question(n), "answer": "mine"} | ({"id": n} if ids else {}) for n in numbers))

    rows(0, 1)
    desk.out = previous = desk.folder / old
    desk.run()
    rows(2, 1, 0)
    vendors.cities["vendor1"], desk.out = "Porto", desk.folder / "q2.csv"
    desk.run(previous=previous)
    assert desk.column("changed") == ["", "yes", "no"]
    assert desk.told[-1] == f"Against {old}: 1 changed, 1 the same, 1 new or not ended."
    assert "Lisbon" in desk.column("previous_answer")[1] and "Porto" in desk.column("research_answer")[1]


def test_a_file_that_the_batch_did_not_make_is_never_overwritten(desk, vendors):
    desk.vendors(1)
    desk.out.write_text("mine")
    with pytest.raises(BadInput, match="was not written by this batch"):
        desk.run()
    assert (desk.out.read_text(), vendors.asked) == ("mine", {})
    desk.out = desk.input
    with pytest.raises(BadInput, match="also an input"):
        desk.run()


def test_an_output_edited_even_while_the_batch_runs_is_kept_and_no_answer_is_lost(desk, vendors):
    desk.vendors(1)
    desk.run()
    desk.vendors(2)
    vendors.trouble = lambda query: desk.out.write_text("my notes") and None
    with pytest.raises(BadInput, match="has been changed since"):
        desk.run()
    assert desk.out.read_text() == "my notes"
    desk.out.unlink()
    assert (desk.run().ended, sum(vendors.asked.values())) == (2, 2)
    assert not list(desk.folder.glob(".*.tmp"))


def test_a_row_whose_run_was_purged_is_run_again(desk):
    desk.vendors(2)
    desk.run()
    purged, kept = desk.column("run_id")
    desk.sql(f"delete from runs where run_id = '{purged}'")
    assert desk.run().ended == 2
    assert [run in (purged, kept) for run in desk.column("run_id")] == [False, True]


@pytest.mark.parametrize("old", ["q1.csv", "q1.jsonl"])
def test_previous_tells_rows_apart_that_put_one_question_to_different_sites(desk, old):
    desk.configure(question=question(1), include_domains=["{status}"])
    desk.rows({"id": 1, "status": "other.test"}, {"id": 2, "status": "127.0.0.1"})
    desk.out = previous = desk.folder / old
    desk.run()
    desk.rows({"id": 1, "status": "127.0.0.1"}, {"status": "other.test"})
    desk.out = desk.folder / "q2.jsonl"
    desk.run(previous=previous)
    assert (desk.column("status"), desk.column("changed")) == (["answered", "no_evidence"], [False, False])


def test_a_fault_of_ours_in_one_row_stops_no_other(desk, monkeypatch, capsys):
    finished = run_result.finished
    monkeypatch.setattr(run_result, "finished", lambda state: {question(1): finished}[state.settings.question](state))
    desk.vendors(2)
    desk.run(concurrency=1)
    assert desk.column("status") == ["pending", "answered"]
    assert "KeyError" in capsys.readouterr().err


def test_a_config_that_names_columns_is_refused_for_question_files(desk):
    desk.file("one.yaml", f"question: {question(1)}")
    desk.configure(include_domains=["{Website}"])
    with pytest.raises(BadInput, match=r"\{Website\} .* question files have no columns"):
        desk.run()


def test_a_stop_that_leaves_no_row_is_no_pause_and_does_not_swallow_the_next_retry(desk, vendors):
    async def stopped_late(tools, roster):
        await run_here(tools, roster, 1, None)
        roster.states.paused = "it was stopped."

    desk.vendors(1)
    assert desk.run(engine=stopped_late, retry=["answered"]).paused is None
    desk.run(retry=["answered"])
    assert vendors.asked == {question(0): 2}
