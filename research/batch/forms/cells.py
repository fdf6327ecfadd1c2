"""A cell's value as text and as JSON, and how the names of columns are compared."""

import datetime
import json
import math
import re
import unicodedata
from collections.abc import Container
from dataclasses import dataclass
from functools import lru_cache

MAX_CELL = 32_767
"""What a spreadsheet's cell holds, in UTF-16 units."""
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Formatted:
    """A number or date from a workbook, with the format that it is shown in."""

    value: object
    number_format: str


@dataclass(frozen=True, slots=True)
class StyledText:
    """Text that a workbook makes a link of, or colours. Other forms hold the text alone."""

    text: str
    link: str = ""
    """An address, a relative path, or a place in the workbook: `#'Evidence'!A5`."""
    status: str = ""


def plain(cell: object) -> object:
    """The value for JSON. A number that is shown as 007 is that text."""
    if isinstance(cell, StyledText):
        return cell.text
    value = cell.value if isinstance(cell, Formatted) else cell
    if isinstance(cell, Formatted) and isinstance(value, int) and re.fullmatch("00+", cell.number_format):
        return f"{value:0{len(cell.number_format)}}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return str(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def text_of(cell: object) -> str:
    value = plain(cell)
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, float) and isinstance(cell, Formatted) and cell.number_format.endswith("%"):
        return f"{value * 100:.12g}%"
    return f"{value:.15g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def fitted(text: str) -> str:
    """Cut to what a cell holds, with a mark."""
    if len(text) <= MAX_CELL // 2 or len(units := text.encode("utf-16-le")) <= 2 * MAX_CELL:
        return text
    return f"{units[: 2 * (MAX_CELL - 1)].decode('utf-16-le', errors='ignore')}…"


def xml_text(cell: object) -> str:
    return fitted(_NOT_XML.sub("", text_of(cell)))


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """`Vendor Name`, `vendor_name` and `VENDOR-NAME ` are one column."""
    return re.sub(r"[\s_\-\u200b\ufeff]+", "_", unicodedata.normalize("NFKC", name).casefold()).strip("_")


def free_name(name: str, prefix: str, taken: Container[str]) -> str:
    """`taken` holds name keys."""
    while name_key(name) in taken:
        name = prefix + name
    return name
