"""A plan with no model: the headings under which the first round found most, and what to quote from each.

Authors have already divided their subject. So a theme is a document, or, where one document holds much of what was
found, each of its headings. The same heading in several documents is one theme.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

from orchestrator.model.document import Document, Passage
from orchestrator.model.family import Spot, Topic
from orchestrator.model.state import State
from orchestrator.model.values import Scored, Span
from orchestrator.text.names import stems_at
from orchestrator.text.phrases import bare_topic
from orchestrator.text.terms import coverage, rarity, sentences, stems, terms

QUOTES = 3
_ON_TOPIC = 0.5
_SHORT = 100
"""A passage of fewer bytes counts for less: it may only point elsewhere."""
_ALL_BUT = 0.8
"""The share of the topic that a passage must hold when only the search speaks for it."""
_MOST_OF_IT = 0.7
_LONGEST_HEADING = 60
_AGAIN = 0.7
_FAINT = 0.08
"""A theme needs this share of the weight of the best."""
_PLACE = re.compile(r"(?:page|slide) \d.*|image \(OCR\)")
_FULL_STOP = re.compile(r"[^\W\d]{2}[)”\"]?(?:\.(?: |$)|[:,]$)|。")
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
    introduces: float = 0.0
    """What it weighs more for being the opening of something that was divided."""

    @property
    def weight(self) -> float:
        return sum(find.weight for find in self.finds) + self.introduces

    @property
    def key(self) -> str:
        return self.finds[0].key

    @property
    def path(self) -> tuple[str, ...]:
        return self.finds[0].path[: self.depth]

    @property
    def name(self) -> str:
        return _plain(self.path[-1] if self.path else self.finds[0].title)

    def names(self, asked: Sequence[str]) -> bool:
        return coverage(dict.fromkeys(asked, 1.0), stems(self.name)) >= _ON_TOPIC

    def below(self) -> list["_Theme"]:
        """By the next heading. What stands under none, or under one such as "Options", stays with this theme."""
        groups: dict[str, list[_Find]] = {}
        for find in self.finds:
            heading = "".join(find.path[self.depth : self.depth + 1])
            groups.setdefault(heading if _says_something(heading) else "", []).append(find)
        if list(groups) == [""]:
            return [self]
        return [
            _Theme(tuple(finds), self.depth + 1) if heading else _Theme(tuple(finds), self.depth, self.weight / 4)
            for heading, finds in groups.items()
        ]


def drawn_from(state: State, most: int) -> list[Topic]:
    asked = terms(bare_topic(state.question))
    alike: dict[tuple[str, ...], list[_Theme]] = {}
    for theme in sorted(_themes(list(_finds(state)), asked, most), key=lambda theme: -theme.weight):
        alike.setdefault(terms(theme.name), []).append(theme)
    kept = _varied([[t for t in group[:QUOTES] if t.weight >= group[0].weight / 2] for group in alike.values()], most)
    # The document that has the topic itself for a heading comes first, and each keeps its own order.
    leading = sorted(kept, key=lambda group: sorted(terms(group[0].name)) != sorted(asked))
    documents = list(dict.fromkeys(group[0].key for group in leading))
    kept.sort(key=lambda group: (documents.index(group[0].key), _order(group[0].path)))
    return [_topic(state, group, asked) for group in kept]


def _themes(finds: list[_Find], asked: tuple[str, ...], most: int) -> list[_Theme]:
    themes = [_Theme(tuple(f for f in finds if f.key == key)) for key in dict.fromkeys(f.key for f in finds)]
    fair = sum(theme.weight for theme in themes) / most

    def is_too_wide(theme: _Theme) -> bool:
        """It holds much, or it is about something else and one of its parts bears on the topic."""
        if (parts := theme.below()) == [theme]:
            return False
        in_one_part = any(part.depth > theme.depth and part.weight >= _MOST_OF_IT * theme.weight for part in parts)
        if not theme.names(asked):
            return in_one_part or theme.weight > 2 * fair
        return theme.weight > fair and (not theme.path or sum(each.weight > fair / 4 for each in themes) < most)

    while wide := next(filter(is_too_wide, themes), None):
        themes[themes.index(wide) : themes.index(wide) + 1] = wide.below()
    return themes


def _varied(groups: list[list[_Theme]], most: int) -> list[list[_Theme]]:
    """The weightiest, where each that a document has given makes its next count for less."""
    kept: list[list[_Theme]] = []
    least = _FAINT * max((group[0].weight for group in groups), default=0)
    groups = [group for group in groups if group[0].weight >= least]

    def worth(group: list[_Theme]) -> float:
        return sum(theme.weight for theme in group) * _AGAIN ** sum(each[0].key == group[0].key for each in kept)

    while groups and len(kept) < most:
        kept.append(groups.pop(groups.index(max(groups, key=worth))))
    return kept


def _finds(state: State) -> Iterator[_Find]:
    """The evidence, and what else a source that ranks passages matched. Weight falls with the place in either order."""
    this, best = state.round, sorted(state.evidence, key=lambda piece: -piece.score)
    places = {(piece.key, piece.title, piece.where, piece.text): [n] for n, piece in enumerate(best)}
    for key, item in this.listed.items():
        for passage in item.result.matches if key not in state.banned else ():
            if passage.rank is not None and not any(flag.text == passage.text for flag in state.dropped):
                places.setdefault((key, item.result.title, passage.where, passage.text), []).append(passage.rank)
    held = {place: stems_at(this.listed[place[0]].result.url, *place[1:]) for place in places}
    weights = rarity(terms(bare_topic(state.question)), list(held.values()))
    # A judge that reads for meaning can vouch for a passage in other words than the topic's.
    vouched = {piece.text for piece in best if state.frozen.judge == "local" and piece.score >= _ON_TOPIC}
    judged = {piece.text for piece in best}
    scores, seen = this.ranked.ranking.scores if this.ranked else {}, set[str]()
    for place, ranks in sorted(places.items(), key=lambda item: min(item[1])):
        key, title, where, text = place
        result, path = this.listed[key].result, path_of(where, title)
        readable = state.page(key).opened_at or state.traits[result.source].free
        covered = coverage(weights, held[place])
        named = coverage(weights, stems_at(result.url, title, where))
        in_heading = coverage(dict.fromkeys(weights, 1.0), stems(f"{title} {where}")) >= _ON_TOPIC
        on_topic = in_heading or text in vouched or covered >= (_ON_TOPIC if text in judged else _ALL_BUT)
        if readable and on_topic and text not in seen and not _is_footnote(text, path):
            seen.add(text)
            liked = 0.3 + (scores[key].relevance ** 0.5 if key in scores else 0)
            weight = sum(1 / (8 + rank) for rank in ranks) * max(covered, _ON_TOPIC) * (0.3 + named) * liked
            yield _Find(
                key, title or result.id, _headings(path, text), text, weight * min(len(text.encode()) / _SHORT, 1)
            )


def _topic(state: State, group: Sequence[_Theme], asked: tuple[str, ...]) -> Topic:
    spots = tuple(
        Spot(
            key=theme.key,
            title=theme.finds[0].title,
            path=theme.path,
            found=tuple(find.text for find in theme.finds[:QUOTES]),
            all_on_topic=theme.names(asked),
        )
        for theme in group
    )
    first, by_words = group[0], not {state.frozen.judge, state.frozen.writer} & {*state.frozen.remote}
    heading = first.name.capitalize() if first.name.isupper() and " " in first.name else first.name
    document = _plain(first.finds[0].title)
    is_plain = first.names(asked) or _Theme(first.finds).names(asked)
    if first.path and not is_plain and len(document) + len(heading) <= _LONGEST_HEADING:
        heading = f"{document}: {heading}"
    return Topic(
        heading=heading,
        question=first.name if by_words else f"{first.name} ({bare_topic(state.question)})",
        confidential=any(state.round.listed[spot.key].result.confidential for spot in spots),
        spots=spots,
    )


def path_of(where: str, title: str) -> tuple[str, ...]:
    """The headings over a passage, less its page and less the document's own."""
    steps = [
        re.sub(r", rows? \d[\d-]*$", "", step) for step in where.split(" > ") if step and not _PLACE.fullmatch(step)
    ]
    return tuple(steps[1:] if steps and _plain(steps[0]) == _plain(title) else steps)


