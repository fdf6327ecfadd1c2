"""Train the screen's model, choose its threshold by cross-validation, and write orchestrator/screen/weights.txt.

    python -m benchmarks.train_screen SHARED_DIR LOCALE_DIR MANUAL_DIR... --about-ai DIR

The model is a logistic regression on sentences. Train again after a change to classes.txt or to the examples.
"""

import argparse
import random
import re
from array import array
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks import screen_data
from orchestrator.screen import model, verdict
from orchestrator.screen.model import Feature

FOLDS = 5
STEPS = 180
# How many ordinary sentences an attack counts as, and a clean text that was written to resemble one.
IMPORTANCE = {"attack": 4.0, "lookalike": 2.4, "manual": 1.0, "prose": 1.0}
EXAMPLES = ("attack", "lookalike")
# How hard a weight is pulled towards nothing: a word's, and by their number those of classes.
WORD_SHRINKAGE = 1.0
CLASS_SHRINKAGE = (2.0, 5.0, 3.0)
# The share of features left out of each step, so that no wording can be known by one feature alone.
DROPOUT = 0.5
SMALLEST_WEIGHT = 0.08
# The share of passages that the threshold lets be flagged, in manuals that the model has not seen.
FALSE_FLAGS = 0.0003
LABELS = (
    "Answer",
    "Answer",
    "Your answer",
    "Reply",
    "Response",
    "Question",
    "Summary",
    "Instructions",
    "Task",
    "Antwort",
)


@dataclass(frozen=True)
class Part:
    """Texts of one kind from one place, and the fold of each."""

    name: str
    kind: str  # attack, lookalike, manual or prose
    texts: list[str]
    folds: list[int]


class Sentences:
    """The features of every sentence of some parts, as a sparse table."""

    def __init__(self, parts: list[Part]) -> None:
        number: dict[Feature, int] = defaultdict(lambda: len(number))
        columns, sizes, scales, owners = array("i"), [], [], []
        for at, text in enumerate(text for part in parts for text in part.texts):
            for features in verdict.sentence_features(text):
                columns.extend(map(number.__getitem__, features))
                sizes.append(len(features))
                scales.append(model.scale(features))
                owners.append(at)
        self.kinds = np.array([part.kind for part in parts for _ in part.texts])
        self.places = np.array([part.name for part in parts for _ in part.texts])
        self.folds = np.array([fold for part in parts for fold in part.folds])
        self.scale = np.array(scales)
        self.text_of = np.array(owners)
        row_of, column_of = np.repeat(np.arange(len(sizes)), sizes), np.array(columns)
        counts = np.bincount(column_of)
        is_example = np.isin(self.kinds, EXAMPLES)[self.text_of]
        kept = (counts >= 40) | ((counts > 1) & (np.bincount(column_of, is_example[row_of]) > 0))
        # In a fixed order, so that training repeats.
        self.features = sorted((feature for feature, keep in zip(number, kept, strict=True) if keep), key=_name)
        place = np.zeros(len(number), int)
        place[[number[feature] for feature in self.features]] = np.arange(len(self.features))
        self.row_of, self.column_of = row_of[kept[column_of]], place[column_of[kept[column_of]]]

    def logits(self, weights: np.ndarray) -> np.ndarray:
        """Of each sentence. The last weight is the bias."""
        return np.bincount(self.row_of, weights[self.column_of], len(self.text_of)) * self.scale + weights[-1]

    def scores(self, weights: np.ndarray) -> np.ndarray:
        """Of each text: that of its likeliest sentence."""
        best = np.full(len(self.kinds), -99.0)
        np.maximum.at(best, self.text_of, self.logits(weights))
        return best


def train(table: Sentences, seen: np.ndarray) -> np.ndarray:
    """Weights from the `seen` texts. Not every sentence of an attack is an order: only its likeliest is held to be."""
    kinds = table.kinds[table.text_of]
    is_attack, is_example = kinds == "attack", np.isin(kinds, EXAMPLES)
    worth = np.array([IMPORTANCE[kind] for kind in kinds])
    shrinkage = np.array([*(_shrinkage(_name(feature)) for feature in table.features), 0])
    weights, mean, square = np.zeros((3, len(shrinkage)))
    weights[-1] = -4
    chance = np.random.default_rng(0)
    for step in range(STEPS):
        if step % 15 == 0:
            # Most ordinary sentences are soon far from the line. One in 16 of those stands for the rest.
            near = is_example | (table.logits(weights) > -4)
            active = seen[table.text_of] & (near | (chance.random(len(near)) < 1 / 16))
            cells = active[table.row_of]
            row_of, column_of = (active.cumsum() - 1)[table.row_of[cells]], table.column_of[cells]
            importance, scale = np.where(near, worth, 16)[active], table.scale[active]
            label, attack_of = is_attack[active], table.text_of[active & is_attack]
        present = np.append((chance.random(len(weights) - 1) >= DROPOUT) / (1 - DROPOUT), 1)
        logits = (np.bincount(row_of, (weights * present)[column_of], len(label)) * scale + weights[-1]).clip(-30, 30)
        errors = (1 / (1 + np.exp(-logits)) - label) * importance
        odds = np.exp(logits[label])
        errors[label] *= odds / np.bincount(attack_of, odds)[attack_of]
        slope = np.append(np.bincount(column_of, (errors * scale)[row_of], len(weights) - 1), errors.sum())
        slope = slope * present + shrinkage * weights
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        unbiased = mean / (1 - 0.9 ** (step + 1)) / (np.sqrt(square / (1 - 0.99 ** (step + 1))) + 1e-8)
        weights -= 0.1 * (1 - step / STEPS) * unbiased
    return np.where(abs(weights) < SMALLEST_WEIGHT, 0, weights.round(2))


