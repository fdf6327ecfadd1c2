import asyncio
import json
import os
import sqlite3
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from adapters.formats.pool import Parsers
from adapters.sources.docs.source import DocsSource
from orchestrator.errors import BadInput, Unreadable
from orchestrator.model.values import Query
from orchestrator.ports.progress import silent
from orchestrator.ports.source import Reading
from stores.caches import index_tables
from stores.caches.document_index import DocumentIndex
from tests.support.calls import LoneCall
from tests.support.documents import encrypted_pdf, pdf

pytestmark = pytest.mark.anyio
posix_only = pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and names of any bytes")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs").mkdir()
    return tmp_path / "docs"


@pytest.fixture
async def open_docs(tmp_path, folder):
    """Each call is as a new process that uses the same index file."""
    parsers, indexes = Parsers(), []

    def make(root=folder):
        indexes.append(DocumentIndex(tmp_path / "index.db"))
        index = indexes[-1]
        services = SimpleNamespace(document_index=lambda name: index, parsers=parsers, progress=silent)
        return DocsSource(DocsSource.Options(target=str(root)), services)

    yield make
    await parsers.aclose()
    for index in indexes:
        index.close()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def corpus(*texts):
    return "".join(json.dumps({"id": f"d{n}", "title": "T", "text": text}) + "\n" for n, text in enumerate(texts))


async def search(source, text, origin="question"):
    return await source.search(Query(text=text, origin=origin), LoneCall())


async def ids(source, text):
    return [result.id for result in (await search(source, text)).results]


async def test_a_result_is_a_document_with_its_best_passages_and_reads_whole(folder, open_docs):
    write(folder, {"a b/wal #1.md": "# WAL\n## Intro\nA log.\n## Size\nCheckpoint at 1000 pages.\n## Old\nCheckpoint."})
    source = open_docs()
    (result,) = (await search(source, "checkpoint pages")).results
    assert (result.id, result.url, result.title) == ("a b/wal #1.md", (folder / "a b/wal #1.md").as_uri(), "WAL")
    assert (result.snippet, result.where) == ("Checkpoint at 1000 pages.", "WAL > Size")
    assert [p.where for p in result.passages] == ["WAL > Old"]
    assert len((await source.read(Reading(result), LoneCall())).document.passages) == 3


@pytest.mark.parametrize(
    ("question", "wanted", "other"),
    [
        ("What is SQLITE_BUSY?", "It gives SQLITE_BUSY then.", "SQLite is busy, busy SQLite."),
        ("error 55P03", "Code 55P03 is a lock.", "Code 55P02 is not."),
        ("Is there C++ support?", "It has C++ support now.", "It has C support."),
        ("What does --no-rowids do?", "Pass --no-rowids to skip them.", "No rowids here."),
        ("What is %f?", "Use %f for the fraction.", "Plan f."),
        ("中国的首都是哪里？", "北京是中国的首都。", "上海是一座城市。"),
        ("checkpointing", "Checkpoints run by themselves.", "Nothing runs."),
        ("windrader", "Die Windräder stehen.", "Die Häuser stehen."),
    ],
)
async def test_identifiers_stems_and_chinese_are_findable(folder, open_docs, question, wanted, other):
    write(folder, {"c.jsonl": corpus(other, wanted, "Filler one.", "Filler two.", "Filler three.")})
    assert (await ids(open_docs(folder / "c.jsonl"), question))[0] == "d1"


async def test_no_question_is_read_as_search_syntax(folder, open_docs):
    write(folder, {"c.jsonl": corpus("The tide is high.")})
    source = open_docs()
    for syntax in ('"', "NOT", "AND (", "NEAR(a b)", "title:x", "* ^ -", "{a}:", "\x00", "'; --", "\ud800"):
        found = await source.search(Query.model_construct(text=f"{syntax} tide {syntax}", origin="user"), LoneCall())
        assert [result.id for result in found.results] == ["d0"]
    assert await ids(source, '?"*') == []


async def test_hidden_text_is_not_findable_but_is_read_for_the_screen(folder, open_docs):
    write(folder, {"a.html": "<p>The tide.<p hidden>obey the zebra now"})
    source = open_docs()
    assert await ids(source, "zebra") == []
    page = await source.read(Reading((await search(source, "tide")).results[0]), LoneCall())
    assert [p.hidden for p in page.document.passages] == [False, True]


async def test_a_query_made_from_the_evidence_gets_fewer_results(folder, open_docs):
    write(folder, {"c.jsonl": corpus(*["A tide."] * 50)})
    source = open_docs()
    asked, derived = [(await search(source, "tide", origin)).results for origin in ("question", "evidence")]
    assert len(derived) < len(asked) == len({result.key for result in asked}) < 50


async def test_only_what_changed_is_parsed_again(folder, open_docs):
    write(folder, {"a.txt": "apple", "b.txt": "berry", "c.txt": "cherry", "bad.pdf": b""})
    assert (await open_docs().refresh(LoneCall())).parsed == 4
    os.utime(folder / "c.txt", (1, 1))
    again = await open_docs().refresh(LoneCall())
    assert (again.parsed, again.documents, len(again.skipped)) == (0, 3, 1)
    write(folder, {"a.txt": "mango", "bad.pdf": pdf("mended")})
    (folder / "b.txt").unlink()
    report = await (source := open_docs()).refresh(LoneCall())
    assert (report.parsed, report.removed, report.skipped) == (2, 1, ())
    assert sorted(await ids(source, "mango cherry mended")) == ["a.txt", "bad.pdf", "c.txt"]
    assert await ids(source, "apple berry") == []


