"""What speaks for a yes or a no in each clause, and the fitted model that makes probabilities of it."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import exp, log
from pathlib import Path

from adapters.judges.local.verdicts.shortlist import Candidate, Premise
from adapters.judges.local.verdicts.statements import Statement
from adapters.models.entailer import Entailer
from orchestrator.text.terms import coverage, stems, terms

WEIGHTS = Path(__file__).with_name("weights.json")
"""Written by benchmarks/fit_verdicts.py."""

READ = 5
_PLAIN = 0.9
_WORTH_READING = 0.6
"""The least odds that its place and words must give a clause, against all that was read before it. The entailment model
seldom raises them, and reading is most of what a verdict costs."""
_SILENT = 0.05
"""A later clause that says so little of a statement says as little of its denial, and is not read a second time."""
_CHARACTERS = 4500
"""That the entailment model reads for one question, at about a fifth of a millisecond each."""
_EXCEPTION = re.compile(
    r"\b(?:except|unless|other than|save|only|solely|provided|excluding"
    r"|(?:not|no \w+(?: \w+){0,4}) (?:apply|applies|include|extend))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Ground:
    """One clause as a ground for one answer."""

    premise: Premise
    answer: str
    features: Mapping[str, float]
    plain: bool
    """It bears this answer out and goes against the other."""


def grounds(
    entailer: Entailer, question: str, claim: Statement, premises: Sequence[Premise], passages: Sequence[Candidate]
) -> list[Ground]:
    found: list[Ground] = []
    everywhere = [stems(f"{passage.title} {passage.where} {passage.text}") for passage in passages]
    asked = terms(question)
    rarities = {term: log((len(passages) + 1) / (0.5 + sum(term in held for held in everywhere))) for term in asked}
    room = _CHARACTERS
    for place, premise in enumerate(premises[:READ]):
        if place and room < 2 * len(premise.text):
            continue
        room -= 2 * (len(premise.text) + len(claim.affirmed))
        shared = {
            "fit": premise.fit / 5,
            "place": log(1 + place),
            "coverage": premise.coverage,
            "held": premise.share(asked),
            "rare_held": coverage(rarities, stems(premise.text)),
        }
        excepts = claim.asks_leave and bool(_EXCEPTION.search(premise.text))
        if found and not _could_matter(premise, shared | {"yes_excepts": excepts}, found):
            continue
        affirmed = entailer.weigh(premise.text, claim.affirmed)
        silent = found and affirmed.entailed + affirmed.contradicted < _SILENT
        denied = affirmed if silent else entailer.weigh(premise.text, claim.denied)
        for answer, ours, theirs in (("yes", affirmed, denied), ("no", denied, affirmed)):
            plain = min(ours.entailed, theirs.contradicted)
            own = {
                "bias": 1.0,
                "entailed": _odds(ours.entailed),
                "contradicted": _odds(ours.contradicted),
                "other_entailed": _odds(theirs.entailed),
                "other_contradicted": _odds(theirs.contradicted),
                "excepts": float(excepts),
            }
            features = shared | {f"{answer}_{name}": value for name, value in own.items()}
            found.append(Ground(premise, answer, features, plain > _PLAIN))
    return found


def _could_matter(premise: Premise, features: Mapping[str, float], found: Sequence[Ground]) -> bool:
    """One that could dispute the leading clause is always read."""
    so_far = chances(found)
    leading = found[so_far.index(max(so_far))].premise
    return premise.is_as_near_as(leading) or _weight(features, _fitted()) * (1 - sum(so_far)) >= _WORTH_READING


def chances(found: Sequence[Ground], weights: Mapping[str, float] | None = None) -> list[float]:
    """That each is the one that decides. What they leave is that none does."""
    odds = [_weight(ground.features, weights or _fitted()) for ground in found]
    return [each / (1 + sum(odds)) for each in odds]


def _weight(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return exp(sum(weights.get(name, 0.0) * value for name, value in features.items()))


@cache
def _fitted() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_bytes()))


def _odds(probability: float) -> float:
    bounded = max(0.005, min(0.995, probability))
    return log(bounded / (1 - bounded)) / 3
