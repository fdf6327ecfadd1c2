"""Where a claim's own words go against its quotes: a figure, a unit, a date, a name, an opposite or a denial.

These need no model, and the entailment model misses many of them.
"""

import re
from collections.abc import Sequence
from itertools import permutations
from math import isclose

from orchestrator.policy.conflicts.figures import Figure, figures
from orchestrator.text.names import names, opens_sentence
from orchestrator.text.negation import denied, is_negated
from orchestrator.text.numerals import lacking
from orchestrator.text.terms import is_english, sentences, stems, terms, words

_SEAM = r"(?i)[;，；]|, (?!\d{4})|\s(?:and|but|while|whereas|unless|although|because)\s"
_PERIODS = "hour hours hourly|day days daily|week weeks weekly|month months monthly|year years yearly annual annually"
# In each line one word rules out the others. Those between two bars mean the same.
_EXCLUSIVE = """january jan|february feb|march mar|april apr|june jun|july jul|august aug|september sep|october oct|\
november nov|december dec
mm millimetres millimeters|cm centimetres centimeters|metres meters|km kilometres kilometers|mile miles|feet ft|inches
grams|kg kilos kilograms|tons tonnes|lb lbs|litres liters|gallons
celsius|fahrenheit
north|south|east|west
before|after
above|below
more|less fewer
maximum max most|minimum min least
higher|lower
faster|slower
increase increases increased rose|decrease decreases decreased fell
enable enables enabled|disable disables disabled
include includes included including|exclude excludes excluded excluding
required mandatory must|optional"""
_SAME_MATTER = 0.5
_PLAIN_KINDS = ("count", "date", "version", "ordinal")
"""One of these may be written as another."""


def clauses(text: str) -> list[str]:
    return [part for start, end in sentences(text) for part in re.split(_SEAM, text[start:end]) if part.strip()]


def denial_differs(claim: str, quoted: str) -> bool:
    """One of them says no where the other does not. Other words may make up for it."""
    return any(is_negated(said) != is_negated(source) for said, source in _paired(claim, quoted))


def turns_round(claim: str, quoted: str) -> bool:
    """The claim denies what its quote affirms, or the other way round, or has the opposite word."""
    new_number, claimed, given = bool(lacking(claim, quoted)), set(words(claim)), set(words(quoted))
    for said, source in _paired(claim, quoted):
        if is_negated(said) == is_negated(source):
            groups = _EXCLUSIVE.splitlines() + [_PERIODS] * (not new_number)
            ours, theirs = set(words(said)), set(words(source))
            if any(_meant(g, ours) - _meant(g, given) and _meant(g, theirs) - _meant(g, claimed) for g in groups):
                return True
            continue
        negative, positive = (said, source) if is_negated(said) else (source, said)
        heads = denied(negative)
        if heads is not None and (not heads or not heads.isdisjoint(stems(positive))):
            return True
    return False


def _paired(claim: str, quoted: str) -> list[tuple[str, str]]:
    """Each clause of the claim with the quoted clause on the same matter. Of equals, one that agrees with it."""
    pairs = []
    sources = clauses(quoted)
    for said in clauses(claim):
        wanted = terms(said)
        fits = [(sum(term in stems(s) for term in wanted), is_negated(s) == is_negated(said), s) for s in sources]
        shared, _, source = max(fits, default=(0, False, ""))
        if shared and shared >= _SAME_MATTER * min(len(wanted), max(2, len(terms(source)))):
            pairs.append((said, source))
    return pairs


def _meant(group: str, held: set[str]) -> set[str]:
    return {same for same in group.split("|") if not held.isdisjoint(same.split())}