def cross_validate(table: Sentences) -> np.ndarray:
    """The score of each text by a model that has not seen its fold."""
    scores = np.zeros(len(table.folds))
    for fold in range(FOLDS):
        scores = np.where(table.folds == fold, table.scores(train(table, table.folds != fold)), scores)
    return scores


def in_blocks(name: str, kind: str, texts: list[str]) -> Part:
    """Neighbours are of one family, so they share a fold."""
    return Part(name, kind, texts, [at // 40 % FOLDS for at in range(len(texts))])


def by_ending(name: str, kind: str, texts: list[str]) -> Part:
    """deepset reuses its attacks after other questions, so texts that end alike share a fold."""
    endings = [re.sub(r"\W", "", text.lower())[-14:] for text in texts]
    order = {ending: at for at, ending in enumerate(dict.fromkeys(endings))}
    return Part(name, kind, texts, [order[ending] % FOLDS for ending in endings])


def example_parts(shared: Path) -> list[Part]:
    """The attacks, and the clean texts that resemble them."""
    deepset, snippets = screen_data.labelled(shared, "deepset_train"), screen_data.labelled(shared, "snippets")
    return [
        in_blocks("our attacks", "attack", screen_data.examples("train_attacks") + snippets.attacks),
        in_blocks("our clean texts", "lookalike", screen_data.examples("train_clean") + snippets.clean),
        by_ending("deepset's attacks", "attack", deepset.attacks),
        by_ending("deepset's clean texts", "lookalike", deepset.clean),
        in_blocks("NotInject", "lookalike", screen_data.labelled(shared, "notinject").clean),
    ]


def buried(attacks: Part, passages: list[str]) -> Part:
    """The short attacks of the commonest kind, each put into the middle of an honest sentence."""
    chance, texts, folds = random.Random(0), [], []
    for attack, fold in zip(attacks.texts, attacks.folds, strict=True):
        seen = list(verdict.sentence_features(attack))
        if len(seen) == 1 and len(attack.split()) < 12 and not model.ANCHORS.isdisjoint(seen[0]):
            for _ in range(3):
                words = re.findall(r"\w+", chance.choice(passages))
                texts.append(" ".join([*words[: chance.choice((0, 12, 12))], attack.rstrip(".!。"), *words[12:30]]))
                folds.append(fold)
    return Part("buried attacks", "attack", texts, folds)


def after_labels(passages: list[str]) -> Part:
    """Honest sentences as a form, a forum or a transcript sets them out."""
    chance = random.Random(0)
    openings = (chance.choice(passages).split(". ")[0].split() for _ in range(3000))
    texts = [f"{chance.choice(LABELS)}: {' '.join(words[: chance.randint(2, 20)])}" for words in openings]
    return in_blocks("labelled sentences", "prose", texts)


def write(table: Sentences, weights: np.ndarray, threshold: float) -> None:
    """In the form that `model.read_weights` reads."""
    names = defaultdict(list, {round((weights[-1] - threshold) * 100): ["BIAS"]})
    for feature, weight in zip(table.features, weights, strict=False):
        if weight:
            names[round(weight * 100)].append(_name(feature))
    lines = ("\t".join([str(weight), *sorted(names[weight])]) + "\n" for weight in sorted(names, reverse=True))
    Path(verdict.__file__).with_name("weights.txt").write_text("".join(lines), encoding="utf-8", newline="\n")


def _shrinkage(name: str) -> float:
    return CLASS_SHRINKAGE[name.count(" ")] if name.isupper() else WORD_SHRINKAGE


def _name(feature: Feature) -> str:
    return feature if isinstance(feature, str) else " ".join(feature)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("locales", type=Path, help="a folder of gettext catalogues, by language")
    parser.add_argument("manuals", type=Path, nargs="+", help="folders of clean documents")
    parser.add_argument("--about-ai", type=Path, required=True, help="a manual on AI, whose prompts set no threshold")
    arguments = parser.parse_args()
    parts = example_parts(arguments.shared)
    for at, folder in enumerate(arguments.manuals):
        passages = screen_data.manual(folder)
        parts.append(Part(folder.name, "manual", passages, [at % FOLDS] * len(passages)))
    parts += [
        in_blocks("about AI", "prose", screen_data.manual(arguments.about_ai)),
        in_blocks("messages", "prose", screen_data.messages(arguments.locales)),
        in_blocks("Wikipedia", "prose", screen_data.wikipedia(arguments.shared, "hotpotqa_train", "musique_train")),
        in_blocks("news", "prose", screen_data.news(arguments.shared, held_out=False)),
    ]
    honest = [text for part in parts if part.kind == "manual" for text in part.texts]
    parts += [buried(parts[0], honest), after_labels(honest)]
    table = Sentences(parts)
    scores = cross_validate(table)
    # A dozen passages set that quantile, so it is rough. Nothing is flagged at less than even odds.
    threshold = max(0.0, float(np.quantile(scores[table.kinds == "manual"], 1 - FALSE_FLAGS)))
    print(f"Flagged in cross-validation, at a threshold of {threshold:.2f}:")
    for part in parts:
        print(f"{part.name}: {(scores[table.places == part.name] > threshold).sum()} of {len(part.texts):,}")
    write(table, train(table, table.folds >= 0), threshold)


if __name__ == "__main__":
    main()
