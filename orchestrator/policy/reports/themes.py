"""A plan with no model: the headings under which the first round found most, and what to quote from each.

Authors have already divided their subject. So a theme is a document, or, where one document holds much of what was
found, each of its headings. The same heading in several documents is one theme.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from orchestrator.model.document import Document, Passage
from orchestrator.model.family import Spot, Topic
from orchestrator.model.state import State
from orchestrator.model.values import Scored, Span
from orchestrator.text.names import stems_at
from orchestrator.text.phrases import bare_topic
from orchestrator.text.terms import coverage, sentences, stems, terms

QUOTES = 3
_ON_TOPIC = 0.5
_SHORTEST = 45
_FAINT = 0.12
"""A theme needs this share of the weight of the best."""
_PLACE = re.compile(r"(?:page|slide) \d.*|image \(OCR\)")
_FULL_STOP = re.compile(r"[^\W\d]{2}[)”\"]?(?:\.(?: |$)|:$)|。")
_NUMBERING = re.compile(r"^(?:(?:Chapter|Appendix|Section|Part) \w+\.?|[A-Z]?\.?\d+(?:\.\d+)*\.|\d+(?:\.\d+)+)\s+")
_SITE = re.compile(r" [-–—|·] .*|\(\d\w*\)(?: Manual Page)?$")
_OF_ANY_DOCUMENT = frozenset(
    terms(
        "name synopsis description options examples notes see also introduction overview summary parameters usage "
        "discussion commands configuration contents references abstract conclusion background general"
    )
)


@dataclass(frozen=True, slots=True)
class _Find:
    key: str
    title: str
    path: tuple[str, ...]
    text: str
    weight: float


@dataclass(frozen=True, slots=True)
class _Theme:
    finds: tuple[_Find, ...]
    depth: int = 0

    @property
    def weight(self) -> float:
        return sum(find.weight for find in self.finds)

    @property
    def path(self) -> tuple[str, ...]:
        return self.finds[0].path[: self.depth]

    @property
    def name(self) -> str:
        return _plain(self.path[-1] if self.path else self.finds[0].title)

    def below(self) -> list["_Theme"]:
        """By the next heading. What stands under none, or under one such as "Options", stays with this theme."""
        groups: dict[str, list[_Find]] = {}
        for find in self.finds:
            heading = "".join(find.path[self.depth : self.depth + 1])
            groups.setdefault(heading if _says_something(heading) else "", []).append(find)
        return [_Theme(tuple(finds), self.depth + bool(heading)) for heading, finds in groups.items()]


def drawn_from(state: State) -> list[Topic]:
    most, finds = state.settings.max_sections, list(_finds(state))
    themes = [_Theme(tuple(f for f in finds if f.key == key)) for key in dict.fromkeys(f.key for f in finds)]
    fair = sum(theme.weight for theme in themes) / most
    asked = terms(bare_topic(state.question))

    def is_too_wide(theme: _Theme) -> bool:
        """It holds much, or it is a document about something else that touches on the topic."""
        elsewhere = not theme.path and stems(theme.name).isdisjoint(asked)
        return (theme.weight > fair or elsewhere) and theme.below() != [theme]

    while wide := next(filter(is_too_wide, themes), None):
        themes[themes.index(wide) : themes.index(wide) + 1] = wide.below()
    alike: dict[tuple[str, ...], list[_Theme]] = {}
    for theme in sorted(themes, key=lambda theme: -theme.weight):
        alike.setdefault(terms(theme.name), []).append(theme)
    best = sorted(alike.values(), key=lambda group: -sum(theme.weight for theme in group))[:most]
    kept = [group[:QUOTES] for group in best if group[0].weight >= _FAINT * best[0][0].weight]
    documents = list(dict.fromkeys(group[0].finds[0].key for group in kept))
    kept.sort(key=lambda group: (documents.index(group[0].finds[0].key), _order(group[0].path)))
    return [_topic(state, group) for group in kept]


def _finds(state: State) -> Iterator[_Find]:
    """The evidence, and what else a source that ranks passages matched. Weight falls with the place in either order."""
    this, weights = state.round, dict.fromkeys(terms(bare_topic(state.question)), 1.0)
    places = {
        (p.key, p.title, p.where, p.text): [n] for n, p in enumerate(sorted(state.evidence, key=lambda p: -p.score))
    }
    for key, item in this.listed.items():
        for passage in item.result.matches if key not in state.banned else ():
            if passage.rank is not None and not any(flag.text == passage.text for flag in state.dropped):
                places.setdefault((key, item.result.title, passage.where, passage.text), []).append(passage.rank)
    seen = set[str]()
    for (key, title, where, text), ranks in sorted(places.items(), key=lambda item: min(item[1])):
        result, path = this.listed[key].result, path_of(where, title)
        readable = state.page(key).opened_at or state.traits[result.source].free
        covered = coverage(weights, stems_at(result.url, title, where, text))
        if readable and covered >= _ON_TOPIC and text not in seen and _is_substantial(text, path):
            seen.add(text)
            named = coverage(weights, stems_at(result.url, title, where))
            weight = sum(1 / (8 + rank) for rank in ranks) * covered * (0.5 + named)
            yield _Find(key, title or result.id, path, text, weight)


def _topic(state: State, group: Sequence[_Theme]) -> Topic:
    spots = tuple(
        Spot(key=t.finds[0].key, title=t.finds[0].title, path=t.path, found=tuple(f.text for f in t.finds[:QUOTES]))
        for t in group
    )
    name, by_words = group[0].name, not {state.frozen.judge, state.frozen.writer} & {*state.frozen.remote}
    return Topic(
        heading=name,
        question=name if by_words else f"{name} ({bare_topic(state.question)})",
        confidential=any(state.round.listed[spot.key].result.confidential for spot in spots),
        spots=spots,
    )


def path_of(where: str, title: str) -> tuple[str, ...]:
    """The headings over a passage, less its page and less the document's own."""
    steps = [
        re.sub(r", rows? \d[\d-]*$", "", step) for step in where.split(" > ") if step and not _PLACE.fullmatch(step)
    ]
    return tuple(steps[1:] if steps and _plain(steps[0]) == _plain(title) else steps)