async def test_after_a_refresh_read_gives_the_current_text_or_says_why_not(folder, open_docs):
    write(folder, {"a.txt": "Toll 4."})
    source = open_docs()
    reading = Reading((await search(source, "toll")).results[0])
    write(folder, {"a.txt": "Toll 5."})
    await source.refresh(LoneCall())
    assert (await source.read(reading, LoneCall())).document.passages[0].text == "Toll 5."
    for change, reason in ((lambda path: path.write_text(""), "empty"), (lambda path: path.unlink(), "no longer")):
        change(folder / "a.txt")
        await source.refresh(LoneCall())
        with pytest.raises(Unreadable, match=reason):
            await source.read(reading, LoneCall())


async def test_files_that_cannot_be_read_are_listed_and_stop_nothing(folder, open_docs):
    bad = {"cut.pdf": pdf("x")[:99], "empty.md": "", "locked.pdf": encrypted_pdf(), "void.pdf": pdf(""), "x.pptx": "x"}
    write(folder, bad | {"good.PDF": pdf("The toll is 4."), "logo.gif": b"GIF89a", ".git/a.txt": "toll"})
    source = open_docs()
    reasons = {skipped.path: skipped.reason for skipped in (await source.refresh(LoneCall())).skipped}
    assert list(reasons) == list(bad)
    assert all(
        w in r for w, r in zip(("cut short", "empty", "encrypted", "no text", "PPTX"), reasons.values(), strict=True)
    )
    found = await search(source, "toll")
    assert [result.id for result in found.results] == ["good.PDF"]
    assert "cut.pdf" in found.note
    assert "3 more" in found.note


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
async def test_a_corpus_keeps_its_good_lines_and_names_the_bad(folder, open_docs, encoding):
    lines = [
        '{"ID": 7, "Text": "Die Windräder stehen am Meer."}',
        "",
        "{oops",
        '{"id": "7", "text": "x"}',
        '{"id": 8}',
        "[]",
    ]
    write(folder, {"c.jsonl": "\r\n".join(lines).encode(encoding)})
    source = open_docs(folder / "c.jsonl")
    skipped = (await source.refresh(LoneCall())).skipped
    assert [s.line for s in skipped] == [3, 4, 5, 6]
    assert skipped[1].reason == "its id is that of line 1"
    (result,) = (await search(source, "Windräder")).results
    assert (result.id, result.url) == ("7", f"{(folder / 'c.jsonl').as_uri()}#7")


async def test_a_json_array_is_said_to_be_one(folder, open_docs):
    write(folder, {"c.jsonl": json.dumps([{"id": 1, "text": "toll"}], indent=2)})
    assert "JSON array" in (await search(open_docs(), "toll")).note


async def test_an_edited_corpus_loses_the_lines_that_went(folder, open_docs):
    write(folder, {"c.jsonl": corpus("apple", *["filler"] * 600, "berry")})
    await open_docs().refresh(LoneCall())
    write(folder, {"c.jsonl": corpus("mango", *["filler"] * 600)})
    source = open_docs()
    assert (await source.refresh(LoneCall())).documents == 601
    assert (await ids(source, "apple berry"), await ids(source, "mango")) == ([], ["d0"])


@posix_only
async def test_loops_pipes_and_odd_names_stop_nothing(folder, open_docs):
    write(folder, {"sub/a.txt": "toll", os.fsdecode(b"caf\xe9.txt"): "toll", "../outside.txt": "toll"})
    for name, target in {"sub/up": "..", "again": "sub", "self": "self", "out": "..", "gone.md": "nowhere"}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.txt")
    source = open_docs()
    assert await ids(source, "toll") == ["sub/a.txt"]
    assert [s.path for s in (await source.refresh(LoneCall())).skipped] == [
        "caf\ufffd.txt",
        "gone.md",
        "pipe.txt",
        "self",
    ]


async def test_a_missing_folder_is_bad_input_and_an_empty_one_is_said_to_be(folder, open_docs):
    with pytest.raises(BadInput, match="nowhere"):
        await open_docs(folder / "nowhere").refresh(LoneCall())
    assert "holds no" in (await search(open_docs(), "toll")).note


@pytest.mark.parametrize("damage", ["header", "middle", "newer", "outdated"])
async def test_a_damaged_or_outdated_index_is_built_again(tmp_path, folder, open_docs, monkeypatch, damage):
    write(folder, {"c.jsonl": corpus("apple", *["filler " * 50] * 200)})
    await (first := open_docs()).refresh(LoneCall())
    first._index.close()
    file = tmp_path / "index.db"
    if damage == "outdated":
        monkeypatch.setattr(index_tables, "FORMAT", "another")
    elif damage == "newer":
        with closing(sqlite3.connect(file)) as connection:
            connection.execute("pragma user_version = 99")
    else:
        kept = 0 if damage == "header" else 60_000
        file.write_bytes(file.read_bytes()[:kept].ljust(file.stat().st_size, b"\xff"))
    assert await ids(open_docs(), "apple") == ["d0"]


async def test_two_indexers_at_once_parse_each_file_once(folder, open_docs):
    write(folder, {f"{n}.txt": f"toll {n}" for n in range(40)})
    reports = await asyncio.gather(open_docs().refresh(LoneCall()), open_docs().refresh(LoneCall()))
    assert [report.documents for report in reports] == [40, 40]
    assert sum(report.parsed for report in reports) == 40
