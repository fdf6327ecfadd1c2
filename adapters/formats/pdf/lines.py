"""Words to lines, each divided wherever a gap is too wide for a space."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median

from adapters.formats.office.runs import RunStyle, spelled
from adapters.formats.pdf.direction import as_read, reads_leftwards
from adapters.formats.pdf.page import Line, Rule, TextSpan, is_bold, usual_size

MARKER = re.compile(r"[-*+•●○◦■□▪‣–·✓➢☐☒]|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,4})\)|(?:\d{1,3}|[a-z]|[ivx]{2,4})\.|\[\d+\]")
"""What opens an item of a list."""
CLAUSE = re.compile(r"§? ?(?:[A-Z]|\d{1,3})(?:\.\d{1,3})+\.?|[A-Z]\.|[IVX]+\.|§ ?\d+")
_AMOUNT = re.compile(r"[(−–-]?[$€£¥]?\(?\d[\d.,]*\)?(?:%| ?€)?\)?|[—–]")
_CURRENCY = re.compile(r"\(?(?:[A-Z]{0,2}\$|[€£¥₹])\(?")
_CLOSING = re.compile(r"[)%]{1,2}")
_LEADER = re.compile(r"(?:[.·…] ?){5,}|_{3,}")


def lines_of(words: list[TextSpan], upright: Sequence[Rule] = ()) -> list[Line]:
    _mark_shifted(words)
    rows = by_baseline(words)
    stops = _tab_stops(rows)
    return [spans for row in rows if (spans := _spans(row, upright, stops))]


def by_baseline(spans: Iterable[TextSpan]) -> list[Line]:
    lines: list[Line] = []
    for span in sorted(spans, key=lambda span: span.y):
        first = lines[-1][0] if lines else None
        if first and span.y - first.y < 0.35 * min(span.size, first.size) and not (span.table or first.table):
            lines[-1].append(span)
        else:
            lines.append([span])
    return [sorted(line, key=lambda span: span.left) for line in lines]


def straighten(words: list[TextSpan]) -> None:
    """For the words of a scanner's OCR, whose lines slope with the paper and whose sizes are guesses."""
    if not words:
        return
    usual = median(word.size for word in words)
    steps = [(b.y - a.y, b.left - a.left) for a, b in pairwise(words) if b.left > a.left and abs(b.y - a.y) < usual / 2]
    slope = median([rise / run for rise, run in steps] or [0.0])
    for word in words:
        word.y -= slope * word.left
        word.size, word.mono, word.moved = usual if word.size < 1.4 * usual else word.size, False, False
    for last, word in pairwise(words):
        if word.left > last.left and abs(word.y - last.y) < usual / 2:
            word.y = last.y


def text_of(line: Line) -> str:
    texts = [span.text for span in line]
    return " ".join(reversed(texts) if len(texts) > 1 and reads_leftwards("".join(texts)) else texts)


def _mark_shifted(words: list[TextSpan]) -> None:
    """Puts superscripts and subscripts on the line of the word that they belong to."""
    forwards = pairwise(words)
    backwards = ((after, word) for word, after in pairwise(words))  # the mark that opens a note
    for base, word in (*forwards, *backwards):
        rise = base.y - word.y
        if word.shift or not word.order or not 0.1 * base.size < abs(rise) < 0.7 * base.size:
            continue
        gap = max(word.left - base.right, base.left - word.right)
        if word.size < 0.9 * base.size and gap < 0.6 * base.size and (len(word.text) < 12 or base.shift):
            word.y, word.size, word.shift = base.y, base.size, 1 if rise > 0 else -1
        elif gap < 0.1 * base.size and abs(rise) < 0.4 * base.size and len(word.text) < min(3, len(base.text)):
            word.y = base.y


def _tab_stops(rows: list[Line]) -> set[int]:
    """The words, by their ids, that start a cell in a crowded table: they lie under each other, after small gaps."""
    starts: dict[int, list[tuple[int, float, TextSpan]]] = defaultdict(list)
    typed = sum(not word.moved for row in rows for word in row) > len(rows)  # TeX, for one, types no spaces
    for number, row in enumerate(rows):
        for last, word in pairwise(row):
            gap = (word.left - last.right) / word.size
            if gap > 0.2 and not word.mono and word.order and not _CURRENCY.fullmatch(last.text):
                starts[round(2 * word.left)].append((number, gap + 0.35 * (typed and word.moved), word))
    stops = set()
    for words in (words for words in starts.values() if len(words) > 2):
        clear = [number for number, gap, _ in words if gap > 0.55]
        for number, gap, word in words:
            near = clear[bisect(clear, number - 5) : bisect(clear, number + 4)]
            if len(near) > 2 and (gap > 0.4 or near[0] < number < near[-1]) and not _CLOSING.fullmatch(word.text):
                stops.add(id(word))
    return stops


