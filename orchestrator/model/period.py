"""`since` and `until`: the days on which a source may be dated."""

import datetime
import re
from calendar import monthrange
from contextlib import suppress
from typing import NamedTuple

from orchestrator.text import dates


class Period(NamedTuple):
    """ISO dates, both included. None leaves that end open."""

    since: str | None = None
    until: str | None = None

    def __bool__(self) -> bool:
        return any(self)

    def holds(self, date: str | None) -> bool:
        """True too for no date, and for a year or month of which any day is inside."""
        day = (date or "")[:10]
        return (self.since or day)[: len(day)] <= day <= (self.until or day)

    @property
    def outside(self) -> str:
        """In words: "before 2024-01-01"."""
        return " or ".join(f"{word} {day}" for word, day in zip(("before", "after"), self, strict=True) if day)


ALWAYS = Period()


def first_day(typed: object) -> str | None:
    return _day(typed, last=False)


def last_day(typed: object) -> str | None:
    """`until: 2024` takes in all of that year."""
    return _day(typed, last=True)


def _day(typed: object, *, last: bool) -> str | None:
    if typed is None or not (text := " ".join(str(typed).split())):
        return None
    written = dates.iso(text) if re.fullmatch(f"(?i){dates.DATE}", text) else text
    if found := re.fullmatch(r"([12]\d{3})(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?:[T ]\d\d:\S+)?)?)?", written):
        with suppress(ValueError):
            year, month = int(found[1]), int(found[2] or (12 if last else 1))
            day = int(found[3] or (monthrange(year, month)[1] if last else 1))
            return datetime.date(year, month, day).isoformat()
    raise ValueError(f"'{text[:40]}' is not a date, or not a clear one; write 2024-03-31, 2024-03 or 2024")
