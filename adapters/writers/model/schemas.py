"""The JSON schemas that a reply is to follow, within what strict services accept."""

from collections.abc import Sequence
from typing import Any

from adapters.chat.prompt import TEXT, closed

MAX_CLAIM = 400


def answer_schema(passages: Sequence[str], choices: Sequence[str], *, bounded: bool) -> dict[str, Any]:
    """Left unbounded, a small model repeats itself up to the cap. Hosted services refuse bounds."""
    # A model writes the fields in this order, so it points before it claims, and claims before the verdict.
    claim = closed(
        citations=_array(_citation(passages), 1, 2, bounded),
        text=_text(4, MAX_CLAIM, bounded),
        kind=TEXT | {"enum": ["stated", "inferred"]},
    )
    return closed(
        claims=_array(claim, 0, 3, bounded),
        short_answer=_short_answer(choices, bounded),
        gaps=_array(_text(4, 200, bounded), 0, 2, bounded),
    )


def one_claim_schema(passages: Sequence[str], choices: Sequence[str]) -> dict[str, Any]:
    """A small model fills every list to its bound, calls even a copied sentence inferred, and makes gaps up."""
    claim = closed(citations=_array(_citation(passages), 1, 1, True), text=_text(4, MAX_CLAIM, True))
    return closed(claims=_array(claim, 0, 1, True), short_answer=_short_answer(choices, True))


def queries_schema(*, bounded: bool) -> dict[str, Any]:
    return closed(queries=_array(_text(2, 100, bounded), 1, 3, bounded))


def _citation(passages: Sequence[str]) -> dict[str, Any]:
    return closed(passage=TEXT | {"enum": list(passages)})


def _short_answer(choices: Sequence[str], bounded: bool) -> dict[str, Any]:
    short = TEXT | {"enum": list(dict.fromkeys(choices))} if choices else _text(1, 200, bounded)
    return {"anyOf": [short, {"type": "null"}]}


def _text(least: int, most: int, bounded: bool) -> dict[str, Any]:
    return TEXT | ({"minLength": least, "maxLength": most} if bounded else {})


def _array(items: object, least: int, most: int, bounded: bool) -> dict[str, Any]:
    return {"type": "array", "items": items} | ({"minItems": least, "maxItems": most} if bounded else {})
