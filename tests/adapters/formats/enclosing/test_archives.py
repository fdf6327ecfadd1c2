import gzip
import io
import tarfile
import zipfile

import pytest

from adapters.formats import endings
from adapters.formats.enclosing import members
from adapters.formats.limits import MAX_MEMBERS, MAX_UNPACKED_BYTES
from adapters.formats.parse import parse
from orchestrator.errors import Unreadable

PAGE = b"# Toll\n\nIt is 4 euros.\n"


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def test_a_gzipped_file_reads_as_the_file_does():
    assert parse(gzip.compress(PAGE), name="a.MD.GZ") == parse(PAGE, name="a.md.gz") == parse(PAGE, name="a.md")


def test_members_are_cited_by_name_and_those_not_read_are_named():
    files = {
        "hr/a.md": PAGE,
        "b.txt": "Ferries run daily.",
        "c.pdf": "%PDF-1.4 cut",
        "d.exe": "MZ",
        "__MACOSX/._a": "x",
    }
    document = parse(zipped(files), name="all.zip")
    assert [p.where for p in document.passages] == ["hr/a.md > Toll", "b.txt"]
    assert document.title == "all.zip"
    assert [note.partition(": ")[0] for note in document.notes] == [
        "c.pdf",
        "it holds files of kinds that are not read (1 EXE)",
    ]


def test_a_gzipped_tar_is_read_and_its_links_are_not_followed():
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        (member := tarfile.TarInfo("./a.md")).size = len(PAGE)
        archive.addfile(member, io.BytesIO(PAGE))
        link = tarfile.TarInfo("b.md")
        link.type, link.linkname = tarfile.SYMTYPE, "a.md"
        archive.addfile(link)
    assert [p.where for p in parse(packed.getvalue(), name="a.tar.gz").passages] == ["a.md > Toll"]


def test_an_encrypted_member_is_said_to_be_so():
    data = bytearray(zipped({"a.md": PAGE}))
    data[data.rindex(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(Unreadable, match=r"a\.md: it is encrypted"):
        parse(bytes(data), name="a.zip")


@pytest.mark.parametrize(
    ("name", "data"), [("a.gz", gzip.compress(PAGE)), ("a.zip", zipped({"a.md": PAGE}))], ids=[1, 2]
)
def test_an_archive_that_is_cut_short_says_so(name, data):
    with pytest.raises(Unreadable, match="cut short"):
        parse(data[:-12], name=name)


def test_a_bomb_is_refused():
    with pytest.raises(Unreadable, match="unpacks to more than"):
        parse(gzip.compress(bytes(MAX_UNPACKED_BYTES // 50)) * 5000, name="a.txt.gz")
    with pytest.raises(Unreadable, match="more than 5,000 files"):
        parse(zipped({f"{number}.txt": "a" for number in range(MAX_MEMBERS + 1)}), name="a.zip")


def test_the_limits_hold_for_nested_archives_together(monkeypatch):
    monkeypatch.setattr(members, "MAX_UNPACKED_BYTES", 50_000)
    inner = zipped({"a.txt": "word " * 4000})
    assert parse(zipped({"1.zip": inner}), name="a.zip").passages[0].where == "1.zip > a.txt"
    with pytest.raises(Unreadable, match="unpacks to more than"):
        parse(zipped({f"{number}.zip": inner for number in range(3)}), name="a.zip")


def test_endless_nesting_is_refused():
    data = PAGE
    for _ in range(9):
        data = gzip.compress(data)
    with pytest.raises(Unreadable, match="more than 4 deep"):
        parse(data, name="a.gz")


def test_a_folder_reads_what_people_wrote_and_not_what_tools_made():
    assert all(
        map(endings.is_read, ["README.Debian", "NEWS.Debian.gz", "ls.1.gz", "CA.pl.1ssl", "app.log.12", "Makefile"])
    )
    assert not any(map(endings.is_read, ["a.min.js", "package-lock.json", "libz.so.1", "disk.img.gz", "a.7z"]))