def _spans(row: Line, upright: Sequence[Rule], stops: set[int]) -> Line:
    groups: list[Line] = []
    for word in row:
        last = groups[-1][-1] if groups else None
        if last and word.text == last.text and word.left - last.left < 0.3 * (last.right - last.left):
            last.bold = True  # printed twice to look so
        elif last and _is_its_currency(last, word):
            last.text, last.right = f"{last.text}{' ' * word.spaced}{word.text}", word.right
        elif last and id(word) not in stops and not _are_apart(last, word, upright):
            groups[-1].append(word)
        else:
            groups.append([word])
    spans: Line = []
    led = False
    for part in (part for group in groups for part in _without_leaders(group)):
        if part:
            spans.append(_joined(part))
            spans[-1].led = led
        led = not part
    if len(spans) > 1 and _is_item(spans, row[0].shift > 0) and not _is_ruled_off(spans[0], spans[1], upright):
        spans[1].text, spans[1].left = f"{spans[0].text} {spans[1].text}", spans[0].left
        del spans[0]
    return spans


def _is_its_currency(amount: TextSpan, sign: TextSpan) -> bool:
    """As in "45,00 €", and not the sign of the next column."""
    if len(sign.text) > 1 or not _CURRENCY.fullmatch(sign.text) or not _AMOUNT.fullmatch(amount.text):
        return False
    return sign.left - amount.right < 0.45 * sign.size and sign.text != "$" and (sign.text == "€" or not sign.moved)


def _is_item(spans: Line, raised: bool) -> bool:
    """A number or bullet that hangs in the margin, rather than the first cell of a row."""
    marker, text = spans[:2]
    if len(marker.text) > 10 or text.left - marker.right > 6 * text.size or _AMOUNT.fullmatch(text.text):
        return False
    if len(spans) > 2:
        # The others may be in the next column of the page.
        close = text.left - marker.right < 2.5 * text.size and len(text.text) > 25
        if not (close or marker.text in "•●▪◦☐☒"):
            return False
    numbered = marker.text.isdecimal() and len(marker.text) < 3 and (text.bold or len(text.text) > 50)
    return raised or numbered or bool(MARKER.fullmatch(marker.text) or CLAUSE.fullmatch(marker.text))


def _is_ruled_off(last: TextSpan, word: TextSpan, upright: Sequence[Rule]) -> bool:
    between = upright[bisect(upright, (last.right - 1,)) : bisect(upright, (word.left + 1,))]
    return any(rule.start < word.y - 0.3 * word.size < rule.end for rule in between)


def _are_apart(last: TextSpan, word: TextSpan, upright: Sequence[Rule]) -> bool:
    gap = (word.left - last.right) / max(last.size, word.size)
    if gap < 0.15:
        return False
    if upright and _is_ruled_off(last, word, upright):
        return True
    if _CURRENCY.fullmatch(last.text) and _AMOUNT.fullmatch(word.text):
        return False  # accounts set the sign at the far side of its cell
    if word.text == "$" and word.moved and (_AMOUNT.fullmatch(last.text) or _CLOSING.fullmatch(last.text)):
        return True
    if gap < 0.4 or (gap < 3 and _CLOSING.fullmatch(word.text) and _AMOUNT.fullmatch(last.text)):
        return False
    if last.mono and word.mono:
        return gap > 1.5
    if _AMOUNT.fullmatch(last.text) and (_AMOUNT.fullmatch(word.text) or _CURRENCY.fullmatch(word.text)):
        return gap > 0.55
    return gap > 0.85


def _without_leaders(words: Line) -> list[Line]:
    """A row of dots, or a blank to fill in, is a gap, and is given as an empty part."""
    if not _LEADER.search("".join([word.text for word in words])):
        return [words]
    parts: list[Line] = [[]]
    for word in words:
        pieces = [""] if not word.text.strip(".·…_") else _LEADER.split(word.text)
        left, right, each = word.left, word.right, (word.right - word.left) / len(word.text)
        for number, piece in enumerate(pieces):
            if number or not piece:
                parts += [[], []]
            if piece and len(pieces) == 1:
                parts[-1].append(word)
            elif piece:
                start = right - each * len(piece) if number else left
                parts[-1].append(TextSpan(piece, start, start + each * len(piece), word.y, word.size, word.order))
    return parts


def _joined(words: Line) -> TextSpan:
    first = words[0]
    texts = [first.text]
    for last, word in pairwise(words):
        gap = (word.left - last.right) / word.size
        # Of two words, the one that is later in the file knows whether a space lies between them.
        spaced = gap > 0.19 or (gap > 0.03 and (word if word.order >= last.order else last).spaced)
        tight = _CURRENCY.fullmatch(last.text) and _AMOUNT.fullmatch(word.text)
        tight = tight or (_CLOSING.fullmatch(word.text) and _AMOUNT.fullmatch(last.text))
        texts.append(f" {word.text}" if spaced and not tight else word.text)
    if any(word.struck or word.shift for word in words):
        if first.shift and len(texts) > 1:
            texts[1] = f" {texts[1].lstrip()}"
        for at, word in enumerate(words[1:], 1):
            if word.shift > 0 and re.fullmatch(r"[a-z](?:,[a-z])*", texts[at]) and texts[at - 1][-1].isalpha():
                texts[at] = f"^{texts[at]}"  # a lettered note
        text = spelled(zip(texts, (RunStyle(struck=word.struck, shift=word.shift) for word in words), strict=True))
        text = text.replace("~~ ~~", " ")
    else:
        text = "".join(texts)
    right, size = max(word.right for word in words), usual_size(words)
    return TextSpan(
        as_read(text), first.left, right, first.y, size, first.order, is_bold(words), all(w.mono for w in words)
    )
