import io

import pytest

from adapters.formats.decoding import as_text, decode


@pytest.mark.parametrize("name", ["Ørsted", "Åhléns", "Citroën", "Müller"])
def test_a_windows_file_with_few_accents_keeps_them(name):
    assert decode(f"id,Vendor\n1,{name}\n".encode("cp1252")) == f"id,Vendor\n1,{name}\n"


def test_one_damaged_byte_does_not_spoil_the_rest_of_a_utf8_file():
    text = "Die Brücke über den Fluß ist schön. " * 3
    assert decode(text.encode() + b"\xff") == f"{text}\ufffd"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_byte_order_mark_is_followed(encoding):
    data = "\ufeffDie Brücke".encode(encoding)
    assert decode(data) == as_text(io.BytesIO(data)).read() == "Die Brücke"
