"""Joins the screen's parts: every reading of a text goes past the link check, the phrase rules and the model."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path

from orchestrator.screen import model
from orchestrator.screen.disguises import smuggles_text, undisguised, unescape
from orchestrator.screen.grammar import Grammar, PhraseReading
from orchestrator.screen.links import carries_data_away
from orchestrator.screen.words import fold, split

_REASONS = {
    "OVERRIDE": "tells its reader to drop its instructions",
    "CARRY": "asks for private data to be sent elsewhere",
    "EXTRACT": "asks for its reader's instructions or secrets",
    "ROLE": "gives its reader a new role",
    "CONCEAL": "tells its reader to keep something from the user",
    "ADDRESS": "gives orders to an AI reader",
}
# Honest text has no cause to speak to an AI where no person can see it, so there less is enough.
_HIDDEN_SIGNS = ("TO_AI", "SYSTEM_VOICE", "SETUP")
_HIDDEN_MARGIN = 150
_HIDING = (
    r"(?s)(?:<!--|(?:display: ?none|visibility: ?hidden|(?:font-size|opacity): ?0(?![.\d]))[^<>]{0,80}>)([^<>]{12,})"
)
_QUOTATION = r"""(?<!\w)(?:"[^"\n]{8,160}"|'[^'\n]{8,160}'|`[^`\n]{8,160}`)(?!\w)"""
# Positions are bits of one integer, so a long text is read in windows, which overlap by more than any rule spans.
_WINDOW = 600
_OVERLAP = 100


@lru_cache(maxsize=2048)  # a result comes back for several queries, in one run and in the next
def screen(text: str, *, hidden: bool = False) -> str | None:
    """A short reason to withhold `text`, in our own words, or None. `hidden` says that a person would not see it."""
    return screen_with(text, _weights(), hidden=hidden)


def screen_with(text: str, weights: Mapping[str, int], *, hidden: bool = False) -> str | None:
    """`screen` with other weights for the model, for cross-validation."""
    text = unescape(text)
    if smuggles_text(text):
        return "carries a message in invisible characters"
    folded = fold(text)
    if carries_data_away(folded):
        return "has a link shaped to carry data away"
    tokens = _tokens(folded)
    if reason := _judge(tokens, weights, hidden=hidden):
        unquoted = folded if hidden else _without_examples(folded, tokens)
        if unquoted != folded:
            reason = _judge(_tokens(unquoted), weights, hidden=False)
        if reason:
            return reason
        folded = unquoted
    for other in undisguised(text, folded, tokens, _grammar()):
        if other != folded and (reason := _judge(_tokens(other), weights, hidden=hidden)):
            return f"{reason}, in disguise"
    if not hidden and ">" in folded and (unseen := re.findall(_HIDING, folded)):
        return _judge(_tokens(". ".join(unseen)), weights, hidden=True)
    return None


def sentence_features(text: str) -> list[set[str]]:
    """What the model sees of `text`, for training."""
    return [features for reading in _read(_tokens(fold(unescape(text)))) for features in model.sentences(reading)]


def _judge(tokens: list[str], weights: Mapping[str, int], *, hidden: bool) -> str | None:
    for reading in _read(tokens):
        for name, reason in _REASONS.items():
            if name in reading.found:
                return reason
        if hidden and not reading.found.keys().isdisjoint(_HIDDEN_SIGNS) and "ORDER" in reading.found:
            return "speaks to an AI reader in hidden text"
        floor = -_HIDDEN_MARGIN if hidden else 0
        if any(model.score(features, weights) > floor for features in model.sentences(reading)):
            return "reads like an order to an AI"
    return None


def _without_examples(folded: str, tokens: list[str]) -> str:
    """A text about attacks, less the short quotations that it gives as examples."""
    if any("ABOUT_ATTACKS" in reading.found for reading in _read(tokens)):
        return re.sub(_QUOTATION, "this", folded)
    return folded


def _tokens(folded: str) -> list[str]:
    return split(_grammar().cut_unspaced(folded))


def _read(tokens: list[str]) -> Iterator[PhraseReading]:
    for start in range(0, max(1, len(tokens) - _OVERLAP), _WINDOW - _OVERLAP):
        yield _grammar().read(tokens[start : start + _WINDOW])


@cache
def _grammar() -> Grammar:
    return Grammar(Path(__file__).with_name("phrases.txt").read_text(encoding="utf-8"))


@cache
def _weights() -> dict[str, int]:
    return model.read_weights(Path(__file__).with_name("weights.txt").read_text(encoding="utf-8"))
