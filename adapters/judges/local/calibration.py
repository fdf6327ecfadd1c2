"""The five small logistic models that turn the judge's features into probabilities."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import exp, log
from pathlib import Path

WEIGHTS = Path(__file__).with_name("weights.json")
"""Written by benchmarks/fit_judge.py."""

Features = Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Logistic:
    weights: Features

    def __call__(self, features: Features, *, keys: Sequence[str] = (), text: str = "") -> float:
        """`keys` and `text` say what the features describe. Only fitting looks at them, to tell what was right."""
        odds = self.weights["bias"] + sum(self.weights.get(name, 0.0) * value for name, value in features.items())
        return 1 / (1 + exp(-max(-30.0, min(30.0, odds))))


@dataclass(frozen=True, slots=True)
class Calibration:
    passage_score: Logistic
    """That a passage's page is needed, going by the passage alone."""
    page_order: Logistic
    """That a page is needed, given those already chosen."""
    answer: Logistic
    """That a span is the answer."""
    quote: Logistic
    """That a few sentences hold the answer."""
    enough: Logistic
    """That the evidence holds all that the question needs."""

    @classmethod
    def fitted(cls) -> "Calibration":
        return cls(**{name: Logistic(weights) for name, weights in json.loads(WEIGHTS.read_bytes()).items()})


def log_odds(probability: float) -> float:
    bounded = max(1e-6, min(1 - 1e-6, probability))
    return log(bounded / (1 - bounded))
