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

    def __call__(self, features: Features, *, keys: Sequence[str] = (), text: str = "", where: str = "") -> float:
        """The keywords say what the features describe. Only fitting looks at them, to tell what was right."""
        odds = self.weights["bias"] + sum(self.weights.get(name, 0.0) * value for name, value in features.items())
        return 1 / (1 + exp(-max(-30.0, min(30.0, odds))))


@dataclass(frozen=True, slots=True)
class Calibration:
    passage_score: Logistic
    """That a passage's page is needed, going by the passage alone."""
    page_order: Logistic
    """That a page is needed, given those already chosen."""
    offer: Logistic
    """That one of the best few passages holds the answer."""
    confidence: Logistic
    """That what is quoted answers the question."""
    short_answer: Logistic
    """That the reader's words are the answer."""

    @classmethod
    def fitted(cls, file: Path = WEIGHTS) -> "Calibration":
        return cls(**{name: Logistic(weights) for name, weights in json.loads(file.read_bytes()).items()})


def log_odds(probability: float) -> float:
    bounded = max(1e-6, min(1 - 1e-6, probability))
    return log(bounded / (1 - bounded))