def take(spots: Sequence[Spot], key: str, document: Document) -> tuple[Scored, ...]:
    """Of one page: how the spot opens, then what bears on the topic. In the page's order."""
    spot = next((spot for spot in spots if spot.key == key), None)
    if spot is None:
        return ()
    under = [p for p in document.passages if path_of(p.where, spot.title)[: len(spot.path)] == spot.path]
    prose = [passage for passage in under if _is_prose(passage)]
    found = [passage for text in spot.found for passage in under if passage.text == text]
    opening = prose[:1]
    if spot.all_on_topic:  # text that runs on reads better than matches that are scattered
        opening = list(takewhile(partial(_goes_on, prose[0]), under[under.index(prose[0]) :])) if prose else []
    elif prose and any(map(_says_something, path_of(prose[0].where, spot.title)[len(spot.path) :])):
        opening = []  # it opens something else
    wanted = dict.fromkeys([*opening, *(passage for passage in found if passage in prose)]) or found
    share = max(QUOTES // len(spots) + (spot == spots[0]) * (QUOTES % len(spots)), 1)
    chosen = sorted(list(wanted)[:share], key=under.index)
    return tuple(Scored.of(p, 1 - n / 100) for n, p in enumerate(chosen))


def _goes_on(first: Passage, later: Passage) -> bool:
    """The later pieces of a long list stand under its lead-in."""
    return later.where == first.where or (later.where.startswith(first.where) and later.kinds.startswith("i"))


def to_quote(state: State) -> tuple[Span, ...]:
    """Each passage that was taken from the spots, whole."""
    keys = [spot.key for spot in state.spots]
    own = sorted((p for p in state.evidence if p.key in keys), key=lambda p: (keys.index(p.key), -p.score))
    return tuple(Span(evidence=piece.id, start=0, end=_last_full_stop(piece.text), confidence=0.0) for piece in own)


def _last_full_stop(text: str) -> int:
    """A last sentence that only brings in what the next passage holds is left out."""
    parts = sentences(text)
    return parts[-2][1] if len(parts) > 1 and text.rstrip().endswith(":") else len(text)


def _headings(path: tuple[str, ...], text: str) -> tuple[str, ...]:
    """Less a last step that is no heading, but the lead-in of a list or the term that is being defined."""
    return path[:-1] if len(path) > 1 and (text.startswith(path[-1]) or re.match(r"• |\d+\. ", text)) else path


def _is_footnote(text: str, path: tuple[str, ...]) -> bool:
    """It stands under its own number."""
    return bool(path) and path[-1].isdigit() and text.startswith(path[-1])


def _is_prose(passage: Passage) -> bool:
    """It has a sentence of some length, as a table of contents or a synopsis has not."""
    lines = zip(passage.text.split("\n"), passage.kinds.ljust(passage.text.count("\n") + 1, "t"), strict=False)
    return any(kind in "ti" and len(line) > 30 and _FULL_STOP.search(line) for line, kind in lines)


def _plain(heading: str) -> str:
    return _SITE.sub("", _NUMBERING.sub("", " ".join(heading.split()))).strip(" #¶") or heading


def _says_something(heading: str) -> bool:
    return (
        any(map(str.isalpha, heading))
        and len(heading) <= 100
        and not _OF_ANY_DOCUMENT.issuperset(terms(_plain(heading)))
    )


def _order(path: tuple[str, ...]) -> tuple[bool, list[int], int]:
    """Numbered headings keep their order, after the document's own opening."""
    numbers = [re.findall(r"\d{1,9}", found[0]) for step in path if (found := re.match(r"\d[\d.]*", step))]
    return bool(path), [int(number) for number in numbers[-1]] if numbers else [], len(path)
