"""A plan with no model: of the headings that the first round surveyed, those that are most about the topic.

Authors have already divided their subject. A heading is worth a section by its own words, by those of the chapter that
it stands in, by what the search and the judge found under it, and by how much is explained there.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from orchestrator.model.document import Document
from orchestrator.model.family import Spot, Topic
from orchestrator.model.state import State
from orchestrator.model.values import Heading, Result
from orchestrator.policy import works
from orchestrator.policy.conflicts.age import edition
from orchestrator.screen import screen
from orchestrator.text.headings import Subject, is_part_of, number_of, plain
from orchestrator.text.phrases import bare_topic
from orchestrator.text.terms import stems, terms

_NAMED = 0.25
"""From here on, a heading names the topic."""
_IMPLIED = 1.5 * _NAMED
_NAMED_EXACTLY = 0.8
_A_CHAPTER = 30_000
_A_SECTION = 3000
_FAINT = 0.25
"""A section needs this share of the third best. The best, with what introduces it, may stand far above all."""
_LONGEST_HEADING = 70
_NAMED_AS_LEFT_OUT = 6


@dataclass(slots=True, eq=False)
class _Theme:
    result: Result
    heading: Heading
    position: int
    """Among those of its parent."""
    parent: "_Theme | None" = None
    size: int = 0
    found: tuple[str, ...] = ()
    """Its passages that the search or the judge found, best first."""
    backing: float = 0.0
    """What those weigh, from 0 to 1."""
    vouched: bool = False
    gathers: bool = False
    """Its text keeps to the topic, and something was found in several of its parts."""
    worth: float = 0.0

    @property
    def line(self) -> list["_Theme"]:
        """From its chapter down to itself."""
        return [*(self.parent.line if self.parent else ()), self]

    @property
    def document(self) -> "_Theme":
        return self.line[-1 - len(self.heading.path)]

    @property
    def is_book(self) -> bool:
        """Its headings are chapters, each with a subject of its own."""
        return self.heading.size >= 2 * _A_CHAPTER and self.heading.explains >= 0.6

    @property
    def name(self) -> str:
        name = plain(self.heading.name)
        shouts = name.isupper() and (" " in name or (bool(self.heading.path) and name.isalpha() and len(name) > 4))
        return name.capitalize() if shouts else name

    @property
    def standing(self) -> float:
        """How far it is the place where the topic is dealt with."""
        depth, top = len(self.heading.path), self.document
        # In a document on something else, a heading that names the topic says only what it means for that.
        place = 0.75 ** (depth - 1) if top.is_book else 0.75**depth * (1 if top.named >= _NAMED or not depth else 0.6)
        return (
            self.named
            * (0.5 + 0.5 * self.heading.mentions)
            * min(place, 1)
            * _bulk(self.size, _A_CHAPTER)
            * self.readable
        )

    @property
    def named(self) -> float:
        """Part of the topic's words will do where the judge finds the rest of its meaning, and none if it gathers."""
        implied = max(min(2.2 * self.heading.named / _IMPLIED, 1) * self.vouched, self.gathers)
        return max(self.heading.named, _IMPLIED * implied)

    @property
    def readable(self) -> float:
        """A page on one command, view or function is for looking things up."""
        name = plain(self.heading.name)
        is_code = ("_" in name and " " not in name) or (name.isupper() and not self.parent)
        return min(0.2 + self.heading.explains, 1) * (0.5 if is_code else 1)

    @property
    def matter(self) -> tuple[str, ...]:
        """The same for two headings that would make the same section. One word may head anything."""
        return own if len(own := terms(self.name)) > 1 else terms(_title(self))

    @property
    def chapter(self) -> "_Theme":
        top = self.document
        return self.line[0] if self is top else self.line[len(top.line)] if top.is_book else top

    @property
    def leads(self) -> bool:
        return self.heading.named * self.readable >= _NAMED_EXACTLY and self.chapter.named >= _NAMED

    @property
    def on_topic(self) -> bool:
        return any(each.named >= _NAMED for each in self.line[-2:])


