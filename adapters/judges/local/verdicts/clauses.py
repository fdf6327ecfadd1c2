"""The parts of a passage that could each decide a question, written so that each can be read alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from adapters.judges.local.verdicts.statements import statement
from orchestrator.text.terms import sentences

_MARKER = r"(?:[-*+•·▪]|\(?(?:[a-z]|[ivx]{1,4}|\d{1,2})\)|(?:[a-z]|[ivx]{1,4}|\d{1,2})\.|\d{1,2}(?:\.\d{1,2})+\.?)\s+"
_ITEM = re.compile(_MARKER, re.IGNORECASE)
_INLINE_ITEM = re.compile(r"(?<=\s)\((?:[a-hA-H]|[ivx]{1,4}|\d)\)\s|(?<=[;:] )(?:or |and )?(?:[a-h]|[ivx]{1,4})[.)]\s")
_GOES_ON = re.compile(rf"\n{_MARKER}[a-z]")
_LEANS_BACK = re.compile(r"(?:It|They|This|These|Those|That|Such|However|Otherwise|Instead|But|Yes|No[.,])\b")
_REPLY = re.compile(r"(?i)(?:[^:]*: (?=\w+(?:$|[.,;!]| [-–]))|(?=\w+: [x✓✔☑☒√]$))(?:(yes|y)|no|n)\b")
"""A cell that says yes or no, or is a mark under one of those words."""
_LONG = 350
_SHORT_ITEM = 40


@dataclass(frozen=True, slots=True)
class Clause:
    start: int
    end: int
    """What to quote: from its lead-in, if it has one."""
    text: str
    """What it says: the lead-in and itself, without the items between them."""


def clauses(text: str) -> list[Clause]:
    found: list[Clause] = []
    lead: tuple[int, int] | None = None
    items = 0
    for line in re.finditer(r"[^\n]*\w[^\n]*", text):
        if " | " in line[0]:
            found += _cells(text, *line.span())
            continue
        marker = _ITEM.match(line[0].lstrip())
        begin = line.end() - len(line[0].lstrip()) + (marker.end() if marker else 0)
        spans = [(begin + start, begin + end) for start, end in sentences(text[begin : line.end()])]
        if not spans:
            continue
        is_prose = not marker and not text[begin].islower() and len(line[0]) >= _SHORT_ITEM
        if lead and items and is_prose and found[-1].text.endswith("."):
            lead = None
        for number, (start, end) in enumerate(spans):
            before = lead if number == 0 else spans[number - 1] if _LEANS_BACK.match(text, start) else None
            found += _divided(text, before, start, end)
        items += 1
        runs_into_list = line[0].rstrip()[-1] not in ".;," and not marker and _GOES_ON.match(text, line.end())
        if line[0].rstrip().endswith(":") or (runs_into_list and not lead):
            lead, items = spans[-1], 0
    return found


def _divided(text: str, before: tuple[int, int] | None, start: int, end: int) -> Iterator[Clause]:
    """A long sentence that holds a list, "(a) this, (b) that", gives one clause for each item."""
    first, opening = (before[0], f"{text[before[0] : before[1]]} ") if before else (start, "")
    if text[start].islower():  # the item goes on with its lead-in's sentence
        opening = re.sub(r": $", " ", opening)
    marks = list(_INLINE_ITEM.finditer(text, start, end))
    if end - start < _LONG or len(marks) < 2:
        yield Clause(first, end, opening + text[start:end])
        return
    opening += text[start : marks[0].start()]
    for mark, stop in zip(marks, [*(mark.start() for mark in marks[1:]), end], strict=True):
        yield Clause(first, end, opening + text[mark.end() : stop].strip())


def _cells(text: str, start: int, end: int) -> Iterator[Clause]:
    """Each cell carries its column's name. It is read with the row's first, since a "Yes" beside it would mislead."""
    first, *others = (cell.strip() for cell in text[start:end].split(" | "))
    reply = next(filter(None, map(_REPLY.match, others)), None)
    for cell in (first, *others) if reply else ():
        name, _, asked = cell.partition(": ")
        if claim := statement(asked, declared=name.lower() in ("question", "requirement", "statement")):
            # A questionnaire's row says what it asks, or the opposite. Its question alone says nothing.
            yield Clause(start, end, claim.affirmed if reply and reply[1] else claim.denied)
            return
    for cell in others:
        name, _, value = cell.rpartition(": ")
        # The entailment model takes "Supports tags: No" for a yes.
        said = {"no": f"not {name.rstrip('?').lower()}", "yes": f"{name.rstrip('?').lower()}? Yes"}.get(
            value.lower(), cell
        )
        yield Clause(start, end, f"{first}: {said if name else cell}.")
