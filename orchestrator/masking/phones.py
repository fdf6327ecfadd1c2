"""Where a text holds a phone number. Most long numbers are not one, so it takes a shape or a label."""

import re
from collections.abc import Iterator

from orchestrator.masking.prefilter import Prefilter

_DASH = r"\-\u2010-\u2013"
_GAP = rf"[ \u00a0\u202f.{_DASH}]"
_END = rf"(?![A-Za-z0-9_%]|[.,:{_DASH}]\d|-[A-Z])"
_START = rf"(?<![A-Za-z0-9_$€£¥#])(?<![A-Z0-9][{_DASH}])(?<!\d[.:/])"
_INTERNATIONAL = (
    rf"(?<!\d)(?:\(?[+＋] ?|{_START}00(?=\d{{2,3}}[ (-]|1[ (-]))"
    rf"[1-9](?:[ \u00a0\u202f.()/{_DASH}]{{0,3}}\d){{7,14}}(?!\d)"
)
_NATIONAL = (
    rf"{_START}(?:"
    rf"(?:1{_GAP}?)?\(\d{{2,5}}\){_GAP}?\d{{3,5}}{_GAP}?\d{{3,4}}"  # (415) 555-2671, (02) 9876 5432
    rf"|(?:1{_GAP})?\d{{3}}{_GAP}\d{{3}}{_GAP}\d{{4}}"  # 415-555-2671
    rf"|\(?0[1-9]\d{{0,3}}\)?(?:(?:{_GAP}| ?/ ?| - )\d{{2,8}}){{1,4}}"  # 020 7946 0958, 01 23 45 67 89
    rf"|0[1-9]\d{{8,9}}"  # 07911123456
    rf"|1[3-9]\d{_GAP}\d{{4}}{_GAP}\d{{4}}"  # 138 1234 5678
    rf"|8 ?\(\d{{3}}\) ?\d{{3}}-\d\d-\d\d|[6-9]\d\d \d\d \d\d \d\d|[6-9]\d{{4}} \d{{5}}"
    rf"){_END}"
)
_LABELLED = (
    r"(?i)(?:\b(?:tel|tél|t[eé]l[eé](?:phone|fon|fono)|phone|mobile?|móvil|cell|fax|whatsapp|sms|hotline|handy|dial"
    r"|(?:call|text|reach|ring) (?:me|us|him|her|them))|\bcall(?= \d{3}-| \d{10}\b)|电话|手机|電話|телефон)"
    r"(?:[ _]?(?:number|no|nr|is|at|on|号码|号|是)){0,3}[ .:：=#\"']{0,4}"
    rf"(?P<number>[+(]{{0,2}}\d(?:[ .()/{_DASH}]{{0,2}}\d){{6,14}})(?!\d)"
)
_LABEL_SIGNS = (
    *"tel tél phone mobil móvil cell fax whatsapp sms hotline handy dial call 电话 手机 電話 телефон".split(),
    *(f"{verb} {whom}" for verb in ("text", "reach", "ring") for whom in ("me", "us", "him", "her", "them")),
)
_SEVEN_DIGITS = r"\d(?:\D{0,3}\d){6}"
_TEN_DIGITS = r"\d(?:[^\w,:]{0,4}\d){9}"
_OTHER_LABEL = (
    r"(?i)\b(?:sku|isbn(?:-1[03])?|issn|ean|upc|doi|part|p/n|model|item|order|invoice|serial|error|code|version|build"
    r"|patent|case|id)(?: (?:number|no|code))?[ .:#=]{0,3}$"
)
_DATE = (
    r"(?:\d\d?([./-])\d\d?\1(?:19|20)?\d\d|(?:19|20)\d\d([./-])\d\d?\2\d\d?)(?![\d.-])|(?:19|20)\d\d[-–](?:19|20)\d\d$"
)
_INTEGER_LIMITS = frozenset({"2147483647", "2147483648", "4294967295", "4294967296"})


def phone_spans(prefilter: Prefilter) -> Iterator[tuple[int, int]]:
    """The start and end of each phone number, in no order and perhaps overlapping."""
    text = prefilter.text
    if not re.search(_SEVEN_DIGITS, text):
        return
    for found in prefilter.find(_INTERNATIONAL, "+", "＋", "00"):
        if _is_international(found[0]):
            yield found.span()
    for found in re.finditer(_NATIONAL, text) if re.search(_TEN_DIGITS, text) else ():
        if _is_national(found[0]) and not re.search(_OTHER_LABEL, text[max(0, found.start() - 24) : found.start()]):
            yield found.span()
    for found in prefilter.find(_LABELLED, *_LABEL_SIGNS):
        if not re.match(_DATE + r"|\d+(?:\.\d+)*\.\d(?!\d)", found["number"]):
            yield found.span("number")


def _is_international(number: str) -> bool:
    groups = re.findall(r"\d+", number)
    digits = "".join(groups)
    if len(groups) == 1:
        return len(digits) >= 10 and digits not in _INTEGER_LIMITS and not digits.endswith("000000")
    if re.fullmatch(r"\+\d+\.\d+", number):
        # Registrars write +1.4155552671; anything shorter is a signed decimal.
        return len(digits) >= 11 and len(groups[1]) in (9, 10)
    return len(digits) >= 9 and not digits.endswith("000000") and not re.match(_DATE, number.lstrip("+ "))


def _is_national(number: str) -> bool:
    groups = re.findall(r"\d+", number)
    digits = "".join(groups)
    if not 10 <= len(digits) <= 12 or re.match(_DATE, number) or re.match(r"\((?:19|20)\d\d\)", number):
        return False
    if len(groups) == 1:
        is_isbn = len(digits) == 10 and sum((10 - at) * int(digit) for at, digit in enumerate(digits)) % 11 == 0
        return not is_isbn
    # Sizes side by side in a table: 256 512 1024, or 200 500 1000.
    sizes = all(int(group) % 50 == 0 or int(group).bit_count() == 1 for group in groups)
    return not (sizes and re.fullmatch(r"[\d ]+", number))