def drawn_from(state: State, most: int) -> tuple[list[Topic], list[str]]:
    """The sections, and the headings of the next best."""
    subject, themes = Subject(state.question), _themes(state)
    _weigh(themes)
    offers = [theme for theme in themes if theme.worth and not screen(_title(theme))]
    least = _FAINT * min(sorted((theme.worth for theme in offers), reverse=True)[:3], default=0)
    alike: dict[tuple[str, ...], list[_Theme]] = {}
    for theme in sorted(offers, key=lambda theme: -theme.worth):
        alike.setdefault(theme.matter, []).append(theme)
    left, kept = [group[0] for group in alike.values()], list[_Theme]()
    while left and len(kept) < most + _NAMED_AS_LEFT_OUT:
        best = max(left, key=partial(_worth_beside, kept, subject))
        left.remove(best)
        is_filling = not best.on_topic and sum(theme.on_topic for theme in kept) >= 3
        kept += [best] if best.worth >= least * (3 if is_filling else 1) else []
    # What is headed by the topic itself leads, and each chapter keeps its own order.
    leading = sorted(kept[:most], key=lambda theme: (not theme.leads, not theme.on_topic))
    chapters = list(dict.fromkeys(theme.line[0] for theme in leading))
    ordered = sorted(kept[:most], key=lambda t: (chapters.index(t.line[0]), [each.position for each in t.line]))
    return [_topic(state, alike[theme.matter]) for theme in ordered], list(map(_title, kept[most:]))


def named_by(state: State, entries: Sequence[str]) -> dict[str, Topic]:
    """For each line of an outline that a heading on the topic has too, the section that quotes from there."""
    themes, backing = _themes(state), defaultdict[_Theme, float](float)
    for theme in themes:
        backing[theme.line[0]] += theme.backing
    most = max(backing.values(), default=0) or 1
    near = [t for t in themes if t.size and (t.on_topic or t.heading.mentions >= 0.5 or backing[t.line[0]] == most)]
    found = {}
    for entry in entries:
        subject = Subject(entry)
        fits = {t: fit * (1 + backing[t.line[0]] / most) for t in near if (fit := subject.named_by(t.name)) >= 0.5}
        if fits:
            topic = _topic(state, sorted(fits, key=lambda theme: -fits[theme])[:1])
            spots = tuple(spot.model_copy(update={"all_on_topic": True}) for spot in topic.spots)
            found[entry] = topic.model_copy(update={"heading": entry, "spots": spots})
    return found


def _themes(state: State) -> list[_Theme]:
    themes = [theme for result, headings in _surveyed(state) for theme in _of_document(state, result, headings)]
    documents = [theme for theme in themes if not theme.heading.path]
    for part in documents:
        if chapter := next((each for each in documents if _is_chapter_of(each, part)), None):
            part.parent, part.position = chapter, int(number_of(part.heading.name)[-1])
            chapter.size += part.size
    backed = Counter(theme.parent for theme in themes if theme.vouched and theme.heading.mentions >= 0.5)
    for theme in themes:
        theme.gathers = backed[theme] >= 2 and theme.heading.mentions >= 0.5
    return themes


def _is_chapter_of(chapter: _Theme, part: _Theme) -> bool:
    beside = chapter.result.url.rpartition("/")[0] == part.result.url.rpartition("/")[0]
    return beside and is_part_of(part.heading.name, chapter.heading.name)


def _surveyed(state: State) -> Iterator[tuple[Result, tuple[Heading, ...]]]:
    """Release notes say what changed, and explain nothing, so they serve only where there is nothing else.

    A retracted paper never does.
    """
    this = state.round
    withdrawn = {key for key, known in works.copies(state).items() if any(copy.retracted for copy in known)}
    results = [item.result for key, item in this.listed.items() if key not in state.banned and key not in withdrawn]
    surveys = [(r, r.headings or (this.read[r.key].headings if r.key in this.read else ())) for r in results]
    marks = {r.key: edition(r.id, Document(r.title, ())).mark for r, headings in surveys if headings}
    wanted = edition("", Document(state.question, ())).mark
    current = [key for key, mark in marks.items() if mark in ("", wanted)] or list(marks)
    return ((result, headings) for result, headings in surveys if result.key in current)


def _of_document(state: State, result: Result, headings: Sequence[Heading]) -> Iterator[_Theme]:
    """What was found weighs by its place in the search's order and in the judge's."""
    judged = sorted(state.evidence, key=lambda piece: -piece.score)
    places = [(each.text, each.rank) for each in result.matches if each.rank is not None]
    places += [(piece.text, place) for place, piece in enumerate(judged) if piece.key == result.key]
    # A judge that reads for meaning can vouch for a passage in other words than the topic's.
    vouched = [p.text for p in judged if p.key == result.key and state.frozen.judge == "local" and p.score >= 0.5]
    by_path: dict[tuple[str, ...], _Theme] = {}
    for heading in headings:
        parent = by_path.get(heading.path[:-1]) if heading.path else None
        weights = {start: sum(1 / (8 + n) for text, n in places if text.startswith(start)) for start in heading.matches}
        theme = by_path[heading.path] = _Theme(
            result,
            heading,
            position=sum(each.parent is parent for each in by_path.values()),
            parent=parent,
            size=heading.size,
            found=tuple(sorted(weights, key=lambda start: -weights[start])),
            backing=min(3 * sum(weights.values()), 1),
            vouched=any(text.startswith(heading.matches) for text in vouched),
        )
        yield theme


