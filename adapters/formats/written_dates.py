"""The date that a document's own words or its name give it. One that is ambiguous, or only mentioned, is none."""

import datetime
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from orchestrator.text.passages import Block

_LABELS = {
    "en": r"effective(?: date)?|valid (?=from|as)|in (?:force|effect)|takes effect|(?:date )?(?:last[ -])?(?:updated?"
    r"|modified|revised|reviewed|edited|amended|changed|published|issued|posted|adopted|approved)(?: date)?"
    r"|(?:issue|revision|publication|release) date|date of (?:issue|publication|(?:last )?revision)|dated?|as of",
    "de": r"stand|datum|gültig (?:ab|seit)|in kraft (?:ab|seit)|(?:zuletzt )?(?:aktualisiert|geändert|veröffentlicht)"
    r"|letzte (?:änderung|aktualisierung)",
    "fr": r"(?:dernière )?mise? à jour|en vigueur|publié|date d['’]effet",
    "es": r"fecha|última actualización|actualizado|publicado|vigente|en vigor",
    "it": r"ultimo aggiornamento|aggiornato|in vigore",
    "pt": r"última atualização|atualizado",
    "nl": r"laatst (?:bijgewerkt|gewijzigd)|geldig vanaf|ingangsdatum",
    "ru": r"дата|обновлено|действует с",
    "zh": r"(?:生效|发布|發布|更新|最后更新)(?:日期|时间)|(?:最終)?更新日|施行日",
}
_LINKS = r"on|from|as of|as from|since|am|vom|le|au|depuis le|à partir du|el|desde(?: el)?|al|dal|il|em|op"
_ITSELF = r"this (?:[\w-]+ ){1,3}?(?:\([^()]{0,40}\) )?(?:(?:is|was|becomes) )?(?:made and )?"
_YEAR_FIRST = r"((?:19|20)\d\d)(?:[-/._]| ?年 ?)(\d\d?)(?:[-/._]| ?月 ?)(\d\d?)(?!\d)日?"
_MONTH = r"[^\W\d_]{3,12}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|er|[.º])?"
_YEAR_LAST = (
    rf"(?:{_DAY}[ -](?:of |de )?{_MONTH}(?: de)?,?[ -]|{_MONTH} {_DAY},? |\d\d?[-/.]\d\d?[-/.])(?:19|20)\d\d(?!\d)"
)
_DATE = rf"(?:[a-z]{{3,6}}day,? )?(?P<date>{_YEAR_FIRST}|{_YEAR_LAST})"
# A sentence that goes on after its date ("Effective 1 March 2024, the fee rises") dates something else.
_END = r"(?=\s*(?:$|[|·•;()\[–—]|[.。](?:\s|$)|- |by |(?:, |at |t)?\d\d?:\d\d|,? (?:version|rev|until|to)\b))"
_STATEMENT = (
    rf"(?:^|[|·•(,–—] ?|[.;] |- )(?:{_ITSELF})?(?P<label>"
    + "|".join(f"(?P<{language}>{labels})" for language, labels in _LABELS.items())
    + rf")(?: ?(?:{_LINKS})\b)?[\s:：|]*{_DATE}{_END}"
)
_FIELD_AND_VALUE = r"[^:|]+: ([^:|]+) \| [^:|]+: ([^|]+)"
"""A row of a cover sheet, as in "Field: Effective date | Value: 1 March 2024"."""
_YEAR = re.compile(r"(?:19|20)\d\d")
_NAMES_A_COPY = (
    r"(?<![a-z])(?:scan(?:ned)?|img|dsc|photo|screenshot|copy|backup|export(?:ed)?|download(?:ed)?)(?![a-z])"
)
_HEAD, _FOOT, _DATELINE = 25, 4, 4
"""The lines in which a document speaks of itself, and those in which a date needs no label."""


def written_date(blocks: Sequence[Block]) -> datetime.date | None:
    """The latest that its head or foot gives it, as in "Effective 1 March 2024" or a letter's date line."""
    if not any("20" in block.text or "19" in block.text for block in (*blocks[: 4 * _HEAD], *blocks[-50:])):
        return None
    head = list(islice(_lines(blocks), _HEAD))
    foot = list(_lines(blocks[-50:]))[-_FOOT:]
    by_label: dict[str, set[datetime.date | None]] = {}
    for line in filter(_YEAR.search, dict.fromkeys(head + foot)):
        for found in re.finditer(_STATEMENT, line):
            language = next(language for language in _LABELS if found[language])
            by_label.setdefault(found["label"], set()).add(_day(found["date"], language))
    # A label with several dates heads the entries of a log or the rows of a table.
    if days := [day for days in by_label.values() if len(days) == 1 for day in days if day]:
        return max(days)
    alone = [each for line in filter(_YEAR.search, head) if (each := re.fullmatch(_DATE, line))]
    return _day(alone[0]["date"]) if len(alone) == 1 and alone[0].string in head[:_DATELINE] else None


def named_date(name: str) -> datetime.date | None:
    """As in `minutes 2024-03-01.docx`. A scanner or an export puts the day of copying there, which is none."""
    name = name.rpartition("/")[2].lower()
    if not _YEAR.search(name) or re.search(_NAMES_A_COPY, name):
        return None
    name = re.sub(r"(?<![^\W_])((?:19|20)\d\d)(\d\d)(\d\d)(?![^\W_])", r"\1-\2-\3", name)
    found = re.finditer(rf"(?<!\d){_YEAR_FIRST}|(?<![^\W_]){_YEAR_LAST}", name.replace("_", "-"))
    days = {_day(each[0]) for each in found}
    return days.pop() if len(days) == 1 else None


def _lines(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        if block.kind not in ("hidden", "code"):
            text = block.text[:5000].lower()
            if block.kind == "row" and (pair := re.fullmatch(_FIELD_AND_VALUE, text)):
                text += f" | {pair[1]}: {pair[2]}"
            yield from (" ".join(line[:300].split()) for line in text.splitlines())


def _day(text: str, language: str = "") -> datetime.date | None:
    if found := re.fullmatch(_YEAR_FIRST, text):
        return _valid(*map(int, found.groups()))
    if found := re.fullmatch(r"(\d\d?)\D(\d\d?)\D(\d{4})", text):
        first, second, year = map(int, found.groups())
        # Only English puts the month first too, so there 01/03/2024 could be either.
        days = {_valid(year, second, first), _valid(year, first, second) if language in ("en", "") else None} - {None}
        return days.pop() if len(days) == 1 else None
    from dateparser import parse

    languages = [language] if language else list(_LABELS)
    moment = parse(text, languages=languages, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
    return _valid(moment.year, moment.month, moment.day) if moment else None


def _valid(year: int, month: int, day: int) -> datetime.date | None:
    with suppress(ValueError):
        return datetime.date(year, month, day)
    return None
