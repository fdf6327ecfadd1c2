import io

import pytest

from adapters.formats.decoding import as_text, decode


@pytest.mark.parametrize("name", ["Ørsted", "£5", "Citroën", "Müller", "Åhléns", "España"])
def test_a_windows_file_with_few_accents_keeps_them(name):
    assert decode(f"id,Vendor\n1,{name}\n".encode("cp1252")) == f"id,Vendor\n1,{name}\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("①の倉庫の鍵は髙台ビルの守衛室にあります。", "cp932"), ("똠방각하 창고 열쇠는 경비실에 있습니다.", "cp949")],
)
def test_the_characters_that_windows_adds_to_an_encoding_are_read(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_one_damaged_byte_does_not_spoil_a_text_that_is_labelled():
    assert decode("Die Brücke".encode() + b"\xff!", "text/plain; charset=utf-8") == "Die Brücke\ufffd!"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding):
    text = "plain words\n" * 50_000 + "Müller's café\n" * 20_001
    assert decode(text.encode(encoding)) == as_text(io.BytesIO(text.encode(encoding))).read() == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_byte_order_mark_is_followed(encoding):
    data = "\ufeffDie Brücke".encode(encoding)
    assert decode(data) == as_text(io.BytesIO(data)).read() == "Die Brücke"


@pytest.mark.parametrize("content_type", ["", "text/html", "text/html; charset=iso-8859-1"])
@pytest.mark.parametrize("text", ["Die Brücke", "Größe: 5 m – 北京", "Ключ у охраны"])
def test_utf8_with_a_stray_byte_loses_that_byte_alone(text, content_type):
    data = text.encode() + b" \x92 end"
    assert decode(data, content_type) == as_text(io.BytesIO(data)).read() == f"{text} \ufffd end"


def test_a_labelled_page_in_another_encoding_survives_half_a_character():
    data = "<p>仓库的钥匙在一楼保安室".encode("gbk")[:-1] + "<p>价格是五元".encode("gbk")
    assert decode(data, "text/html; charset=gb2312") == "<p>仓库的钥匙在一楼保安\ufffd<p>价格是五元"


@pytest.mark.parametrize("meta", ["", "<meta charset=utf-8>", "<meta charset=ENCODING>"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Die Brücke ist schön.", "windows-1252"), ("Ключ от склада находится у охраны.", "windows-1251")],
)
def test_an_older_page_that_its_server_calls_utf8_is_read(text, encoding, meta):
    page = f"{meta.replace('ENCODING', encoding)}<p>{text}"
    assert decode(page.encode(encoding), "text/html; charset=utf-8") == page
