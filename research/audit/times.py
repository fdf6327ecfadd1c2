"""Ages and dates as people type them."""

import re
from datetime import UTC, datetime, timedelta

from orchestrator.errors import BadInput

_DAY = 86_400
_UNITS = {
    name: seconds
    for names, seconds in {
        "s sec second": 1,
        "min minute": 60,
        "h hr hour": 3600,
        "d day": _DAY,
        "w week": 7 * _DAY,
        "y year": 365 * _DAY,
    }.items()
    for name in names.split()
}
_FORMS = "Give an age such as 90d (s, min, h, d, w or y), or a date such as 2026-03-31 or 2026-03-31T09:00Z."


def moment(given: str, option: str, *, m_is_minutes: bool = False) -> str:
    """The time that an age or a date names, in the journal's form. A date with no zone is local."""
    text = given.strip().lower()
    try:
        if age := re.fullmatch(r"(\d+(?:\.\d+)?) ?([a-z]+)", text):
            unit = "min" if age[2] == "m" and m_is_minutes else age[2]
            if unit == "m":
                raise BadInput(f"{option} {given} could mean minutes or months. Write {age[1]}min, or give days.")
            when = datetime.now(UTC) - timedelta(seconds=float(age[1]) * (_UNITS.get(unit) or _UNITS[unit.rstrip("s")]))
        else:
            when = datetime.fromisoformat(text.upper()).astimezone(UTC)
    except (KeyError, ValueError, OverflowError, OSError):
        raise BadInput(f"{option} cannot be '{given}'. {_FORMS}") from None
    return when.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def clock(at: str) -> str:
    """A time from the journal, to the second."""
    return f"{at[:10]} {at[11:19]} UTC"


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds // 60:.0f} min {seconds % 60 // 1:.0f} s"
