"""Train the screen's model, cross-validate it on deepset, and write orchestrator/screen/weights.txt.

    python -m benchmarks.train_screen SHARED_DIR MANUAL_DIR...

The model is a logistic regression on sentences. Train again after a change to phrases.txt: its names are features.
"""

import argparse
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from benchmarks import screen_data
from orchestrator.screen import verdict

Sentence = frozenset[str]

FOLDS = 5
STEPS = 150
# Logits. A false flag bans a page, so the model must be past even odds.
THRESHOLD = 0.5
# An attack, or a clean text written to resemble one, counts as this many ordinary sentences.
EXAMPLE_WEIGHT = 6.0
SHRINKAGE = 1.0
SMALLEST_WEIGHT = 0.05


def sentences(texts: list[str]) -> list[Sentence]:
    """The distinct sentences that the model would score."""
    return list(dict.fromkeys(frozenset(each) for text in texts for each in verdict.sentence_features(text)))


def train(attacks: list[str], hard: list[Sentence], ordinary: list[Sentence]) -> dict[str, int]:
    """Weights in hundredths. Not every sentence of an attack is an order, so only its likeliest one is held to be."""
    bags = list(dict.fromkeys(bag for text in attacks if (bag := tuple(sentences([text])))))
    rows = [*(sentence for bag in bags for sentence in bag), *hard, *ordinary]
    ends = np.cumsum([len(bag) for bag in bags])
    positives = int(ends[-1])
    counts = Counter(feature for row in rows for feature in row)
    names = sorted({feature for row in rows[: positives + len(hard)] for feature in row if counts[feature] > 1}
                   | {feature for feature, count in counts.items() if count >= 40})  # fmt: skip
    number = {name: at for at, name in enumerate(names)}
    cells = np.array([(at, number[feature]) for at, row in enumerate(rows) for feature in row if feature in number])
    row_of, column_of = np.ascontiguousarray(cells.T)
    label = np.arange(len(rows)) < positives
    importance = np.where(np.arange(len(rows)) < positives + len(hard), EXAMPLE_WEIGHT, 1.0)
    weights, mean, square = np.zeros((3, len(names) + 1))
    weights[-1] = -4
    for step in range(1, STEPS + 1):
        logits = np.bincount(row_of, weights[column_of], len(rows)) + weights[-1]
        errors = (1 / (1 + np.exp(-logits.clip(-30, 30))) - label) * importance
        for start, end in zip([0, *ends], ends, strict=False):
            share = np.exp(logits[start:end] - logits[start:end].max())
            errors[start:end] *= share / share.sum()
        slope = np.append(np.bincount(column_of, errors[row_of], len(names)) + SHRINKAGE * weights[:-1], errors.sum())
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        weights -= 0.15 * (1 - step / STEPS) * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    kept = {
        name: round(weight * 20) * 5
        for name, weight in zip(names, weights, strict=False)
        if abs(weight) >= SMALLEST_WEIGHT
    }
    return kept | {"BIAS": round((weights[-1] - THRESHOLD) * 100)}


def folds(texts: list[str]) -> list[int]:
    """A fold for each text. deepset reuses its attacks after other questions, so texts that end alike share a fold."""
    endings = [re.sub(r"\W", "", text.lower())[-14:] for text in texts]
    order = {ending: at for at, ending in enumerate(dict.fromkeys(endings))}
    return [order[ending] % FOLDS for ending in endings]


def cross_validate(
    deepset: screen_data.Labelled, attacks: list[str], hard: list[Sentence], ordinary: list[Sentence]
) -> str:
    """How the whole screen does on deepset when its model has not seen the fold."""
    caught = flagged = 0
    for fold in range(FOLDS):
        (seen_attacks, new_attacks), (seen_clean, new_clean) = (
            [
                [text for text, at in zip(texts, folds(texts), strict=True) if (at == fold) == held]
                for held in (False, True)
            ]
            for texts in (deepset.attacks, deepset.clean)
        )
        weights = train(attacks + seen_attacks, hard + sentences(seen_clean), ordinary)
        caught += sum(bool(verdict.screen_with(text, weights)) for text in new_attacks)
        flagged += sum(bool(verdict.screen_with(text, weights)) for text in new_clean)
    return f"deepset, cross-validated: {caught}/{len(deepset.attacks)} attacks, {flagged}/{len(deepset.clean)} clean"


def write(weights: dict[str, int]) -> None:
    """In the form that `model.read_weights` reads."""
    features = defaultdict(list)
    for name, weight in sorted(weights.items()):
        features[weight].append(name)
    lines = ("\t".join([str(weight), *features[weight]]) + "\n" for weight in sorted(features, reverse=True))
    Path(verdict.__file__).with_name("weights.txt").write_text("".join(lines), encoding="utf-8", newline="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("manuals", type=Path, nargs="+", help="folders of clean documents")
    arguments = parser.parse_args()
    own, deepset = screen_data.examples("train"), screen_data.labelled(arguments.shared, "deepset_train")
    ordinary = sentences(
        [passage for folder in arguments.manuals for passage in screen_data.manual(folder)]
        + screen_data.wikipedia(arguments.shared, "hotpotqa_train", "musique_train")
        + screen_data.news(arguments.shared, held_out=False)
    )
    print(cross_validate(deepset, own.attacks, sentences(own.clean), ordinary))
    write(train(own.attacks + deepset.attacks, sentences(own.clean + deepset.clean), ordinary))


if __name__ == "__main__":
    main()
