"""What a document has to say on a topic, heading by heading. A report with no model is planned from this."""

from collections.abc import Container, Sequence
from statistics import fmean

from orchestrator.model.document import Document, Passage
from orchestrator.model.values import Heading, Listed, Scored
from orchestrator.text.headings import Path, Subject, is_prose, outline

DEEPEST = 3
_SAMPLED = 8
_MOST = 40
_OF_AN_ENTRY = 0.15
"""What a list of options or functions counts for, beside text that explains."""


def surveyed(topic: str, listed: Listed, document: Document, taken: Sequence[Scored]) -> tuple[Heading, ...]:
    """Of a page that was read to plan a report, unless its source has done this already."""
    if listed.result.headings or not any(query.broad for query, _ in listed.found_by):
        return ()
    return headings_of(document, Subject(topic), {passage.text for passage in taken})


def headings_of(document: Document, subject: Subject, matched: Container[str]) -> tuple[Heading, ...]:
    """The document itself, then the headings that bear most on the subject, in their order.

    `matched` are the texts of the passages that a search or a judge found.
    """
    title, paths = outline(document)
    under: dict[Path, list[Passage]] = {(): []}
    own: dict[Path, list[Passage]] = {}
    for passage, path in zip(document.passages, paths, strict=True):
        if not passage.hidden:
            own.setdefault(path[:DEEPEST], []).append(passage)
            for depth in range(min(len(path), DEEPEST) + 1):
                under.setdefault(path[:depth], []).append(passage)
    found = {
        path: Heading(
            path=path,
            name=path[-1] if path else title,
            named=round(subject.named_by(path[-1] if path else title), 2),
            mentions=round(_mentions(subject, passages), 2),
            size=_size(passages),
            explains=round(_size(passages) / (sum(len(each.text.encode()) for each in passages) or 1), 2),
            own_size=_size(own.get(path, ())),
            matches=tuple(dict.fromkeys(each.text[:80] for each in own.get(path, ()) if each.text in matched)),
        )
        for path, passages in under.items()
    }

    def bearing(path: Path) -> float:
        above = max(found[path[:depth]].named / (1 + len(path) - depth) for depth in range(len(path) + 1))
        return above + bool(found[path].matches) + found[path].mentions / 2

    best = sorted(found, key=lambda path: -bearing(path))[:_MOST]
    kept = {path[:depth] for path in best for depth in range(len(path) + 1)}
    return tuple(heading for path, heading in found.items() if path in kept)


def _mentions(subject: Subject, passages: Sequence[Passage]) -> float:
    return fmean([subject.held_by(each.text) for each in passages[:: len(passages) // _SAMPLED + 1]] or [0])


def _size(passages: Sequence[Passage]) -> int:
    def worth(passage: Passage) -> float:
        return len(passage.text.encode()) * (_OF_AN_ENTRY if passage.kinds.startswith("d") else 1)

    return round(sum(worth(passage) for passage in passages if is_prose(passage)))
