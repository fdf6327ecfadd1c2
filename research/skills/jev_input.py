"""What the three commands of the Jev skill read: one JSON object, or else a refusal that names the place and cause."""

import json
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, ConfigDict, StrictStr, StringConstraints, ValidationError

from orchestrator.errors import BadInput
from orchestrator.masking import mask_credentials
from orchestrator.model.values import Value
from orchestrator.text.nesting import nested_past

MAX_BYTES = 5_000_000
MAX_DEPTH = 100

V = TypeVar("V", bound=Value)


def whole_characters(value: object) -> object:
    """JavaScript cuts a snippet in the middle of an emoji and writes the half as an escape."""
    return value.encode("utf-8", "replace").decode() if isinstance(value, str) else value


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text


def within(characters: int) -> AfterValidator:
    def checked(text: str) -> str:
        if len(text) > characters:
            raise ValueError(f"it is longer than the limit of {characters:,} characters")
        return text

    return AfterValidator(checked)


String = Annotated[StrictStr, BeforeValidator(whole_characters)]
Filled = Annotated[String, AfterValidator(_not_blank)]
Name = Annotated[StrictStr, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._:-]{0,63}$")]


class Exact(Value):
    """An object with no other keys than its fields."""

    model_config = ConfigDict(extra="forbid")


def check_distinct(names: Iterable[str], what: str) -> None:
    if len(listed := list(names)) != len(set(listed)):
        raise ValueError(f"{what} is given twice")


def read_object(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise BadInput(f"The input is larger than the limit of {MAX_BYTES:,} bytes.")
    if not data.strip():
        raise BadInput("The input is empty. Give the request as JSON on stdin.")
    too_deep = BadInput(f"The input is nested deeper than the limit of {MAX_DEPTH} levels.")
    try:
        given = json.loads(data)
    except RecursionError:
        raise too_deep from None
    except UnicodeDecodeError:
        raise BadInput("The input is not valid JSON: it is not UTF-8, UTF-16 or UTF-32 text.") from None
    except json.JSONDecodeError as error:
        raise BadInput(f"The input is not valid JSON: {_syntax(error)}.") from None
    except ValueError:
        raise BadInput("The input holds a number with too many digits.") from None
    if nested_past(given, MAX_DEPTH):
        raise too_deep
    if not isinstance(given, dict):
        raise BadInput("The input must be one JSON object, in curly brackets.")
    return given


def validated(model: type[V], given: dict[str, Any]) -> V:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise BadInput(_complaint(error)) from None


def _syntax(error: json.JSONDecodeError) -> str:
    """Names what people and models put into JSON, which the parser only calls unexpected."""
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if rest.startswith("```"):
        cause = "remove the Markdown fence"
    elif rest.startswith(("//", "/*", "#")):
        cause = "JSON has no comments"
    elif before.endswith(",") and rest.startswith(("]", "}")):
        cause = "remove the trailing comma"
    else:
        cause = error.msg
    return f"{cause} (line {error.lineno}, column {error.colno})"


def _complaint(error: ValidationError) -> str:
    """The place and the cause, never the value, which may be a secret or an attack."""
    first = error.errors(include_input=False)[0]
    steps = (f"[{step}]" if isinstance(step, int) else f".{mask_credentials(step[:400])[:40]}" for step in first["loc"])
    place, most = "".join(steps).lstrip("."), first.get("ctx", {}).get("max_length", 0)
    causes = {
        "missing": "it is missing",
        "extra_forbidden": "there is no such key",
        "tuple_type": "it must be a list",
        "model_type": "it must be an object",
        "string_type": "it must be a string",
        "string_pattern_mismatch": "it must be 1 to 64 letters, digits or ._:- and start with a letter or digit",
        "too_short": "it is empty",
        "too_long": f"it is longer than the limit of {most:,} items",
    }
    cause = causes.get(first["type"], first["msg"].removeprefix("Value error, "))
    return f"The input is wrong at {place}{': ' if place else ''}{cause}."
