"""Picks the passages of a page that share most with the question, and the sentences to quote, with no model."""

from collections.abc import Sequence

from orchestrator.model.document import Document, Passage
from orchestrator.model.values import Listed, Scored
from orchestrator.ports.judge import Brief
from orchestrator.text.names import stems_at
from orchestrator.text.terms import coverage, rarity, sentences, stems, terms

PER_PAGE = 3
MAX_QUOTE = 490
_RUN_IN = 30
"""A paragraph's first sentence that is shorter than this is a heading of sorts, and no quote ends on it."""
SURE = 0.5
"""The confidence from which a span is given as the short answer."""
_POINTS_BACK = (
    "It ",
    "Its ",
    "This ",
    "That ",
    "These ",
    "They ",
    "He ",
    "She ",
    "His ",
    "Her ",
    "However",
    "But ",
    "Hence",
    "Otherwise",
)


def best_passages(brief: Brief, listed: Listed, document: Document, *, count: int = PER_PAGE) -> tuple[Scored, ...]:
    """The best few, best first. A page that shares no word with the question gives its opening, if it is new."""
    asked = _asked(brief, listed)
    passages = [passage for passage in document.passages if not passage.hidden]
    held = [stems(f"{passage.where} {passage.text}") for passage in passages]
    weights = [rarity(wanted, held) for wanted in asked]
    bonus = _matched(listed, passages)
    fits = {i: max(coverage(weight, text) for weight in weights) for i, text in enumerate(held)}
    order = sorted(fits, key=lambda i: -fits[i] - bonus[i])
    best = [i for i in order[:count] if fits[i] + bonus[i] > 0 and fits[i] + bonus[i] >= fits[order[0]] / 2]
    title = stems_at(listed.result.url, document.title)
    # Rarity within a page says nothing between pages, so the score that is handed on weighs all terms alike.
    plain = dict.fromkeys(asked[0], 1.0)
    return tuple(
        Scored.of(passages[i], coverage(plain, held[i] | title)) for i in best or ([] if listed.opened else order[:1])
    )


def _asked(brief: Brief, listed: Listed) -> list[tuple[str, ...]]:
    queries = [query.text for query, _ in sorted(listed.found_by, key=lambda found: found[1])[:2]]
    return [terms(text) for text in dict.fromkeys([brief.question, *queries])]


def _matched(listed: Listed, passages: Sequence[Passage]) -> list[float]:
    """A source that names the passages it matched knows how rare words are in its whole collection."""
    matched = [listed.result.snippet, *(passage.text for passage in listed.result.passages)]
    bonus = {text: 0.3 / (1 + rank) for rank, text in reversed(list(enumerate(matched)))}
    return [bonus.get(passage.text, 0.0) for passage in passages]


def widen(text: str, start: int, end: int, room: int = 0) -> tuple[int, int]:
    """The whole sentences that hold a span, and their neighbours while all fit in `room`. Never past `MAX_QUOTE`."""
    parts = sentences(text)
    touched = [i for i, (begin, stop) in enumerate(parts) if begin < max(end, start + 1) and stop > start]
    if not touched:
        return start, start
    first, last = touched[0], touched[-1]

    def fits(first: int, last: int, room: int) -> bool:
        return first >= 0 and last < len(parts) and parts[last][1] - parts[first][0] <= room

    if not fits(first, last, MAX_QUOTE):
        return _clip(text, parts[first][0], parts[last][1], (start + end) // 2)
    # A sentence that points back makes no sense alone, nor does one that only introduces the next.
    if text.startswith(_POINTS_BACK, parts[first][0]) and fits(first - 1, last, MAX_QUOTE):
        first -= 1
    while text[parts[last][1] - 1] in ":,(" and fits(first, last + 1, MAX_QUOTE):
        last += 1
    while fits(first, last + 1, room) or fits(first - 1, last, room):
        last += fits(first, last + 1, room)
        first -= fits(first - 1, last, room)
    begin, stop = parts[last]
    if last > touched[-1] and text[begin - 1] == "\n" and text[stop : stop + 1] == " " and stop - begin < _RUN_IN:
        last -= 1
    return parts[first][0], parts[last][1]


def _clip(text: str, low: int, high: int, middle: int) -> tuple[int, int]:
    """The part of too long a sentence around its middle, cut between words where it has any."""
    start = max(low, min(middle - MAX_QUOTE // 2, high - MAX_QUOTE))
    end = start + MAX_QUOTE
    if start > low and (space := text.find(" ", start, start + 40)) >= 0:
        start = space + 1
    if end < high and (space := text.rfind(" ", end - 40, end)) >= 0:
        end = space
    return start, end
