"""Whether one text holds the numbers of another, however each writes them."""

import re
import unicodedata

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_GROUPED = r"\d{1,3}(?:[ \u00a0\u2009\u202f'’_]\d{3})+(?!\d)(?:[.,]\d+)?"
_PLAIN = r"\d+(?:[.,]\d+)*"
# The 3 of "sqlite3" is no count of anything, yet FTS4 is not FTS5. "v3.7" is a number.
_NAMED = r"(?<![a-z])(?!v\d)[a-z]++\d+(?:[.,]\d+)*"
_SIGN = r"(?:(?<![\w)%-])[-−])?"
# "one" is left out: it is more often a pronoun than a number.
_SMALL = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
_WORDS = {
    **dict(zip(_SMALL.split(), range(2, 18), strict=True)),
    **dict(zip(_TENS.split(), range(20, 101, 10), strict=True)),
    "zero": 0,
    "eighteen": 18,
    "nineteen": 19,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
}
NUMBER = rf"(?:{_GROUPED}|{_PLAIN}|(?:{'|'.join(_WORDS)})(?:-(?:one|{'|'.join(_SMALL.split()[:8])}))?\b)"


def amount(number: str) -> float:
    """Of a match of `NUMBER`. Where it can be read in two ways, a group of three digits is thousands."""
    if number[0].isalpha():
        return sum(_WORDS.get(word, 1) for word in number.lower().split("-"))
    readings = (reading for reading in _readings(number) if re.fullmatch(r"\d+(?:\.\d+)?", reading))
    return max(map(float, readings), default=float(re.sub(r"\D", "", number)))


def lacking(text: str, support: str) -> set[str]:
    """The numbers of `text`, as written there, that `support` does not hold."""
    text, support = text.lower(), support.lower()
    names = set(re.findall(_NAMED, text)) - set(re.findall(_NAMED, support))
    text, support = re.sub(_NAMED, "x", text), re.sub(_NAMED, "x", support)
    # "5 100" may be one number or two, so the support is read both ways.
    written = _numbers(support) + re.findall(rf"{_SIGN}{_PLAIN}[{_RAISED}]*", support)
    held = {reading for number in written for reading in _readings(number)}
    if re.search(r"\bone\b", support):
        held.add("1")
    return names | {number for number in _numbers(text) if held.isdisjoint(_readings(number))}


def _numbers(text: str) -> list[str]:
    words = [word for word in re.findall(r"\w+", text) if word in _WORDS]
    return re.findall(rf"{_SIGN}(?:{_GROUPED}|{_PLAIN})[{_RAISED}]*|[¼-¾⅐-⅞]", text) + words


def _readings(number: str) -> set[str]:
    """A claim may be in another language than its quote, so 1,500 is both 1500 and 1.5."""
    if number in _WORDS:
        return {str(_WORDS[number])}
    sign = "-" if number[0] in "-−" else ""
    digits = "".join(str(unicodedata.decimal(c, c)) for c in re.sub(r"[-−\s'’_]", "", number))
    readings = {digits}
    for group, point in (",.", ".,"):
        if parts := re.fullmatch(
            rf"(\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}})(?:[{point}](\d+))?", digits
        ):
            whole = parts[1].replace(group, "").lstrip("0") or "0"
            # Trailing zeros count, or version 3.10 would pass for 3.1.
            readings.add(f"{whole}.{parts[2]}" if parts[2] and parts[2] not in ("0", "00") else whole)
    return {sign + reading for reading in readings}
