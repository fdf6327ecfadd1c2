"""Every command, and every form of file, takes a report as one thing."""

import io
import json
from pathlib import Path

import docx
import pytest

import research
from research.render.files import content
from tests.support import command, kiln
from tests.support.kiln import OUTLINE


def test_the_commands_take_a_report_as_one_run(tmp_path, db):
    file, out = (
        command.question_file(tmp_path, question="Kiln", outline=OUTLINE[:2], **kiln.folder(tmp_path)),
        tmp_path / "R.MD",
    )
    made = command.research("report", file, "--out", out, "--json")
    run_id, section = (result := json.loads(made.stdout))["run_id"], result["sections"][1]["run_id"]
    text = out.read_text(encoding="utf-8")
    assert made.returncode == 0 and text.index("## Summary") < text.index("## What is the largest") < text.index(
        "## References"
    )
    assert [run["run_id"] for run in json.loads(command.research("runs", "--json").stdout)] == [run_id]
    assert f"run {section}" in command.research("audit", run_id).stdout
    page = command.research("show", run_id, "--html", "-").stdout
    assert "250 MB" in page and "Record verified" in page

    (tmp_path / "kiln" / "uploads.md").write_text("# Uploads\n\nAn upload may have any size.\n")
    quotes = json.loads(command.research("recheck", run_id, "--json").stdout)["quotes"]
    assert {("250 MB" in quote["quote"], quote["state"]) for quote in quotes} == {(True, "gone"), (False, "there")}
    assert kiln.problems(db, run_id) == []
    refused = command.research("purge", section, "--yes")
    assert refused.returncode == 2 and f"research purge {run_id}" in refused.stderr
    assert (command.research("purge", run_id, "--yes").returncode, kiln.run_ids(db)) == (0, set())


def test_bad_input_is_refused_before_anything_runs(tmp_path, db):
    settings = kiln.folder(tmp_path)
    with pytest.raises(research.BadInput, match="51 sections, and a report may have 50"):
        research.report("Kiln", outline=[f"Question {n}?" for n in range(51)], **settings)
    refused = command.research("report", command.question_file(tmp_path, question="Kiln", **settings), "--out", "r.pdf")
    assert (refused.returncode, ".docx" in refused.stderr, db.exists()) == (2, True, False)


def test_word_draws_a_table_with_no_empty_header_and_room_for_its_text_and_a_summary_shows_code_as_code(tmp_path):
    rows = "".join(
        f"<tr><td>{name}<td>The valve is {name} for as long as the tank drains." for name in ("open", "shut")
    )
    page = "<h1>Draining</h1><p>Draining is started from the console with:<pre>drain now</pre>"
    page += f"<p>While it runs, a valve has two states. They are:<table>{rows}</table>"
    result = research.report("Draining", **kiln.folder(tmp_path, {"a.html": page}))
    (table,) = docx.Document(io.BytesIO(content(result, Path("r.docx")))).tables
    assert table.cell(0, 0).text == "open" and table.columns[1].width > 1.5 * table.columns[0].width
    assert "console with: `drain now`” [1]" in research.to_markdown(result)


def test_each_file_holds_the_text_as_text_and_no_path_of_this_machine(tmp_path):
    text = "The largest upload is 250 MB, says <script>x</script> [here](javascript:x)."
    files = {
        "a.md": f"# Uploads }} & \\input 100%\n\n`{text}`\n\n1. Stop the upload.\n2. Send the largest upload again.\n"
    }
    result = research.report("Kiln", outline=OUTLINE[1:2], **kiln.folder(tmp_path, files))
    result.gaps.append(f"Run this once: research index {tmp_path / 'kiln'} --db '{tmp_path / 'my runs' / 'r.db'}'")
    page, word, bib = (content(result, Path(f"r.{ending}")) for ending in ("html", "docx", "bib"))
    paragraphs = [(each.style.name, each.text) for each in docx.Document(io.BytesIO(word)).paragraphs]

    assert b"&lt;script&gt;x" in page and b"<script" not in page and b"<a " not in page
    assert ("Heading 1", OUTLINE[1]) in paragraphs and any(
        style == "Quote" and text in said for style, said in paragraphs
    )
    assert rb"title = {{Uploads \textbraceright{} \& \textbackslash{}input 100\%}}" in bib and b"note = {a.md}" in bib
    assert str(tmp_path) not in f"{page}{paragraphs}{bib}"
