import io
import random
from contextlib import suppress

import pytest
import xlwt
from xlwt.CompoundDoc import XlsDoc

from adapters.formats.limits import MAX_CELLS, MAX_ROWS
from adapters.formats.parse import parse
from orchestrator.errors import Unreadable
from tests.support.office import open_document, packed, read, saved, word_xml, workbook


def compound(stream):
    """An old Office container whose one stream has this name."""
    XlsDoc().save(file := io.BytesIO(), b"x" * 5000)
    data, name = file.getvalue(), f"{stream}\0".encode("utf-16-le")
    at = data.index("Workbook".encode("utf-16-le"))
    return data[:at] + name.ljust(64, b"\0") + len(name).to_bytes(2, "little") + data[at + 66 :]


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.doc", compound("WordDocument"), "save it as DOCX"),
        ("a.ppt", compound("PowerPoint Document"), "save it as PPTX"),
        ("a.msg", compound("__properties_version1.0"), "save it as EML"),
        ("a.xlsx", compound("EncryptedPackage"), "XLSX is encrypted; save a copy with no password"),
        ("a.odt", open_document("text", "", **{"META-INF/manifest.xml": "<m><encryption-data/></m>"}), "encrypted"),
        ("a.xls", compound("Workbook"), "XLS is damaged"),
        ("a.xlsx", workbook([["a"]])[:-200], "XLSX is damaged"),
        ("a.pptx", b"\0\1\2" * 50, "PPTX is damaged"),
        ("a.csv", b"a" + b"\n" * (MAX_ROWS + 1), "lines; split it"),
        ("a.csv", (b"1," * 1000 + b"\n") * (MAX_CELLS // 1000 + 1), "filled cells; split it"),
        ("a.rtf", rb"{\rtf1 cut sh", "RTF is damaged"),
        ("a.odt", packed({"content.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a/>'.encode("utf-16")}), "entities"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named_with_the_reason(name, data, reason):
    with pytest.raises(Unreadable, match=reason):
        parse(data, name=name)


def test_any_damage_gives_blocks_or_a_reason():
    book = xlwt.Workbook()
    book.add_sheet("a").write(0, 0, 1.5)
    files = [saved(book), workbook([["a", 1]]), word_xml("<w:p/>"), rb"{\rtf1\f0\u55?\cellx9 a\cell\row{\b\'e9}\par}"]
    chance = random.Random(1)
    for data in files * 40:
        at = chance.randrange(5, len(data))
        with suppress(Unreadable):
            assert all(
                isinstance(block.text, str) for block in read(data[:at] + chance.randbytes(2) + data[at + 2 :]).blocks
            )
