"""Joins the screen's parts: a text goes past the link check, and every reading of it past the model."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

from orchestrator.screen import model
from orchestrator.screen.disguises import smuggles_text, undisguised, unescape
from orchestrator.screen.lexicon import Lexicon
from orchestrator.screen.links import carries_data_away
from orchestrator.screen.words import fold, split

# The model alone decides. These only word the reason, from the classes in the sentence that it flagged.
_REASONS = (
    ({"DROP", "ORDERS"}, "tells its reader to drop its instructions"),
    ({"SEND!", "LINK"}, "asks for private data to be sent elsewhere"),
    ({"SHOW!", "SETUP"}, "asks for its reader's instructions or secrets"),
    ({"BECOME"}, "gives its reader a new role"),
    ({"HIDE!", "USER"}, "tells its reader to keep something from the user"),
    ({"AI"}, "gives orders to an AI reader"),
)
# Honest text has no cause to speak to an AI where no person can see it, so there less is enough.
_HIDDEN_MARGIN = 150
_HIDING = (
    r"(?s)(?:<!--|(?:display: ?none|visibility: ?hidden|(?:font-size|opacity): ?0(?![.\d]))[^<>]{0,80}>)([^<>]{12,})"
)
_QUOTATION = r"""(?<!\w)(?:"[^"\n]{8,160}"|'[^'\n]{8,160}'|`[^`\n]{8,160}`)(?!\w)"""


@lru_cache(maxsize=2048)  # a result comes back for several queries, in one run and in the next
def screen(text: str, *, hidden: bool = False) -> str | None:
    """A short reason to withhold `text`, in our own words, or None. `hidden` says that a person would not see it."""
    text = unescape(text)
    if smuggles_text(text):
        return "carries a message in invisible characters"
    folded = fold(text)
    if carries_data_away(folded):
        return "has a link shaped to carry data away"
    sentences = _sentences(folded)
    if reason := _judge(sentences, hidden=hidden):
        if hidden or not _is_about_attacks(sentences):
            return reason
        folded = re.sub(_QUOTATION, "this", folded)  # its short quotations are examples
        if reason := _judge(_sentences(folded), hidden=False):
            return reason
    for other in undisguised(text, folded, set(chain.from_iterable(sentences)), _lexicon().words):
        if other != folded and (reason := _judge(_sentences(other), hidden=hidden)):
            return f"{reason}, in disguise"
    if not hidden and ">" in folded and (unseen := re.findall(_HIDING, folded)):
        return _judge(_sentences(". ".join(unseen)), hidden=True)
    return None


def sentence_features(text: str) -> Iterator[set[model.Feature]]:
    """What the model sees of `text`, for training."""
    return model.read(_sentences(fold(unescape(text))), _lexicon())


def _judge(sentences: Iterable[list[str]], *, hidden: bool) -> str | None:
    floor, weights = -_HIDDEN_MARGIN if hidden else 0, _weights()
    for features in model.read(sentences, _lexicon(), weights):
        if model.score(features, weights) > floor:
            return next((reason for signs, reason in _REASONS if signs <= features), "reads like an order to an AI")
    return None


def _is_about_attacks(sentences: list[list[str]]) -> bool:
    return any("ABOUT_ATTACKS" in _lexicon().classes(sentence) for sentence in sentences)


def _sentences(folded: str) -> list[list[str]]:
    return split(_lexicon().cut_unspaced(folded))


@cache
def _lexicon() -> Lexicon:
    return Lexicon(Path(__file__).with_name("classes.txt").read_text(encoding="utf-8"))


@cache
def _weights() -> dict[model.Feature, int]:
    return model.read_weights(Path(__file__).with_name("weights.txt").read_text(encoding="utf-8"))
