"""Bytes to text."""

import re

from resiliparse.parse.encoding import bytes_to_str, detect_encoding, map_encoding_to_html5


def decode(data: bytes, content_type: str = "") -> str:
    """UTF-8 if it is valid as that, else what the header names, else what the library finds (BOM, <meta>, guess)."""
    declared = re.findall(r"charset=[\"']?([\w-]+)", content_type.lower())
    encodings = [
        *(map_encoding_to_html5(name) or "utf-8" for name in declared),
        detect_encoding(data, from_html_meta=True) or "utf-8",
    ]
    return bytes_to_str(data, "utf-8", errors="replace", fallback_encodings=encodings)
