"""The JSON object in what a model wrote. Whatever it wrote, the only failure is `BadReply`.

No message here repeats the model's words: they go back to it on the second try, and on to the user.
"""

import json
import re
from itertools import islice
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError

from orchestrator.errors import BadReply
from orchestrator.model.values import Value

MAX_CHARACTERS = 200_000
MAX_ITEMS = 50
_MAX_STARTS = 20


def _as_text(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    # JSON can spell half a surrogate pair, which no database or terminal takes.
    return value.encode("utf-8", "replace").decode() if isinstance(value, str) else value


def as_list(value: object) -> object:
    return [] if value is None else [value] if isinstance(value, str | dict) else value


WrittenText = Annotated[str, BeforeValidator(_as_text)]
WrittenTexts = Annotated[list[WrittenText], Field(max_length=MAX_ITEMS), BeforeValidator(as_list)]


class Shape(Value):
    """A little looser than the schema, for servers that do not enforce it."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


S = TypeVar("S", bound=Shape)


def passage_name(written: str) -> str:
    """Models write P3 as 3, p3 or [P3] too."""
    number = re.fullmatch(r"\W*[Pp]?(\d+)\W*", written)
    return f"P{number[1]}" if number else ""


def read_object(content: str, shape: type[S], key: str) -> S:
    if len(content) > MAX_CHARACTERS:
        raise BadReply(f"the model's reply is over the limit of {MAX_CHARACTERS:,} characters")
    try:
        return shape.model_validate(_find_object(_after_reasoning(content), key))
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        field = ".".join(map(str, first["loc"]))
        raise BadReply(f"the model's reply does not follow the schema ({field}: {first['msg']})") from None


def _after_reasoning(content: str) -> str:
    text = content.lstrip("\ufeff").strip()
    bare = re.sub(r"\A```\w*", "", text).removesuffix("```").strip()
    if _object_at(bare, 0)[1] == len(bare):
        return bare  # any tag in it is part of a quote
    # Some chat templates supply the opening tag themselves, so the closing one may stand alone.
    if closing := re.search(r"</think(?:ing)?>", text):
        return text[closing.end() :]
    if text.startswith("<think"):
        raise BadReply("the model's reply ended while it was still reasoning")
    return text


def _find_object(text: str, key: str) -> dict[str, Any]:
    """Where no schema is enforced, models put fences and remarks around their JSON."""
    for brace in islice(re.finditer(r"\{", text), _MAX_STARTS):
        if key in (found := _object_at(text, brace.start())[0]):
            return found
    raise BadReply(f"the model's reply holds no JSON object with '{key}'")


def _object_at(text: str, start: int) -> tuple[dict[str, Any], int]:
    try:
        found, end = json.JSONDecoder(strict=False).raw_decode(text, start)
    except (ValueError, RecursionError):
        return {}, -1
    return (found, end) if isinstance(found, dict) else ({}, -1)
