"""Whether two statements say the same of the same thing, and where they part. In doubt, they are about two things."""

import re
from collections.abc import Sequence

from orchestrator.policy.conflicts.figures import Figure, figures
from orchestrator.policy.conflicts.statements import IDLE, Assertion
from orchestrator.policy.conflicts.subjects import Kinship, kinship
from orchestrator.text.names import exact_words
from orchestrator.text.terms import stems, terms

_ASKS_FOR = {
    r"\bwho(?:m|se)?\b|\bwhere\b": ("name", "address"),
    r"\bhow (?:long|often|soon|quickly)\b": ("duration",),
    r"\bwhen\b|\bwhat (?:time|day|date)\b|\bdeadline\b": ("date", "time", "weekday", "duration", "ordinal"),
    r"\b(?:costs?|prices?|fees?|pay|charge)\b": ("money", "share"),
    r"\bhow (?:much|many)\b": ("money", "share", "count", "size", "duration"),
}
_POLAR = r"(?i)^(?:is|are|can|may|must|do|does|did|will|should|has|have|am|darf|dürfen|kann|ist|sind|muss)\b"
_WAYS = r"(?i)^(?:how (?:do|can|to|should|does|is|are)|why)\b"


def likeness(a: Assertion, b: Assertion) -> float:
    """Values count too, so that of several candidates the one that agrees is the counterpart."""
    mine, theirs = ({*each.words, *(str(figure.value) for figure in each.values)} for each in (a, b))
    return len(mine & theirs) / (len(mine | theirs) or 1)


def same_matter(a: Assertion, b: Assertion, question: str) -> bool:
    own = _own(a, b, question), _own(b, a, question)
    if all(2 * len(words) > len(each.words) for each, words in zip((a, b), own, strict=True)):
        return False
    if not _equally_asked(a, b, question, own) or (kin := kinship(a, b, question)) is Kinship.APART:
        return False
    # "Basic costs 5" and "Pro costs 9": a second difference tells what the first is said of.
    kinds = set(_parting(a.values, b.values))
    if len(kinds) > 1 and (kin is Kinship.INDEPENDENT or kinds & {"name", "date"}):
        return False
    if all(own) and _frame(a, own[0]) == _frame(b, own[1]):
        return not kinds and a.negated == b.negated and kin is Kinship.VERSIONS
    narrowed = a.narrowed_by(own[0]), b.narrowed_by(own[1])
    if kin is Kinship.VERSIONS:
        return not all(narrowed)
    named = [{figure.value for figure in each.values if figure.kind in ("name", "date")} for each in (a, b)]
    return not any(narrowed) and (named[0] == named[1] or bool(kinds & {"name", "date"}))


def _equally_asked(a: Assertion, b: Assertion, question: str, own: tuple[frozenset[str], frozenset[str]]) -> bool:
    """One may leave a word of the question unsaid, but not a name, and it may not have another word in its place."""
    exact = stems(" ".join(exact_words(question)))
    asked = [term for term in terms(question) if term not in IDLE]
    for one, other, instead in ((a, b, own[1]), (b, a, own[0])):
        unsaid = [term for term in asked if term in one.context and term not in other.context]
        if 3 * len(unsaid) > len(asked) or not exact.isdisjoint(unsaid):
            return False
        if instead and not one.words.isdisjoint(unsaid):
            return False
    return True


def _frame(statement: Assertion, own: frozenset[str]) -> list[str]:
    return [word for word in statement.run if word in statement.words - own or word == "#"]


def difference(a: Assertion, b: Assertion, question: str) -> tuple[str, str] | None:
    """What each says where they disagree on what was asked. They are about the same matter."""
    own = _own(a, b, question), _own(b, a, question)
    alike = len(own[0] | own[1]) <= 1
    if a.negated != b.negated:
        return (a.text, b.text) if alike and not _parting(a.values, b.values) else None
    if re.search(_WAYS, question):
        return None
    given = figures(question)[0]
    mine, theirs = (_asked_for(each.values, question) for each in (a, b))
    for kind, (one, other) in _parting(mine, theirs).items():
        one_of_several = re.search(r"\b(?:is|was|as) an? ", a.text) or re.search(_POLAR, question)
        if kind == "name" and (one_of_several or all(own) or len(own[0] | own[1]) > 2):
            continue
        if re.search(_POLAR, question) or not any(f.equals(g) for f in (one, other) for g in given):
            return one.written, other.written
    return None


def _own(one: Assertion, other: Assertion, question: str) -> frozenset[str]:
    return one.words - other.context - stems(question)


def _asked_for(values: Sequence[Figure], question: str) -> list[Figure]:
    """Those of the kind that the question asks for. A password's length is no duration, so any may do but a name."""
    if named := [f for f in values if f.kind.startswith("count ") and f.kind[6:] in stems(question)]:
        return named
    for asks, kinds in _ASKS_FOR.items():
        if re.search(asks, question, re.IGNORECASE):
            fitting = [figure for figure in values if figure.kind.startswith(kinds)]
            return fitting or [figure for figure in values if figure.kind.startswith("count") and "name" not in kinds]
    return [figure for figure in values if figure.kind != "name"] or list(values)


def _parting(mine: Sequence[Figure], theirs: Sequence[Figure]) -> dict[str, tuple[Figure, Figure]]:
    """By kind: a value of each that the other lacks. One that only says more does not disagree."""
    only = [[f for f in one if not any(map(f.equals, other))] for one, other in ((mine, theirs), (theirs, mine))]
    pairs = ((a, b) for a in reversed(only[0]) for b in reversed(only[1]))
    return {a.kind: (a, b) for a, b in pairs if a.kind == b.kind or _bare_count(a, b) or _bare_count(b, a)}


def _bare_count(one: Figure, other: Figure) -> bool:
    return one.kind == "count" and other.kind.startswith("count")
