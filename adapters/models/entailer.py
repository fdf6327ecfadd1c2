"""The entailment model: whether a text bears a statement out, goes against it, or does neither."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from adapters.models.encoders import Encoder


@dataclass(frozen=True, slots=True)
class Entailment:
    """Two probabilities. What they leave is that the text does not say."""

    entailed: float
    contradicted: float
    """High too for many a text that is about something else, so alone it is no ground for a no."""


class Entailer(Encoder):
    """A DeBERTa-v3 cross-encoder, for English. It takes about a millisecond for each token."""

    _START, _SEPARATOR = 1, 2
    _TEXT_TOKENS = 256

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.weigh = lru_cache(2048)(self._weigh)

    @staticmethod
    def convert(checkpoint: Path, target: Path) -> None:
        from adapters.models.convert import convert
        from adapters.models.deberta import DebertaGraph

        convert(checkpoint, target, DebertaGraph)

    def _weigh(self, text: str, statement: str) -> Entailment:
        import numpy as np

        premise = self._tokens(text)[: self._TEXT_TOKENS]
        ids = [self._START, *premise, self._SEPARATOR, *self._question(statement), self._SEPARATOR]
        odds = np.exp(self._run(ids, [0] * len(ids), 0)[0])
        entailed, _, contradicted = (odds / odds.sum()).tolist()
        return Entailment(entailed, contradicted)
