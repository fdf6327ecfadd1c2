"""The values that a sentence gives, in a form that is the same however they are written."""

import re
from dataclasses import dataclass
from functools import lru_cache

from orchestrator.text.dates import DATE, YEAR, iso
from orchestrator.text.numerals import NUMBER, amount
from orchestrator.text.terms import is_stop_word, stem

_CURRENCIES = {"$": r"\$|usd|dollars?", "€": "€|eur|euros?", "£": "£|gbp|pounds?", "chf": "chf", "¥": "¥|jpy|yen"}
_CURRENCY = "|".join(_CURRENCIES.values())
_DAY = 86_400
_UNITS: dict[str, dict[str, float]] = {
    "duration": {
        "ms|milliseconds?": 0.001,
        "s|secs?|seconds?": 1,
        "mins?|minutes?": 60,
        "h|hrs?|hours?": 3600,
        "days?": _DAY,
        "weeks?": 7 * _DAY,
        "months?": 30.4 * _DAY,
        "years?": 365 * _DAY,
    },
    "size": {"bytes?": 1, "ki?b|kilobytes?": 1e3, "mi?b|megabytes?": 1e6, "gi?b|gigabytes?": 1e9, "ti?b": 1e12},
    "share": {"%|percent|per cent": 1},
    **{f"money {sign}": {names: 1} for sign, names in _CURRENCIES.items()},
}
_UNIT = "|".join(names for units in _UNITS.values() for names in units)
_SCALES = {"k": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9, "bn": 1e9}
_ROUGHLY = 0.05
"""Between units: 30 days are a month, and 1024 MB a gigabyte."""
_FIGURE = (
    r"(?i)(?P<address>(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+|https?://\S*[\w/]|\+\d[\d ()-]{6,}\d)"
    rf"|(?P<date>{DATE}|(?:(?<=\bin )|(?<=\bfor )|(?<=\bof )){YEAR}(?! ?(?:{_UNIT})\b))"
    r"|(?P<time>\b\d\d?(?:[:.]\d\d)? ?[ap]\.?m\b|\b\d\d?:\d\d\b)"
    r"|(?P<weekday>\b(?:mon|tues|wednes|thurs|fri|satur|sun)days?\b)"
    r"|(?P<version>(?<![\w.])\d+(?:\.\d+){2,}\b)"
    r"|(?P<ordinal>\b(?:first|second|third)(?= class)|\b\d+(?:st|nd|rd|th)\b)"
    rf"|(?:(?P<sign>{_CURRENCY}) ?|(?<![\w.-]))(?P<number>{NUMBER}|one(?=[ -](?:{_UNIT})\b))(?: \(\d+\))?"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?"
    rf"(?:[ -]?(?:(?:working|business|calendar) )?(?P<unit>{_UNIT})(?!\w)"
    r"|(?= (?!per |an? |each |every )[a-z]+ (?P<spaced>days|weeks)\b)|(?=[ -]?(?P<counted>[^\W\d]+))|(?!\w))"
)


@dataclass(frozen=True, slots=True)
class Figure:
    kind: str
    """Only those of one kind can disagree: "date", "duration", "money €", "count page", "name"."""
    value: float | str
    written: str
    unit: float = 1

    def equals(self, other: "Figure") -> bool:
        if isinstance(self.value, str) or isinstance(other.value, str):
            a, b = str(self.value), str(other.value)
            return a == b or (self.kind in ("date", "name") and (a in b or b in a))
        return abs(self.value - other.value) <= (_ROUGHLY if self.unit != other.unit else 1e-9) * abs(self.value)


def figures(text: str) -> tuple[list[Figure], str]:
    """Its numbers, dates and addresses, and the text with a # in place of each."""
    found, rest = _figures(text)
    return list(found), rest


@lru_cache(maxsize=256)  # the checks of one claim ask again and again
def _figures(text: str) -> tuple[tuple[Figure, ...], str]:
    found = tuple(map(_figure, re.finditer(_FIGURE, text)))
    return found, re.sub(_FIGURE, " # ", text) if found else text


def _figure(found: re.Match[str]) -> Figure:
    written = found[0]
    if found["date"]:
        return Figure("date", iso(written), written.rstrip("."))
    if found["time"]:
        hour, minute, *_ = (*map(int, re.findall(r"\d+", written)), 0)
        hour = hour % 12 + 12 * ("p" in written.lower()) if written[-1].isalpha() else hour
        return Figure("time", hour * 60 + minute, written)
    if not found["number"]:
        return Figure(str(found.lastgroup), re.sub(r"[ ()-]|s$", "", written.lower()), written)
    written = found.string[found.start() : max(found.end(), found.end("spaced"))]
    value = amount(found["number"]) * _SCALES.get((found["scale"] or "").lower(), 1)
    for kind, units in _UNITS.items():
        for names, size in units.items():
            if re.fullmatch(names, found["sign"] or found["unit"] or found["spaced"] or "", re.IGNORECASE):
                return Figure(kind, value * size, written, size)
    if (counted := found["counted"]) and not is_stop_word(counted):
        return Figure(f"count {stem(counted)}", value, found.string[found.start() : found.end("counted")])
    return Figure("count", value, written)
