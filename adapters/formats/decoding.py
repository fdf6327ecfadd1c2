"""Bytes to text."""

import io
import re
from typing import BinaryIO

from adapters.formats.limits import MAX_MARKUP_BYTES, too_large
from orchestrator.errors import Unreadable
from orchestrator.ports.format import RawFile

_CONTROLS = bytes([*range(8), *range(14, 27)])


def text_of(file: RawFile, limit: int = MAX_MARKUP_BYTES) -> str:
    """What a format of text starts from: every line ends in a line feed. Raises `Unreadable`."""
    if len(file.data) > limit:
        raise Unreadable(too_large(limit))
    text = decode(file.data, file.content_type)
    start = text[:4096].encode("ascii", "replace")
    if len(start) - len(start.translate(None, _CONTROLS)) > max(2, len(start) // 50):
        raise Unreadable("it is not text, nor any other format that is read")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def decode(data: bytes, content_type: str = "") -> str:
    """A page, or whatever comes with a label, reads as in a browser: Shift_JIS means cp932, and euc-kr cp949."""
    if re.search("(?i)html|charset=", content_type) and not _is_utf8(data):
        from w3lib.encoding import html_to_unicode

        for label in (content_type, None):  # servers and page templates say UTF-8 by default, of older pages too
            encoding, text = html_to_unicode(label, data)
            if encoding != "utf-8" or "\ufffd" not in text:
                return text
    return data.decode(_guess(data), "replace")


def as_text(file: BinaryIO) -> io.TextIOWrapper:
    """The same, for a file too large to hold."""
    telling = next((chunk for chunk in iter(lambda: file.read(200_000), b"") if not chunk.isascii()), b"")
    file.seek(0)
    return io.TextIOWrapper(file, _guess(telling), errors="replace")


def _is_utf8(data: bytes) -> bool:
    """Whatever its label says, and despite a stray byte, for which the libraries would garble all the rest."""
    text = data.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return beyond_ascii > 0 and 2 * text.count("\ufffd") <= beyond_ascii


def _guess(data: bytes) -> str:
    """A browser's guess will not do for files: it reads the £ of a British spreadsheet as Ł, and misses Hungarian."""
    if _is_utf8(data):
        return "utf-8-sig"
    import chardet

    ranked = chardet.detect_all(
        data,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        compat_names=False,
    )
    # An accent or two fit several code pages about as well, and far more files are in the Western one.
    found = max(ranked, key=lambda each: each["confidence"] * (2 if each["encoding"] == "cp1252" else 1))
    return found["encoding"] or "utf-8"
