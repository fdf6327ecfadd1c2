"""The form of a request to Jev, and what makes its reply an answer. Nothing here sends one."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from orchestrator.errors import BadReply


class NotOffered(BadReply):
    """Jev picked an option that it was not given."""


@dataclass(frozen=True, slots=True)
class JevRequest:
    """Typed questions about one piece of state. Jev never sees a question's name."""

    state: Mapping[str, object]
    nouls: Mapping[str, str]
    """Yes-or-no questions, by name."""
    choices: Mapping[str, tuple[str, Mapping[str, str]]] = field(default_factory=dict)
    """Instructions and options, by name."""

    def body(self) -> dict[str, object]:
        nouls = {name: {"type": "noul", "instructions": text} for name, text in self.nouls.items()}
        choices = {
            name: {"type": "choice", "instructions": text, "criteria": options}
            for name, (text, options) in self.choices.items()
        }
        return {"state": self.state, "questions": nouls | choices}

    def tokens(self) -> int:
        return tokens_in(json.dumps(self.body(), ensure_ascii=False))


@dataclass(frozen=True, slots=True)
class Choice:
    option: str
    probabilities: dict[str, float]
    confidence: float | None = None
    """As given, in whatever range."""


@dataclass(frozen=True, slots=True)
class Answers:
    """A valid answer to every question of a request."""

    nouls: dict[str, float]
    choices: dict[str, Choice]
    model: str


def tokens_in(text: str) -> int:
    """On the high side: English is reported at 3.6 characters a token, and a Chinese character may take two."""
    plain = len(text.encode("ascii", "ignore"))
    return math.ceil(plain / 3.3 + (len(text.encode("utf-8", "replace")) - plain) / 2)


def validated(request: JevRequest, data: dict[str, Any]) -> Answers:
    """Raises `BadReply` unless every question has an answer of its type and range."""

    def answer(name: str, kind: str) -> dict[str, Any]:
        given = data["answers"].get(name)
        if not isinstance(given, dict) or given.get("type") != kind:
            raise BadReply(f"'{name}' has no answer of the type '{kind}'")
        return given

    nouls = {name: _probability(name, answer(name, "noul").get("noul")) for name in request.nouls}
    choices = {name: _choice(name, answer(name, "choice"), options) for name, (_, options) in request.choices.items()}
    model = data.get("model")
    return Answers(nouls, choices, model[:100] if isinstance(model, str) and model.isprintable() else "")


def _choice(name: str, answer: dict[str, Any], options: Mapping[str, str]) -> Choice:
    picked, odds = answer.get("choice"), answer.get("probabilities")
    if not isinstance(picked, str):
        raise BadReply(f"'{name}' picks no option")
    if picked not in options:
        raise NotOffered(f"'{name}' picks an option that was not offered")
    if not isinstance(odds, dict) or odds.keys() != options.keys():
        raise BadReply(f"'{name}' does not give one probability for each option")
    probabilities = {option: _probability(name, odds[option]) for option in options}
    # Rounding each to two places can move the sum by half a hundredth an option.
    if abs(sum(probabilities.values()) - 1) > max(0.01, 0.005 * len(options)) + 1e-9:
        raise BadReply(f"the probabilities of '{name}' do not add up to 1")
    sure = answer.get("confidence")
    return Choice(picked, probabilities, sure if type(sure) in (int, float) else None)


def _probability(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise BadReply(f"'{name}' is not a number from 0 to 1")
    return float(value)
