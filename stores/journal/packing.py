"""Store each stretch of text once in a run, in a form that plain SQL can spell out again.

A passage stands in the event that read it, then in the request to the judge, then in that to the model. Compression
would hide the record from every program but ours. So a repeat is replaced by a reference to where the words are stored,
and the view `events` puts them back. A run refers only to itself and to the table `phrases`, which holds nothing of
any run, so it can be deleted by itself.

A reference is a line break, which compact JSON never holds, and three numbers, each as the character 32 above it:

1. `3 * source + escapes`. An even source is twice the number of events to go back, and an odd one is `2 * id + 1` of a
   phrase. `escapes` is how often to escape the words as JSON, since a request's body is JSON inside JSON.
2. Where the words start in the source as it is stored, from 0. They never include another reference.
3. Their length, once escaped.
"""

import re
from dataclasses import dataclass

from sqlite_utils import Database

_BASE = 32
_LARGEST = 50_000
"""Of the three numbers, to stay below the surrogates."""
_LONGEST = 4000
_LONGEST_SOURCE = 200_000
"""SQLite loads a whole event to follow a reference to it, so none is made to a longer one."""
_MOST_PLACES = 20_000
"""Bounds the memory of a long run."""
_MOST_RUNS = 512
_SHORT, _LONG = 12, 44
"""Words are looked up by this many of their first characters. The long key tells addresses on one site apart."""
_STARTS = re.compile(r'"[\\",:{}\[\]]*|\\n|\. | > |…|。')
"""After these a repeat is looked for: the ends of strings, lines and sentences."""


@dataclass(slots=True)
class _Span:
    """Words that are stored as they are: `text[start:end]`, which stand `shift` further on in the stored form."""

    text: str
    start: int
    end: int
    shift: int = 0
    seq: int = 0
    phrase: int = 0


_Places = dict[str, tuple[_Span, int]]


class Packer:
    """Packs the events of one run in order, and remembers where their words are stored."""

    def __init__(self, phrases: _Places) -> None:
        self._phrases = phrases
        self._places: _Places = {}

    def pack(self, seq: int, data: str, *, refer: bool = True) -> str:
        """Without `refer` it is stored as it is, and later events can still refer to it."""
        if len(self._places) > _MOST_PLACES:
            self._places.clear()
        parts: list[str] = []
        size, at, span = 0, 0, _Span(data, 0, 0, seq=seq)
        while at + _SHORT <= len(data):
            span.end = at
            if refer and (repeat := self._repeat(span)):
                at, length, reference = repeat
                span.end = at
                parts += (data[span.start : at], reference)
                size += at - span.start + len(reference)
                at += length
                span = _Span(data, at, at, size - at, seq)
                continue
            if len(data) <= _LONGEST_SOURCE and at + span.shift < _LARGEST:
                self._places[data[at : at + _SHORT]] = self._places[data[at : at + _LONG]] = span, at
            at = found.end() if (found := _STARTS.search(data, at + 1)) else len(data)
        span.end = len(data)
        return "".join([*parts, data[span.start :]])

    def _repeat(self, open_span: _Span) -> tuple[int, int, str] | None:
        """The start, length and reference of a repeat at the end of `open_span`, into which it may reach back."""
        data, at, places, phrases = open_span.text, open_span.end, self._places, self._phrases
        short = data[at : at + _SHORT]
        if short not in places and short not in phrases:
            return None
        long = data[at : at + _LONG]
        best, length, escapes = None, _SHORT - 1, 0
        for place in (phrases.get(long) or phrases.get(short), places.get(long) or places.get(short)):
            if place and 6 * (open_span.seq - place[0].seq) < _LARGEST:
                found, times = _match(place[0], place[1], data, at)
                if found > length:
                    best, length, escapes = place, found, times
        if best is None:
            return None
        span, start = best
        # The open span is cut where the repeat begins, so as a source it must end before that.
        first = start + length if span is open_span else open_span.start
        while at > first and start > span.start and length < _LARGEST and data[at - 1] == span.text[start - 1]:
            if escapes and (span is open_span or data[at - 1] in '\\"'):
                break
            at, start, length = at - 1, start - 1, length + 1
        source = 2 * span.phrase + 1 if span.phrase else 2 * (open_span.seq - span.seq)
        code, start = 3 * source + escapes, start + span.shift
        return at, length, f"\n{chr(_BASE + code)}{chr(_BASE + start)}{chr(_BASE + length)}"


class Packers:
    """Those of one database's runs under way.

    Each is kept under the digest of the last event that it packed. If that write is rolled back, no event follows that
    digest, so nothing can come to refer to what was never stored. A resumed run gets a new one.
    """

    def __init__(self, db: Database) -> None:
        self._db = db
        self._phrases: _Places = {}
        self._kept: dict[str, Packer] = {}

    def take(self, digest: str) -> Packer:
        self._phrases = self._phrases or _phrases_of(self._db)
        return self._kept.pop(digest, None) or Packer(self._phrases)

    def keep(self, digest: str, packer: Packer) -> None:
        self._kept[digest] = packer
        if len(self._kept) > _MOST_RUNS:  # the one that wrote longest ago has likely been given up
            del self._kept[next(iter(self._kept))]


def _match(span: _Span, start: int, data: str, at: int) -> tuple[int, int]:
    """How much of `data[at:]` the span gives from `start` on, and how often it is to be escaped for that."""
    words = span.text[start : min(span.end, start + _LONGEST)]
    length, escapes = _shared(words, data, at), 0
    if length < len(words) and "\\" in data[max(at, at + length - 1) : at + length + 1]:
        for times in (1, 2):
            words = words.replace("\\", "\\\\").replace('"', '\\"')
            if (found := _shared(words, data, at)) > length:
                length, escapes = found, times
    return length, escapes


def _shared(words: str, data: str, at: int) -> int:
    """The length of the start that `words` and `data[at:]` have in common."""
    if data.startswith(words, at):
        return len(words)
    low, high = 0, len(words)
    while high - low > 1:
        middle = (low + high) // 2
        if data.startswith(words[low:middle], at + low):
            low = middle
        else:
            high = middle
    return low


def _phrases_of(db: Database) -> _Places:
    places: _Places = {}
    for number, text in db.execute("select id, text from phrases order by id"):
        span = _Span(text, 0, len(text), phrase=number)
        for at in (0, *(found.end() for found in _STARTS.finditer(text))):
            for size in (_SHORT, _LONG):
                places.setdefault(text[at : at + size], (span, at))
    return places
