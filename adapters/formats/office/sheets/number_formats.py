"""A number as its cell shows it. Excel stores 0.125 and "0.0%", where the reader saw 12.5%.

No well-kept library does this: ssf was last released in 2020 and needs Babel's locale data, and xlfmt has one release
and no public source.
"""

import calendar
import datetime
import math
import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne}
_ELAPSED = re.compile(r"\[(h+|m+|s+)\]")
_FIELD = re.compile(r"[ymdhs]|\[[hms]+\]")
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)

LOCAL_FORMATS = {
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys(range(32, 36), "h:mm:ss"),
    **dict.fromkeys((5, 6), "#,##0"),
    **dict.fromkeys((7, 8, 44), "#,##0.00"),
    42: "#,##0",
    22: "yyyy-mm-dd h:mm",
}
"""Built-in formats whose order of day and month, or currency, is that of whoever opens the file."""


def shown(value: float, code: str, *, from_1904: bool = False) -> str:
    """Years are written in full, and names of months and separators are English."""
    if not math.isfinite(value):
        return "#NUM!"
    if code == "General" or not code or len(code) > 255:
        return f"{value:.15g}"
    tokens, signed = _section(value, _sections(code))
    first = next((token for token in tokens if token in _DIGITS or _FIELD.match(token.lower())), "0")
    if first not in _DIGITS:
        try:
            text = _moment(value, tokens, from_1904)
        except (OverflowError, ValueError):
            return f"{value:.15g}"
    else:
        text = _number(abs(value), tokens)
        text = f"-{text.lstrip()}" if signed and value < 0 and re.search("[1-9]", text) else text
    return " ".join(text.split())


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return [section for section in sections[:3] if "@" not in section] or [["General"]]


def _section(value: float, sections: list[list[str]]) -> tuple[list[str], bool]:
    """The part of a format that applies, and whether a minus sign is still to be added."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, section)), None) for section in sections]
    if any(conditions):
        for section, condition in zip(sections, conditions, strict=True):
            if not condition or _TESTS[condition[1]](value, float(condition[2])):
                return section, "-" not in map(_literal, section)
        return ["General"], True
    if value < 0 and len(sections) > 1:
        return sections[1], not {"-", "(", "−"} & set(map(_literal, sections[1])) and "[red]" in map(
            str.lower, sections[1]
        )
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


def _literal(token: str) -> str:
    match token[0]:
        case '"':
            return token[1:-1]
        case "\\":
            return token[1:]
        case "[":  # a currency, or else a colour or a condition
            return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
        case "_" | "*":
            return ""
    return token


def _number(value: float, tokens: list[str]) -> str:
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(f"{value:.15g}" if token.lower() == "general" else _literal(token) for token in tokens)
    start, end = places[0] - (tokens[places[0] - 1 : places[0]] == ["."]), places[-1] + 1
    amount = Decimal(f"{value:.15g}").scaleb(2 * tokens.count("%"))
    if fraction := re.match(r"([#0?,]+\\? )?[#0?]+/(\?+|#+|[1-9]\d*)", "".join(tokens[start:])):
        rest = _TOKEN.findall("".join(tokens[start:])[fraction.end() :])
        return "".join(
            [*map(_literal, tokens[:start]), _fraction(amount, bool(fraction[1]), fraction[2]), *map(_literal, rest)]
        )
    body, after = tokens[start:end], tokens[end:]
    while after[:1] == [","]:  # in thousands
        amount, after = amount.scaleb(-3), after[1:]
    power = ""
    if marks := [index for index, token in enumerate(body) if token.lower() in ("e+", "e-")]:
        exponent = amount.adjusted() if amount else 0
        amount, body, power = amount.scaleb(-exponent), body[: marks[0]], f"E{exponent:+03}"
    return "".join([*map(_literal, tokens[:start]), _digits(amount, body), power, *map(_literal, after)])


def _digits(amount: Decimal, body: list[str]) -> str:
    point = body.index(".") if "." in body else len(body)
    left, right = body[:point], [token for token in body[point:] if token in _DIGITS]
    units, _, decimals = f"{_EXACT.quantize(amount, Decimal(1).scaleb(-len(right))):f}".partition(".")
    units = units.lstrip("0").zfill(left.count("0"))
    decimals = decimals.rstrip("0").ljust(right.count("0"), "0")
    if "," in left:
        units = f"{int(units):,}" if units else ""
    else:  # filled from the right, round what stands between the places, as in a phone number
        pieces = []
        for token in reversed(left[1:]):
            pieces.append(units[-1:] if token in _DIGITS else _literal(token))
            units = units[:-1] if token in _DIGITS else units
        units += "".join(reversed(pieces))
    return f"{units}.{decimals}" if decimals else units


def _fraction(amount: Decimal, mixed: bool, below: str) -> str:
    exact = Fraction(amount)
    near = (
        Fraction(round(exact * int(below)), int(below))
        if below.isdecimal()
        else exact.limit_denominator(10 ** len(below) - 1)
    )
    units, part = divmod(near, 1)
    return f"{units} {part}" if mixed and units and part else str(near)


def _moment(value: float, tokens: list[str], from_1904: bool) -> str:
    lowered = [token.lower() for token in tokens]
    precise = "0" in tokens
    seconds = round(abs(value) * 86400, 3 if precise else 0)
    # Excel counts a 29 February 1900.
    epoch = datetime.date(1904, 1, 1) if from_1904 else datetime.date(1899, 12, 30 + (value < 60))
    day = epoch + datetime.timedelta(days=seconds // 86400)
    hour, minute, second = int(seconds // 3600 % 24), int(seconds // 60 % 60), int(seconds % 60)
    twelve = "am/pm" in lowered or "a/p" in lowered
    fields = [(index, token.lstrip("[")[0]) for index, token in enumerate(lowered) if _FIELD.match(token)]
    kinds = ["", *(kind for _, kind in fields), ""]
    minutes = {index for at, (index, _) in enumerate(fields) if kinds[at] == "h" or kinds[at + 2] == "s"}
    thousandths = iter(f"{seconds:.3f}"[-3:])

    def written(index: int, token: str) -> str:
        size = len(token)
        if elapsed := _ELAPSED.fullmatch(token):
            return f"{int(seconds // {'h': 3600, 'm': 60, 's': 1}[token[1]]):0{len(elapsed[1])}}"
        match token[0]:
            case "y":
                return str(day.year)
            case "m" if size > 2:
                return (calendar.month_name if size == 4 else calendar.month_abbr)[day.month]
            case "m":
                return f"{minute if index in minutes else day.month:0{size}}"
            case "d" if size > 2:
                return (calendar.day_name if size > 3 else calendar.day_abbr)[day.weekday()]
            case "d":
                return f"{day.day:0{size}}"
            case "h":
                return f"{(hour - 1) % 12 + 1 if twelve else hour:0{size}}"
            case "s":
                return f"{second:0{size}}"
            case "a" if size > 1:
                return "AM" if hour < 12 else "PM"
            case "0":
                return next(thousandths, "0")
        return _literal(tokens[index])

    if value < 0 and {"y", "d"} & set(kinds):
        raise ValueError("no date")
    return "-" * (value < 0) + "".join(map(written, range(len(tokens)), lowered))
