"""Dates as running text writes them, in English and German. 01/02/2024 is ambiguous, and is not read."""

import re

_MONTHS = (
    "jan(?:uary?)? feb(?:ruary?)? m(?:ar(?:ch)?|ärz) apr(?:il)? ma[iy] jun[ei]? jul[iy]? aug(?:ust)? "
    "sep(?:t|tember)? o[ck]t(?:ober)? nov(?:ember)? de[cz](?:ember)?"
).split()
_MONTH = rf"(?:{'|'.join(_MONTHS)})\b\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?(?!\d)"
YEAR = r"(?:19|20)\d\d(?!\d)"
DATE = (
    rf"\b(?:{YEAR}-\d\d-\d\d|\d\d?\.\d\d?\.{YEAR}|{_DAY} (?:of )?{_MONTH}(?:,? {YEAR})?"
    rf"|{_MONTH} (?:{_DAY}(?:,? {YEAR})?|{YEAR}))"
)
"""To be matched without regard to case."""


def iso(written: str) -> str:
    """A match of `DATE` or `YEAR`, as far as it goes: 2024-03-01, 2024-03, 2024, or -03-01 with no year."""
    year = next(iter(re.findall(YEAR, written)), "")
    numbers = [int(number) for number in re.findall(r"\d+", written.replace(year, "", 1))]
    if name := re.search(_MONTH, written, re.IGNORECASE):
        numbers.insert(0, next(n for n, month in enumerate(_MONTHS, 1) if re.match(f"(?i){month}", name[0])))
    elif not written.startswith(year):
        numbers.reverse()
    return "-".join((year, *(f"{number:02}" for number in numbers)))