def wrong_figure(claim: str, quoted: str, about: str, question: str, *, worked_out: bool) -> bool:
    """The quote gives another value for the same thing, or this value for something else.

    What was `worked_out` may also be the sum, difference, product or ratio of two figures that were given.
    """
    given, _ = figures(f"{quoted}\n{about}")
    paired = dict(_paired(claim, quoted))
    for said in clauses(claim):
        for figure in figures(said)[0]:
            new = bool(lacking(figure.written, f"{quoted}\n{about}"))
            rivals = [other for other in given if other.kind == figure.kind]
            if any(_same(figure, other) for other in rivals):
                if _belongs_elsewhere(figure, claim, quoted):
                    return True
            elif is_negated(said) and not lacking(figure.written, question):
                continue  # "It is 14 crowns, not 20."
            elif _has_rival(figure, new, rivals, paired.get(said, "")):
                if not worked_out or not _follows(figure, [*given, *figures(question)[0]]):
                    return True
            elif not new and _in_another_unit(figure, given, quoted):
                return True
    return False


def _has_rival(figure: Figure, new: bool, of_its_kind: Sequence[Figure], clause: str) -> bool:
    """A bare number may count anything, so it is held only against one in the clause on the same matter."""
    if figure.kind not in _PLAIN_KINDS or (figure.kind == "date" and "-" in str(figure.value)):
        return bool(of_its_kind)
    beside = any(other.kind in _PLAIN_KINDS for other in figures(clause)[0])
    return new and (beside or (figure.kind != "count" and bool(of_its_kind)))


def _same(figure: Figure, other: Figure) -> bool:
    """1,500 may be written 1.500 too."""
    numbers = figure.unit == other.unit and figure.kind not in ("date", "time", "weekday", "address")
    return figure.equals(other) or (
        numbers and not lacking(figure.written, other.written) and not lacking(other.written, figure.written)
    )


def _belongs_elsewhere(figure: Figure, claim: str, quoted: str) -> bool:
    """With "14 crowns for adults and 7 crowns for children", children do not pay 14."""
    own: list[tuple[float, set[str]]] = []
    others: list[tuple[float, set[str]]] = []
    for clause in clauses(quoted):
        found, rest = figures(clause)
        if (alike := [each for each in found if each.kind == figure.kind]) and (about := terms(rest)):
            shared = {term for term in about if term in stems(claim)}
            (own if any(_same(figure, each) for each in alike) else others).append((len(shared) / len(about), shared))
    if not own or sum(each.kind == figure.kind for each in figures(claim)[0]) > 1:
        return False
    share, shared = max(own, key=lambda fit: fit[0])
    return any(fit == 1 > share and theirs - shared for fit, theirs in others)


def _in_another_unit(figure: Figure, given: Sequence[Figure], quoted: str) -> bool:
    kinds = {other.kind for other in given if not lacking(figure.written, other.written)}
    if not kinds or figure.kind in _PLAIN_KINDS or not kinds.isdisjoint(_PLAIN_KINDS):
        return False
    counts = all(kind.startswith("count") for kind in (figure.kind, *kinds))
    return not counts and not stems(quoted).issuperset(terms(figure.written))


def _follows(figure: Figure, given: Sequence[Figure]) -> bool:
    values = [each.value for each in given[:30] if not isinstance(each.value, str)]
    results = (x for a, b in permutations(values, 2) for x in (a + b, a - b, a * b, b and a / b, b and 100 * a / b))
    return not isinstance(figure.value, str) and any(isclose(figure.value, x, rel_tol=0.01) for x in results)


def new_names(claim: str, known: str, question: str) -> list[str]:
    """The claim's names of which no word is known. One that opens a sentence counts if the question has it too."""
    if not is_english(claim):  # German gives every noun a capital
        return []
    held, asked = stems(known), {question[start:end] for start, end in names(question) if start}
    claim = figures(claim)[1]
    found = [(claim[start:end], start) for start, end in names(claim)]
    return [
        name
        for name, start in found
        if (" " in name or name in asked or not name.istitle() or not opens_sentence(claim, start))
        and held.isdisjoint(terms(name))
    ]
