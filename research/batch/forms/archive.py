"""Refuse a workbook that would fill memory, before any of its XML is parsed."""

import re
import zipfile
from pathlib import Path
from typing import IO

from orchestrator.errors import BadInput

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_RATIO = 100
MAX_PARTS = 10_000
HELD = (
    # The parts that are read; what is held of one at a time; its most bytes and tags.
    (r"sheets/[^/]+$", "a row", 20_000_000, 500_000),
    (r"sharedStrings[^/]*$", "a table of texts", 200_000_000, 8_000_000),
    (r"(styles|workbook|Types\])\.xml$|\.rels$|^docProps/.*\.xml$", "a list of formats or names", 20_000_000, 500_000),
)
_ROW = re.compile(rb"[<:]row[ >]")


def check_archive(path: Path) -> None:
    """The sizes that an archive declares can be trusted: `zipfile` unpacks no more."""
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        unpacked = sum(part.file_size for part in parts)
        if len(parts) > MAX_PARTS or unpacked > min(MAX_UNPACKED_BYTES, 10_000_000 + MAX_RATIO * path.stat().st_size):
            size = f"{unpacked // 1_000_000:,} MB in {len(parts):,} parts"
            raise BadInput(f"{path} is too large once unpacked ({size}). Save it as CSV.")
        for names, what, most_bytes, most_tags in HELD:
            for part in (part for part in parts if re.search(names, part.filename)):
                with archive.open(part) as file:
                    if _exceeds(file, most_bytes, most_tags):
                        raise BadInput(f"{path} has {what} too large to read. Save it as CSV.")


def _exceeds(file: IO[bytes], most_bytes: int, most_tags: int) -> bool:
    """A sheet is streamed, so the count begins again at each of its rows."""
    size = tags = 0
    while size <= most_bytes and tags <= most_tags:
        if not (block := file.read(1 << 16)):
            return False
        size, tags = (0, 0) if _ROW.search(block) else (size + len(block), tags + block.count(b"<"))
    return True
