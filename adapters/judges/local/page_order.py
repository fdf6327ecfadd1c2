"""Puts pages in order, one at a time: each for its own score, and for what it adds to those before it.

The page that a question needs second often shares no word with it. It shows by being named in the first.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from adapters.judges.local.calibration import Logistic, log_odds
from adapters.judges.local.passage_score import is_sectioned
from orchestrator.model.values import Evidence, Scored
from orchestrator.text.names import exact_words, names, phrase, subject
from orchestrator.text.terms import coverage, rarity, stems, terms, words

_STEPS = 8
"""After these, the rest keep the order that they then have."""
_NEAR = 50


@dataclass(frozen=True)
class PageView:
    """What is known of one result: its title and its best passages."""

    key: str
    title: str
    text: str
    passage_score: float
    sectioned: bool

    @cached_property
    def subject(self) -> str:
        return phrase(subject(self.title))

    @cached_property
    def subject_terms(self) -> tuple[str, ...]:
        return terms(self.subject)

    @cached_property
    def phrase(self) -> str:
        return phrase(self.text)

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems(f"{self.title} {self.text}")

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(phrase(self.text[start:end]) for start, end in names(self.text)))


@dataclass(frozen=True, slots=True)
class Link:
    """A page in its place."""

    page: PageView
    probability: float
    parent: PageView | None
    """The earlier page that leads to it, if one does."""


def by_page(evidence: Iterable[Evidence]) -> dict[str, list[Evidence]]:
    """Best first."""
    pages: dict[str, list[Evidence]] = {}
    for piece in sorted(evidence, key=lambda piece: -piece.score):
        pages.setdefault(piece.key, []).append(piece)
    return pages


def as_pages(passages: Mapping[str, Sequence[Scored | Evidence]], titles: Mapping[str, str]) -> list[PageView]:
    pages = []
    for key, found in passages.items():
        best = sorted(found, key=lambda passage: -passage.score)[:2]
        text = "\n".join(passage.text for passage in best)
        pages.append(PageView(key, titles[key], text, best[0].score, is_sectioned(titles[key], best[0].where)))
    return pages


def is_manual(pages: Sequence[PageView]) -> bool:
    """Told of all together, so that the short pages of a manual are weighed on the same scale as its long ones."""
    return 3 * sum(page.sectioned for page in pages) >= len(pages)


def arrange(question: str, pages: Sequence[PageView], model: Logistic) -> list[Link]:
    """Every page, best first."""
    if is_manual(pages):  # Its pages all name each other, so ties say nothing there.
        return [Link(page, page.passage_score, None) for page in sorted(pages, key=lambda page: -page.passage_score)]
    pool = _Pool(question, pages)
    left = {page.key: page for page in pages}
    page_order: list[Link] = []
    while left:
        odds = {key: model(pool.features(page, page_order), keys=[key]) for key, page in left.items()}
        best = sorted(odds, key=lambda key: -odds[key])
        for key in best[:1] if len(page_order) < _STEPS else best:
            page_order.append(Link(left.pop(key), odds[key], pool.parents.get(key)))
        pool.choose(page_order[-1], list(left.values()))
    return page_order


class _Pool:
    def __init__(self, question: str, pages: Sequence[PageView]) -> None:
        self.parents: dict[str, PageView] = {}
        self._question = phrase(question)
        self._asked = stems(question)
        self._weights = rarity(terms(question), [page.stems for page in pages])
        self._covered: frozenset[str] = frozenset()
        self._best = max((log_odds(page.passage_score) for page in pages), default=0.0)
        self._spread = Counter(name for page in pages for name in page.names)
        self._capitals = frozenset(words(" ".join(exact_words(question))))
        asked_for = [page.subject for page in pages if page.subject.strip() and page.subject in self._question]
        self._named = {
            page.key: min(page.subject.count(" ") - 1, 3) / 3
            if page.subject in asked_for and not any(page.subject in longer != page.subject for longer in asked_for)
            else 0.0
            for page in pages
        }
        self._ties: dict[str, dict[str, float]] = {page.key: {} for page in pages}

    def features(self, page: PageView, page_order: Sequence[Link]) -> dict[str, float]:
        passage_score = log_odds(page.passage_score)
        repeats = any(link.page.subject == page.subject for link in page_order)
        named = 0.0 if repeats else self._named[page.key]
        features = {
            "passage_score": passage_score,
            "behind_best": self._best - passage_score,
            "found": sum(link.probability for link in page_order),
            "named": named,
            "title_asked": coverage(dict.fromkeys(terms(page.title), 1.0), self._asked),
            "adds": coverage(self._weights, page.stems - self._covered) * bool(page_order),
        }
        return {
            **features,
            **self._ties[page.key],
            "named_capital": named * (not self._capitals.isdisjoint(page.subject.split())),
            "same_subject": repeats,
            "covered": coverage(self._weights, self._covered),
        }

    def choose(self, link: Link, others: Sequence[PageView]) -> None:
        self._covered |= link.page.stems
        for page in others:
            ties = self._ties[page.key]
            now = {name: link.probability * value for name, value in self._tie(link.page, page).items()}
            if _lead(now) > max(_lead(ties), 0.1) and self._named[page.key] < 0.5:
                self.parents[page.key] = link.page
            ties.update({name: max(value, ties.get(name, 0.0)) for name, value in now.items()})

    def _tie(self, earlier: PageView, page: PageView) -> dict[str, float]:
        """How an earlier page leads to this one, by other names than those that the question gives."""
        own = [term for term in page.subject_terms if term not in self._asked and term not in earlier.subject_terms]
        at = earlier.phrase.find(page.subject) if own else -1
        before = stems(earlier.phrase[max(0, at - _NEAR) : at]) if at >= 0 else frozenset()
        partly = coverage(dict.fromkeys(page.subject_terms, 1.0), earlier.stems) if own else 0.0
        shared = [name for name in page.names if name in earlier.names and not self._asked.issuperset(terms(name))]
        other = earlier.subject != page.subject
        return {
            "mentioned": at >= 0,
            "mentioned_in_full": at >= 0 and len(own) > 1,
            "mentioned_as_asked": any(term in before and term not in earlier.subject_terms for term in self._weights),
            "mentioned_by_named": at >= 0 and earlier.subject in self._question,
            "partly_mentioned": partly**2,
            "mentions": other and bool(earlier.subject_terms) and earlier.subject in page.phrase,
            "shares_name": other
            * max((min(name.count(" ") - 1, 2) / self._spread[name] for name in shared), default=0),
            "completes": bool(shared or at >= 0) * coverage(self._weights, page.stems - earlier.stems),
        }


def _lead(ties: dict[str, float]) -> float:
    return sum(ties.get(name, 0.0) for name in ("mentioned", "mentioned_as_asked", "shares_name"))
