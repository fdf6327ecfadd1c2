from pathlib import Path

from openpyxl import load_workbook

from orchestrator.model.result import RunResult
from research.batch.citations import cited_in, without_folders


def test_a_workbook_cites_a_file_by_name_section_and_a_link_from_its_own_folder(desk):
    (desk.folder / "policies").mkdir()
    (desk.folder / "policies/back ups.md").write_text("# Backups\n\n## Retention\n\nBackups are kept for 35 days.\n")
    desk.configure(sources=[{"docs": "policies"}], embedder="none")
    desk.rows({"question": "How long are backups kept?"}, {"question": "Who audits the zoo?"})
    desk.out = desk.folder / "out" / "answers.xlsx"
    desk.run()
    sheet = load_workbook(desk.out).active
    found, missed = ({name.value: cell for name, cell in zip(sheet[1], sheet[n], strict=True)} for n in (2, 3))
    assert (found["document"].value, found["url"].value) == ("back ups.md", "../policies/back%20ups.md")
    assert found["document"].hyperlink.target.startswith(found["url"].value)
    assert "Retention" in found["where"].value
    assert found["quote"].alignment.wrap_text
    assert found["status"].fill.fgColor.rgb != missed["status"].fill.fgColor.rgb
    assert str(desk.folder) not in str(list(sheet.values))


def test_a_link_opens_a_pdf_at_its_page_and_never_spells_out_the_home_folder():
    home = Path.home()
    source = {"n": 1, "id": "hr/a.pdf", "url": (home / "docs/hr/a.pdf").as_uri(), "title": "A", "publisher": ""}
    citation = {"source": 1, "quote": "Yes.", "where": "page 7 > Leave", "screening": "none"}
    fields = {"claims": [{"text": "Yes.", "kind": "stated", "citations": [citation]}], "gaps": [], "short_answer": None}
    fields |= {"run_id": "1", "question": "?", "status": "answered", "stop_reason": "budget", "rounds": 1, "judge": ""}
    usage = {"seconds": 0, "tokens": 0, "usd": 0}
    result = RunResult(**fields, screening="none", usage=usage, sources=[source | {"read": True}])
    assert cited_in(result, home / "out")[0].link == "../docs/hr/a.pdf#page=7"
    assert cited_in(result, home.parent / "other")[0].link == "hr/a.pdf#page=7"


def test_a_gap_loses_the_folders_of_this_machine_and_no_others(tmp_path):
    gap = f"{tmp_path / 'a.pdf'} and {(tmp_path / 'b.pdf').as_uri()} lack /api/v1/users and https://a.example/tmp/x"
    assert without_folders(gap) == "a.pdf and b.pdf lack /api/v1/users and https://a.example/tmp/x"
