"""Bytes to text."""

import codecs
import io
import re
from contextlib import suppress
from typing import BinaryIO

from resiliparse.parse.encoding import bytes_to_str, detect_encoding, map_encoding_to_html5

from adapters.formats.limits import MAX_MARKUP_BYTES, too_large
from orchestrator.errors import Unreadable
from orchestrator.ports.format import RawFile


def text_of(file: RawFile) -> str:
    """What a format of text starts from: every line ends in a line feed. Raises `Unreadable`."""
    if len(file.data) > MAX_MARKUP_BYTES:
        raise Unreadable(too_large(MAX_MARKUP_BYTES))
    text = decode(file.data, file.content_type)
    start = text[:4096]
    if len(re.findall(r"[\x00-\x07\x0e-\x1a]", start)) > max(2, len(start) // 50):
        raise Unreadable("it is not text, nor any other format that is read")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def decode(data: bytes, content_type: str = "") -> str:
    """UTF-8 if it is valid as that, else what the header names, else what the library finds (BOM, <meta>, guess)."""
    with suppress(UnicodeDecodeError):
        return data.decode("utf-8-sig")
    declared = re.findall(r"charset=[\"']?([\w-]+)", content_type.lower())
    encodings = [*(map_encoding_to_html5(name) or "utf-8" for name in declared), _detected(data)]
    return bytes_to_str(data, "utf-8", errors="replace", fallback_encodings=encodings)


def as_text(file: BinaryIO) -> io.TextIOWrapper:
    """The same, for a file too large to hold."""
    encoding = "utf-8"
    try:
        for _ in codecs.iterdecode(iter(lambda: file.read(100_000), b""), encoding):
            pass
    except UnicodeDecodeError as error:
        if error.reason != "unexpected end of data":
            encoding = _detected(error.object)
    file.seek(0)
    return io.TextIOWrapper(file, encoding, errors="replace")


def _detected(data: bytes) -> str:
    """With few accents to go by, the library names nothing or a DOS code page. Such a file came from Windows."""
    found = detect_encoding(data, from_html_meta=True, html5_compatible=False)
    if found in ("utf-16", "utf-32"):  # Python's codecs of these names follow the BOM; the web's do not
        return found
    return map_encoding_to_html5(found or "", fallback_utf8=False) or "cp1252"
