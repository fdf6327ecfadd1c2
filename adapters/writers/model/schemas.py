"""The JSON schemas that a reply is to follow, within what strict services accept."""

from collections.abc import Sequence
from typing import Any

_TEXT = {"type": "string"}


def _object(**properties: object) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


QUERIES_SCHEMA = _object(queries={"type": "array", "items": _TEXT})


def answer_schema(passages: Sequence[str], choices: Sequence[str], *, bounded: bool) -> dict[str, Any]:
    """Left unbounded, a small model writes empty quotes or repeats itself up to the cap. Hosted services refuse bounds.

    The quote is not narrowed to the passage's own sentences, though a grammar could do that: a model too weak to copy
    one would then get a true quote under any claim.
    """

    def text(least: int, most: int) -> dict[str, Any]:
        return _TEXT | ({"minLength": least, "maxLength": most} if bounded else {})

    def array(items: object, least: int, most: int) -> dict[str, Any]:
        return {"type": "array", "items": items} | ({"minItems": least, "maxItems": most} if bounded else {})

    citation = _object(passage=_TEXT | {"enum": list(passages)}, quote=text(8, 400))
    # A model writes the fields in this order, so it has the quote before the claim, and the claims before the verdict.
    claim = _object(citations=array(citation, 1, 2), text=text(4, 400), kind=_TEXT | {"enum": ["stated", "inferred"]})
    short = _TEXT | {"enum": list(dict.fromkeys(choices))} if choices else text(1, 200)
    return _object(
        claims=array(claim, 0, 3), short_answer={"anyOf": [short, {"type": "null"}]}, gaps=array(text(4, 200), 0, 2)
    )
