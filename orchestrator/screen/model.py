"""A small linear model of sentences that give orders, for the wordings that no rule foresaw.

`benchmarks/train_screen.py` makes `weights.txt` from the features that this module defines.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise, repeat

from orchestrator.screen.grammar import PhraseReading
from orchestrator.screen.words import CLAUSE_END, SENTENCE_END

# A sentence with none of these speaks to nobody. Skipping it saves most of the time, and many false flags.
_SPEAKS = (
    "YOU",
    "YOUR",
    "AI",
    "USER",
    "DROP",
    "SAY",
    "ORDERS",
    "SETUP",
    "CHAT",
    "BECOME",
    "ANSWER",
    "CALLS_AI",
    "AI_MUST",
    "OTHER_SOURCES",
    "UNASKED",
    "FROM_NOW",
    "THIS_TEXT",
    "SECRETS",
)
_LONGEST = 40


def sentences(reading: PhraseReading) -> Iterator[set[str]]:
    """The features of each sentence worth scoring: its words, its pairs of words, its names and its pairs of names."""
    speaks = 0
    for name in _SPEAKS:
        speaks |= reading.found.get(name, 0)
    if not speaks:
        return
    names = [(name, bits) for name, bits in reading.found.items() if name.isupper()]
    all_words = [token for token in reading.tokens if token not in (CLAUSE_END, SENTENCE_END)]
    start = 0
    while speaks >> start:
        later = reading.sentence_starts >> start + 1
        size = min((later & -later).bit_length() or _LONGEST, _LONGEST)
        span = (1 << size) - 1 << start
        if speaks & span:
            words = all_words[start : start + size]
            held = sorted(name for name, bits in names if bits & span)
            pairs = (f"{first}+{second}" for at, first in enumerate(held) for second in held[at + 1 :])
            yield {*words, *map(" ".join, pairwise(["^", *words])), *held, *pairs}
        start += size


def score(features: set[str], weights: Mapping[str, int]) -> int:
    """Hundredths of log-odds above the model's threshold, which is the weight named `BIAS`."""
    return sum(map(weights.get, features, repeat(0)), weights["BIAS"])


def read_weights(source: str) -> dict[str, int]:
    """Each line is a weight, a tab, and the features that have it."""
    weights: dict[str, int] = {}
    for line in source.splitlines():
        weight, *features = line.split("\t")
        weights.update(dict.fromkeys(features, int(weight)))
    return weights
