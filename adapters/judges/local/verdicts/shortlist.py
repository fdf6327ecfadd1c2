"""Which few clauses the entailment model gets to read. It costs ten times what the ranker does."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

from adapters.judges.local.verdicts.clauses import Clause, clauses
from adapters.models.encoders import Ranker
from orchestrator.text.struck import without_struck
from orchestrator.text.terms import coverage, stems, terms

_RANKED = 12


@dataclass(frozen=True, slots=True)
class Candidate:
    """A passage that the ranker liked."""

    text: str
    title: str
    where: str
    score: float
    """The ranker's log-odds."""


@dataclass(frozen=True, slots=True)
class Premise:
    passage: int
    clause: Clause
    text: str
    """The clause, under those of its headings that name something that the question does and it does not."""
    coverage: float
    """The share that it holds of the question's words, of those that any clause holds, the rare ones counting most."""
    fit: float
    """The ranker's log-odds."""

    def share(self, wanted: Sequence[str]) -> float:
        """Of these terms, that it holds."""
        return sum(term in stems(self.text) for term in wanted) / (len(wanted) or 1)

    def is_as_near_as(self, other: "Premise") -> bool:
        """To the question."""
        return self.fit > other.fit - 1 and self.coverage >= other.coverage


def shortlist(ranker: Ranker, question: str, passages: Sequence[Candidate]) -> list[Premise]:
    """Best first."""
    asked = frozenset(terms(question))
    found: dict[str, tuple[int, Clause]] = {}
    seen: set[tuple[int, int, frozenset[str]]] = set()
    for number, passage in enumerate(passages):
        for clause in clauses(passage.text):
            # Of the items under one lead-in, those that add none of the question's words would all read the same.
            alike = (number, clause.start, asked & stems(clause.text))
            if " " in clause.text and not clause.text.endswith((":", "?")) and alike not in seen:
                seen.add(alike)
                found.setdefault(_under_headings(passage, without_struck(clause.text), asked), (number, clause))
    counts = {term: sum(term in stems(text) for text in found) for term in asked}
    weights = {term: log((len(found) + 1) / (count + 0.5)) for term, count in counts.items() if count}
    held = {
        text: (coverage(weights, stems(text)) + coverage(weights, stems(at[1].text))) / 2 for text, at in found.items()
    }

    def promise(text: str) -> float:
        return 10 * held[text] + passages[found[text][0]].score / 2

    likely = sorted(found, key=promise, reverse=True)[:_RANKED]
    premises = [Premise(*found[text], text, held[text], ranker.score(question, text)) for text in likely]
    return sorted(premises, key=lambda premise: -premise.fit - 10 * premise.coverage)


def _under_headings(passage: Candidate, text: str, asked: frozenset[str]) -> str:
    lacking = asked - stems(text)
    headings: list[str] = []
    for heading in reversed([passage.title[:100], *passage.where.split(" > ")]):
        if lacking & stems(heading) and len(headings) < 2:
            lacking -= stems(heading)
            headings.insert(0, heading)
    return ": ".join([*headings, text])
