"""A verdict, with the words that decide it, or none. Silence is not a no."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from adapters.judges.local.verdicts.choices import best_choice, yes_and_no
from adapters.judges.local.verdicts.shortlist import Candidate, Premise, shortlist
from adapters.judges.local.verdicts.statements import statement
from adapters.judges.local.verdicts.weighing import READ, Ground, chances, grounds
from adapters.models.encoders import Ranker
from adapters.models.entailer import Entailer
from orchestrator.text.names import exact_words
from orchestrator.text.terms import stems, terms, words

SURE = 0.6
"""The least probability of a verdict."""


@dataclass(frozen=True, slots=True)
class PassageSpan:
    passage: int
    """Its place among those given."""
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Chosen:
    choice: str
    passage: int
    start: int
    end: int
    """The sentence or row that decides, from its lead-in if it is in a list."""
    probability: float


@dataclass(frozen=True, slots=True)
class Decision:
    verdict: Chosen | None = None
    bearing: float = 0.0
    """The probability that something read settles the question, one way or the other."""
    spans: tuple[PassageSpan, ...] = ()
    """What is most worth quoting, best first, none overlapping. A verdict's own words lead."""


def decide(
    entailer: Entailer, ranker: Ranker, question: str, choices: Sequence[str], passages: Sequence[Candidate]
) -> Decision:
    """Blocks for about a second. With no `choices`, the answers are "yes" and "no"."""
    answers = yes_and_no(choices)
    claim = statement(question, declared=bool(choices)) if answers else None
    if answers and not claim:
        return Decision()
    premises = shortlist(ranker, question, passages)
    if names_a_stranger(question, passages, premises):
        return Decision(spans=_quotes(premises[:3]))
    if claim:
        return settle(grounds(entailer, question, claim, premises, passages), answers, near=premises[:READ])
    if not (best := best_choice(entailer, question, choices, premises)):
        return Decision(spans=_quotes(premises[:3]))
    choice, premise, probability = best
    return Decision(_verdict(choice, premise, probability), probability, _quotes([premise, *premises[:3]]))


def settle(
    found: Sequence[Ground],
    answers: Mapping[str, str],
    weights: Mapping[str, float] | None = None,
    near: Sequence[Premise] = (),
) -> Decision:
    """What is `near` the question may be quoted after the grounds, though it was not read."""
    if not found:
        return Decision()
    weighed = sorted(zip(chances(found, weights), found, strict=True), key=lambda pair: -pair[0])
    totals = {answer: sum(chance for chance, ground in weighed if ground.answer == answer) for answer in ("yes", "no")}
    answer = max(totals, key=totals.__getitem__)
    deciding = next(ground.premise for _, ground in weighed if ground.answer == answer)
    disputed = any(each.plain and each.answer != answer and each.premise.is_as_near_as(deciding) for each in found)
    verdict = _verdict(answers[answer], deciding, totals[answer]) if answer in answers and not disputed else None
    bearing = sum(totals.values()) / (2 if disputed else 1)  # what is said both ways settles nothing
    return Decision(verdict, bearing, _quotes([deciding, *(ground.premise for _, ground in weighed), *near]))


def names_a_stranger(question: str, passages: Sequence[Candidate], premises: Sequence[Premise]) -> bool:
    """No passage has one of its names. The model would take one certificate, product or place for another."""
    text = " ".join(f"{passage.title} {passage.where} {passage.text}" for passage in passages)
    held, initials = stems(text), "".join(word[0] for premise in premises[:3] for word in words(premise.text))
    return any(
        not name.isdigit() and not held.issuperset(terms(name)) and not (name.isupper() and name.lower() in initials)
        for name in exact_words(question)
    )


def _verdict(choice: str, premise: Premise, probability: float) -> Chosen | None:
    clause = premise.clause
    return Chosen(choice, premise.passage, clause.start, clause.end, probability) if probability >= SURE else None


def _quotes(premises: Sequence[Premise]) -> tuple[PassageSpan, ...]:
    quotes: list[PassageSpan] = []
    for premise in premises:
        new = PassageSpan(premise.passage, premise.clause.start, premise.clause.end)
        if not any(old.passage == new.passage and old.start < new.end and new.start < old.end for old in quotes):
            quotes.append(new)
    return tuple(quotes)
