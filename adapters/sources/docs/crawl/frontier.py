"""What a crawl knows of each address, and which to ask for next.

A calendar has no last page. It shows in its words: page after page says nothing new, numbers apart. Links from such
pages wait for all others, and are given up once a run of pages with addresses of one shape has brought nothing.
"""

import heapq
import json
import re
from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from itertools import pairwise
from typing import Literal
from urllib.parse import unquote

MAX_ADDRESSES = 100_000
MAX_BARREN = 40
_NEW_PAIRS = 5
"""A page with fewer pairs of words that no earlier page had is barren."""
_SAMPLED = 100_000
_TURN = 50
"""After so many links of one shape, those of other shapes go first."""


@dataclass(slots=True)
class Visit:
    address: str
    depth: int = 0
    barren: int = 0
    """How many barren pages in a row led to it."""
    turn: int = 0
    outcome: Literal["", "read", "failed", "gone", "passed", "endless"] = ""
    reason: str = ""
    """Why it was not read the last time, or the kind as which it was passed over."""
    checked: float = 0.0
    digest: str = ""
    """Of the content that was last read, for as long as the index may hold that."""
    etag: str = ""
    last_modified: str = ""

    @property
    def path(self) -> str:
        return unquote(self.address)

    @property
    def shape(self) -> str:
        path, mark, _ = self.address.partition("?")
        return re.sub(r"\d+", "*", "/".join(path.split("/")[:2])) + mark

    @property
    def memo(self) -> dict[str, str]:
        return {self.path: json.dumps(astuple(self))}


class Frontier:
    def __init__(self, memos: Mapping[str, str], began: float, max_pages: int) -> None:
        """An address that has been asked for since `began` is not asked for again."""
        self.visits = {path: Visit(*json.loads(memo)) for path, memo in memos.items()}
        self._max_pages = max_pages
        self._pages = {path for path, visit in self.visits.items() if visit.digest}
        self._misses = 0
        self._shapes = Counter(visit.shape for visit in self.visits.values())
        self._barren = Counter[str]()
        self._pairs = bytearray(1 << 24)
        due = [
            each for each in self.visits.values() if each.checked < began and each.outcome not in ("passed", "endless")
        ]
        self._again = deque(sorted((visit for visit in due if visit.digest), key=lambda visit: visit.outcome != "read"))
        self._new: list[tuple[tuple[bool, bool, int, int], str]] = []
        for visit in due:
            if not visit.digest:
                self._queue(visit)

    @property
    def waiting(self) -> int:
        """Those that `max_pages` leaves room for."""
        return len(self._again) + min(len(self._new), self._room)

    @property
    def unvisited(self) -> int:
        return sum(not visit.outcome for visit in self.visits.values())

    def is_new(self, address: str) -> bool:
        return unquote(address) not in self.visits and len(self.visits) < MAX_ADDRESSES

    def add(self, visit: Visit) -> None:
        self.visits[visit.path] = visit
        if visit.depth:  # what the site lists is taken at its word
            visit.turn = self._shapes[visit.shape] // _TURN
            self._shapes[visit.shape] += 1
        if not visit.outcome:
            self._queue(visit)

    def next(self) -> Visit | None:
        """None when nothing waits or there is no room, either of which may change as pages come in."""
        if self._again:
            return self._again.popleft()
        if not self._new or not self._room:
            return None
        visit = self.visits[heapq.heappop(self._new)[1]]
        self._pages.add(visit.path)
        return visit

    def settle(self, visit: Visit) -> None:
        """An address that gave no page leaves its room to another."""
        if visit.outcome == "gone" or not visit.digest:
            self._pages.discard(visit.path)
            self._misses += visit.outcome != "endless"

    def is_endless(self, visit: Visit) -> bool:
        return not visit.digest and bool(visit.barren) and max(visit.barren, self._barren[visit.shape]) >= MAX_BARREN

    def weigh(self, visit: Visit, text: str) -> int:
        """Take in a page's words, and give the `barren` of its links."""
        new = 0
        for pair in pairwise(re.findall(r"[\u2e80-\u9fff]|[^\W\d\u2e80-\u9fff]+", text[:_SAMPLED])):
            place = hash(pair) % len(self._pairs)
            new += not self._pairs[place]
            self._pairs[place] = 1
        if new >= _NEW_PAIRS or not visit.depth:
            self._barren[visit.shape] = 0
            return 0
        self._barren[visit.shape] += bool(visit.barren)
        return visit.barren + 1

    @property
    def _room(self) -> int:
        broken = self._misses > self._max_pages + 1000  # or a site of dead links would have no bound
        return 0 if broken else max(0, self._max_pages - len(self._pages))

    def _queue(self, visit: Visit) -> None:
        order = (visit.outcome in ("failed", "gone"), bool(visit.barren), visit.turn, visit.depth)
        heapq.heappush(self._new, (order, visit.path))
