"""Bytes to text."""

import io
import re
from typing import BinaryIO

from adapters.formats.limits import MAX_MARKUP_BYTES, too_large
from orchestrator.errors import Unreadable
from orchestrator.ports.format import RawFile

_LATIN_1 = rb"(?i)charset=[\"']?(?:iso-8859-1|latin-?1|windows-1252|us-ascii)\b"
"""Servers, mailers and page templates say this by default, and so of UTF-8 too."""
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
    if re.search(_LATIN_1, content_type.encode(errors="replace") + b" " + data[:1024] * ("html" in content_type)):
        return data.decode(_guess(data, ("utf-8", "utf-8-sig", "utf-16", "cp1252")), "replace")
    if re.search("(?i)html|charset=", content_type):
        from w3lib.encoding import html_to_unicode

        return html_to_unicode(content_type, data)[1]
    return data.decode(_guess(data), "replace")


def as_text(file: BinaryIO) -> io.TextIOWrapper:
    """The same, for a file too large to hold."""
    telling = next((chunk for chunk in iter(lambda: file.read(200_000), b"") if not chunk.isascii()), b"")
    file.seek(0)
    return io.TextIOWrapper(file, _guess(telling), errors="replace")


def _guess(data: bytes, among: tuple[str, ...] | None = None) -> str:
    """A browser's guess will not do for files: it reads the £ of a British spreadsheet as Ł."""
    import chardet

    ranked = chardet.detect_all(
        data,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        include_encodings=among,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        compat_names=False,
    )
    # An accent or two fit several code pages about as well, and far more files are in the Western one.
    found = max(ranked, key=lambda each: each["confidence"] * (2 if each["encoding"] == "cp1252" else 1))
    return found["encoding"] or "utf-8"