def taken(spots: Sequence[Spot], key: str, document: Document) -> tuple[Scored, ...]:
    """Of one page: how the spot opens, then what bears on the topic, then how it goes on. In the page's order."""
    spot = next((spot for spot in spots if spot.key == key), None)
    if spot is None:
        return ()
    under = [p for p in document.passages if path_of(p.where, spot.title)[: len(spot.path)] == spot.path]
    prose = [passage for passage in under if _is_prose(passage)]
    found = [passage for text in spot.found for passage in under if passage.text == text]
    opening = [passage for passage in prose if passage.where == prose[0].where]
    wanted = dict.fromkeys([*opening[:1], *(passage for passage in found if passage in prose), *opening, *found])
    share = max(QUOTES // len(spots) + (spot == spots[0]) * (QUOTES % len(spots)), 1)
    chosen = sorted(list(wanted)[:share], key=under.index)
    return tuple(Scored.of(p, 1 - n / 100) for n, p in enumerate(chosen))


def to_quote(state: State) -> tuple[Span, ...]:
    """Each passage that was taken from the spots, whole."""
    keys = [spot.key for spot in state.spots]
    own = sorted((p for p in state.evidence if p.key in keys), key=lambda p: (keys.index(p.key), -p.score))
    return tuple(Span(evidence=piece.id, start=0, end=_last_full_stop(piece.text), confidence=0.0) for piece in own)


def _last_full_stop(text: str) -> int:
    """A last sentence that only brings in what the next passage holds is left out."""
    parts = sentences(text)
    return parts[-2][1] if len(parts) > 1 and text.rstrip().endswith(":") else len(text)


def _is_substantial(text: str, path: tuple[str, ...]) -> bool:
    """Not a footnote, which stands under its number, nor a line that only points elsewhere."""
    return not (path and path[-1].isdigit() and text.startswith(path[-1])) and len(text.encode()) >= _SHORTEST


def _is_prose(passage: Passage) -> bool:
    """It has a sentence of some length, as a table of contents or a synopsis has not."""
    lines = zip(passage.text.split("\n"), passage.kinds.ljust(passage.text.count("\n") + 1, "t"), strict=False)
    return any(kind in "ti" and len(line) > 40 and _FULL_STOP.search(line) for line, kind in lines)


def _plain(heading: str) -> str:
    return _SITE.sub("", _NUMBERING.sub("", " ".join(heading.split()))).strip(" #¶") or heading


def _says_something(heading: str) -> bool:
    return (
        any(map(str.isalpha, heading))
        and len(heading) <= 100
        and not _OF_ANY_DOCUMENT.issuperset(terms(_plain(heading)))
    )


def _order(path: tuple[str, ...]) -> list[int]:
    """Numbered headings keep their order, after the document's own opening."""
    number = re.match(r"[\d.]*", path[-1]) if path else None
    return [0] if number is None else [1, *map(int, re.findall(r"\d{1,9}", number[0]))]
