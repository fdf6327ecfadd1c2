"""What a section with no model quotes: how its author opens the heading, for as long as that runs on."""

from collections.abc import Sequence

from orchestrator.model.document import Document, Passage
from orchestrator.model.family import Spot
from orchestrator.model.state import State
from orchestrator.model.values import Scored, Span
from orchestrator.policy.reports.survey import DEEPEST
from orchestrator.text.headings import is_prose, is_within, outline
from orchestrator.text.self_contained import is_preamble, leans_back, points_away
from orchestrator.text.terms import sentences

MOST_QUOTES = 6
_ENOUGH = 1000
"""Bytes, after which a section ends at the next chance."""


def take(spots: Sequence[Spot], key: str, document: Document) -> tuple[Scored, ...]:
    """Of one page, in its order."""
    spot = next((spot for spot in spots if spot.key == key), None)
    if spot is None:
        return ()
    placed = list(zip(document.passages, outline(document)[1], strict=True))
    own = [passage for passage, path in placed if path[:DEEPEST] == spot.path]
    if spot.all_on_topic and sum(len(each.text.encode()) for each in own if is_prose(each)) < _ENOUGH / 4:
        own = [passage for passage, path in placed if path[: len(spot.path)] == spot.path]
    found = [passage for start in spot.found for passage in own if passage.text.startswith(start)]
    prose = [passage for passage in own if is_prose(passage)]
    # A whole document is best introduced by its author, even one that is not headed by the topic.
    if prose and (spot.all_on_topic or not (spot.path or _needs_more(prose[0]))):
        opening = next((passage for passage in prose if not is_preamble(passage.text)), prose[0])
        wanted = _running_on(own[own.index(opening) :], _ENOUGH // len(spots))
    else:
        wanted = _around([passage for passage in found if passage in prose] or prose[:1], own) or found[:1]
    chosen = sorted(list(dict.fromkeys(wanted))[: MOST_QUOTES // len(spots)], key=own.index)
    return tuple(Scored.of(passage, 1 - n / 100) for n, passage in enumerate(chosen))


def _around(found: Sequence[Passage], own: Sequence[Passage]) -> list[Passage]:
    """One stretch under each sub-heading, from where its thought begins. Two pieces of one text would read as one."""
    wanted: list[Passage] = []
    for passage in found:
        if any(is_within(passage.where, each.where) or is_within(each.where, passage.where) for each in wanted):
            continue
        at = start = own.index(passage)
        while start > max(at - 2, 0) and own[start - 1].where == passage.where and _needs_more(own[start]):
            start -= 1
        if sum(len(each.text.encode()) for each in wanted) < _ENOUGH:
            wanted += [*own[start:at], *_running_on(own[at:], 0)]
    return wanted


def _needs_more(passage: Passage) -> bool:
    opening = passage.text[: sentences(passage.text)[0][1]]
    return passage.kinds.startswith(("c", "i")) or opening[:1].islower() or leans_back(opening) or points_away(opening)


def _running_on(passages: Sequence[Passage], enough: int) -> list[Passage]:
    """It ends where the text comes to rest, and so within a list only if that is all there is."""
    rests = []
    for count, (passage, after) in enumerate(zip(passages[:MOST_QUOTES], [*passages[1:], None], strict=False), 1):
        if after and _goes_on(passage, after):
            continue
        rests.append(count)
        size = sum(len(each.text.encode()) for each in passages[:count])
        if not after or size >= enough or (after.where != passages[0].where and size >= enough / 2):
            break
        if not is_prose(after) or after.kinds.startswith("d"):
            break
    return list(passages[: rests[-1] if rests else MOST_QUOTES])


def _goes_on(passage: Passage, after: Passage) -> bool:
    if after.kinds.startswith("i"):
        return passage.kinds.endswith(("i", "c")) or passage.text.endswith(":")
    return after.kinds.startswith(("c", "r")) and after.where == passage.where


def to_quote(state: State) -> tuple[Span, ...]:
    """Each passage that was taken from the spots, whole."""
    keys = [spot.key for spot in state.spots]
    own = sorted((p for p in state.evidence if p.key in keys), key=lambda p: (keys.index(p.key), -p.score))
    ends = [len(piece.text) for piece in own[:-1]] + [_last_full_stop(piece.text) for piece in own[-1:]]
    return tuple(
        Span(evidence=piece.id, start=0, end=end, confidence=0.0) for piece, end in zip(own, ends, strict=True)
    )


def _last_full_stop(text: str) -> int:
    """A last sentence that only brings in what the next passage holds is left out."""
    parts = sentences(text)
    return parts[-2][1] if len(parts) > 1 and text.rstrip().endswith(":") else len(text)
