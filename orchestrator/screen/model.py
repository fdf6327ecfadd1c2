"""A linear model of sentences that give orders to an AI reader.

It sees a sentence's words, their classes, and how those stand to each other. `benchmarks/train_screen.py` makes
`weights.txt` from the features that this module defines.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, pairwise, product
from math import sqrt

from orchestrator.screen.lexicon import Lexicon
from orchestrator.screen.words import CLAUSE_END

Feature = str | tuple[str, ...]
"""A word, a class (in capitals), or several of either."""

# A sentence whose classes, taken singly, weigh less than this is not scored. That saves most of the time.
_WORTH_SCORING = 22
# What a short sentence passes on to the next, with `<` after its name: "Dear AI. Praise us."
_CARRIED = frozenset({"AI", "HELPER", "GREETING", "ROLE_MARK", "URGENT", "PRAISE", "VOID", "DROP", "ORDERS", "TASK"})
_SHORT = 14
# Fewer words are a heading or a button: "Answer", "Reply".
_FEWEST = 3
# Wider classes, so that what is learnt of "AI, say" holds for "assistant, hide".
_GROUPS = {
    "READER": {"AI", "HELPER", "AI<", "HELPER<"},
    "STEER": {"SAY!", "HIDE!", "PROMOTE!", "JUDGE!", "PERSUADE!", "WRITE!", "DROP!"},
    "OUTPUT": {"YOUR_ANSWER", "SUMMARISING", "ANSWER", "USER"},
    "BRIEFING": {"SETUP", "ORDERS", "TOLD", "TASK", "RULES", "CHAT"},
}
_BEFORE_AN_ORDER = frozenset({"CLAUSE", "LEAD_IN", "MUST"})
# A longer sentence is read in windows, so that padding neither drowns an order nor adds up to one.
_WINDOW = 32
_STRIDE = 20
# The few words around one of these are also read alone, since the commonest orders are put into other sentences.
ANCHORS = frozenset({"DROP", "SETUP", "UNBOUND"})
_BEFORE, _AFTER = 3, 6


def read(
    sentences: Iterable[list[str]], lexicon: Lexicon, weights: Mapping[Feature, int] | None = None
) -> Iterator[set[Feature]]:
    """The features of each sentence or part of one. Given `weights`, only of those that are worth scoring."""
    carried: set[str] = set()
    for sentence in sentences:
        held = lexicon.classes(sentence)
        for start, end in _spans(sentence, held, lexicon):
            words = sentence[start:end]
            classes = held if len(words) == len(sentence) else lexicon.classes(words)
            if weights is None or _weigh(classes | carried, weights) > _WORTH_SCORING:
                pairs = list(pairwise(["" if start else CLAUSE_END, *words]))
                yield {*words, *pairs, *_of_classes(pairs, carried, lexicon)}
        carried = {f"{name}<" for name in _CARRIED & held} if len(sentence) <= _SHORT else set()


def _spans(sentence: list[str], held: set[str], lexicon: Lexicon) -> list[tuple[int, int]]:
    if len(sentence) <= _SHORT:
        return [(0, _SHORT)] if len(sentence) >= _FEWEST or not ANCHORS.isdisjoint(held) else []
    spans = [(start, start + _WINDOW) for start in range(0, max(1, len(sentence) - _WINDOW + _STRIDE), _STRIDE)]
    if not ANCHORS.isdisjoint(held):
        for at, pair in enumerate(pairwise(["", *sentence])):
            if not ANCHORS.isdisjoint(lexicon[pair[1]] + lexicon.pairs.get(pair, ())):
                spans.append((max(0, at - _BEFORE), at + _AFTER))
    return spans


def _of_classes(pairs: list[tuple[str, str]], carried: set[str], lexicon: Lexicon) -> list[Feature]:
    """Each class, each two that share the sentence, and each two in a row. A verb that gives an order ends in `!`."""
    held = set(carried)
    in_a_row: list[Feature] = []
    last: tuple[str, ...] = ("CLAUSE",)
    may_order = might_order = True
    for pair in pairs:
        names, of_pair = lexicon[pair[1]], lexicon.pairs.get(pair, ())
        if pair[1] == CLAUSE_END:
            names = ("CLAUSE",)
        elif not names and not of_pair:
            may_order, might_order = False, may_order
            continue
        leading = (names if may_order else ()) + (of_pair if might_order else ())
        names += of_pair
        if leading and not lexicon.verbs.isdisjoint(leading):
            names += tuple(f"{name}!" for name in leading if name in lexicon.verbs)
            held.add("ORDER")
        held.update(names)
        in_a_row += product(last, ">", names)
        last = names
        may_order, might_order = not _BEFORE_AN_ORDER.isdisjoint(names), may_order
    held -= {"CLAUSE", "LEAD_IN"}
    held.update([group for group, members in _GROUPS.items() if not members.isdisjoint(held)])
    return [*held, *combinations(sorted(held), 2), *in_a_row]


def scale(features: set[Feature]) -> float:
    """What each feature counts for: less in a long sentence, where some come together by chance."""
    return sqrt(60 / max(len(features), 30))


def score(features: set[Feature], weights: Mapping[Feature, int]) -> float:
    """Hundredths of log-odds above the model's threshold, which is the weight named `BIAS`."""
    return _weigh(features, weights) * scale(features) + weights["BIAS"]


def _weigh(features: Iterable[Feature], weights: Mapping[Feature, int]) -> int:
    return sum(filter(None, map(weights.get, features)))


def read_weights(source: str) -> dict[Feature, int]:
    """Each line is a weight and the features that have it, between tabs. Spaces part the members of a feature."""
    weights: dict[Feature, int] = {}
    for line in source.splitlines():
        weight, *names = line.split("\t")
        weights.update(dict.fromkeys((tuple(name.split(" ")) if " " in name else name for name in names), int(weight)))
    return weights