def _weigh(themes: Sequence[_Theme]) -> None:
    """The chapter that deals with the topic best lends most to its parts, which keeps a report to one story."""
    best = max((theme.standing for theme in themes), default=0) or 1
    for theme in themes:
        heading, above = theme.heading, theme.line[-2::-1]
        lent = max((each.standing**2 / best * 0.5**far for far, each in enumerate(above)), default=0)
        lent *= 0.6 + 0.4 * heading.mentions
        # One passage that was found in a long text on something else is only a mention.
        dwells = max(heading.mentions, min(len(theme.found) / 6, 1) * (theme.vouched or heading.mentions > 0.1))
        found = 0.2 * theme.backing * (1 if theme.vouched and theme.on_topic else dwells)
        borrowed = (lent + found) * _bulk(theme.size, _A_SECTION) * theme.readable
        in_name_only = theme.chapter.named < _NAMED and max(heading.mentions, theme.backing) < 0.2 < theme.named
        is_about_it = (theme.on_topic and not in_name_only) or theme.vouched or heading.mentions >= 0.5 or dwells == 1
        # Authors put first what a reader needs first.
        theme.worth = (theme.standing + borrowed) / (1 + theme.position / 14) if is_about_it else 0
    for theme in sorted(themes, key=lambda theme: -len(theme.line)):
        if theme.parent and theme.parent.named >= _NAMED:  # it introduces its parts, so it comes before the best
            theme.parent.worth = max(theme.parent.worth, 1.01 * theme.worth)
    enough = min(100, max((each.heading.own_size for each in themes), default=0) / 4)
    for theme in sorted(themes, key=lambda theme: len(theme.line)):
        if theme.heading.own_size < enough and not theme.vouched:  # its first part has to introduce it
            for first in (each for each in themes if each.parent is theme and each.position <= (not each.heading.path)):
                first.worth = max(first.worth, theme.worth)
            theme.worth = 0


def _bulk(size: int, full: int) -> float:
    return float(min((size + 20) / full, 1) ** 0.4)


def _worth_beside(kept: Sequence[_Theme], subject: Subject, theme: _Theme) -> float:
    """Less for each section that has said something like it, or that stands in the same part of a chapter."""
    worth, own = theme.worth, {*terms(theme.name)} - {*subject.weights}
    for other in kept:
        shared = sum(one is two for one, two in zip(theme.line, other.line, strict=False))
        theirs = {*terms(other.name)} - {*subject.weights}
        worth *= (1, 0.93, 0.7, 0.5)[min(shared, 3)] * (1 - len(own & theirs) / (min(len(own), len(theirs)) or 1) / 2)
    return worth


def _title(theme: _Theme) -> str:
    """With the name of its document or chapter, where it would not be understood alone."""
    above = theme.parent if theme.parent and theme.parent.heading.named >= _NAMED_EXACTLY else theme.chapter
    words = len(terms(theme.name))
    says_more = _NAMED <= theme.heading.named < _NAMED_EXACTLY
    is_plain = above is theme or says_more or words > 2 or above.named >= (_NAMED if words == 2 else _NAMED_EXACTLY)
    is_plain = is_plain or not stems(above.name).isdisjoint(terms(theme.name))
    return theme.name if is_plain or len(whole := f"{above.name}: {theme.name}") > _LONGEST_HEADING else whole


def _topic(state: State, alike: Sequence[_Theme]) -> Topic:
    """Two editions of a document are quoted side by side."""
    first = alike[0]
    others = [t for t in alike if t.result is not first.result and t.result.title == first.result.title]
    group = [first, *others[:1]]
    spots = tuple(
        Spot(key=t.result.key, title=t.result.title, path=t.heading.path, found=t.found[:3], all_on_topic=t.on_topic)
        for t in group
    )
    by_words = not {state.frozen.judge, state.frozen.writer} & {*state.frozen.remote}
    return Topic(
        heading=_title(first),
        question=first.name if by_words else f"{first.name} ({bare_topic(state.question)})",
        confidential=any(theme.result.confidential for theme in group),
        spots=spots,
    )
