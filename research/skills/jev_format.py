"""What `research jev search` reads and prints. The fields are the Jev skill's, so its callers need no change."""

import json
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from orchestrator.errors import BadInput
from orchestrator.model.values import Decision, RoundStatus, Score, Screening, Value
from orchestrator.text.nesting import nested_past

MAX_BYTES = 5_000_000
MAX_DEPTH = 100
MAX_LISTED = 10_000
# Without fail_fast, a million wrong items make a million errors before the length is looked at.
_LIST = Field(max_length=MAX_LISTED, fail_fast=True)


def _text(value: object) -> object:
    if isinstance(value, str):
        # JavaScript cuts a snippet in the middle of an emoji and writes the half as an escape.
        return value.encode("utf-8", "replace").decode()
    return str(value) if type(value) in (int, float) else value


Text = Annotated[str, BeforeValidator(_text)]
Texts = Annotated[
    tuple[Text, ...],
    _LIST,
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
]


class _Given(Value):
    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


class JevResult(_Given):
    """One result of the caller's own search."""

    id: Text = ""
    title: Text = ""
    url: Text = ""
    snippet: Text = ""
    text: Text = ""
    """May stand for `snippet`."""

    @model_validator(mode="after")
    def _has_something_to_read(self) -> Self:
        if not any(part.strip() for part in (self.title, self.url, self.snippet, self.text)):
            raise ValueError("it has no title, url or snippet to read")
        return self


class RoundRequest(_Given):
    """One round. A count below 1 means 1."""

    question: Text
    results: Annotated[tuple[JevResult, ...], _LIST] = ()
    queries_tried: Texts = ()
    candidate_queries: Texts = ()
    round_index: int = 1
    reading_failed: bool = False
    max_rounds: int = 3
    top_k: int = 6
    notes: tuple[str, ...] = ()
    """What the caller may have meant otherwise. `parse_request` writes them; they are no part of the input."""

    @model_validator(mode="after")
    def _has_a_question(self) -> Self:
        if not self.question.strip():
            raise ValueError("question: it is empty")
        return self


class JevRound(Value):
    """What to read, and what to do next. The defaults claim nothing."""

    status: RoundStatus = "fail_open"
    decision: Decision = "unknown"
    evidence_thin: bool = False
    screening: Screening
    selected_ids: tuple[str, ...]
    dropped_injection_ids: tuple[str, ...]
    local_screen_ids: tuple[str, ...]
    unjudged_ids: tuple[str, ...]
    clipped_ids: tuple[str, ...] = ()
    scores: dict[str, Score] = Field(default_factory=dict)
    answerable: float | None = None
    sufficient: bool | None = None
    sufficiency: float | None = None
    next_query: str | None = None
    queries_tried: tuple[str, ...]
    candidate_queries: tuple[str, ...]
    round_index: int
    max_rounds: int
    top_k: int
    results_seen: int
    truncated: bool
    latency_ms: int | None = None
    next_query_probabilities: dict[str, float] = Field(default_factory=dict, exclude_if=lambda value: not value)
    usage: dict[str, int | float] = Field(default_factory=dict, exclude_if=lambda value: not value)
    model: str = Field(default="", exclude_if=lambda value: not value)
    notes: tuple[str, ...] = Field(default=(), exclude_if=lambda value: not value)


def parse_request(data: bytes, **flags: int) -> RoundRequest:
    """The request that `data` holds. `flags` stand in for the fields that it leaves out or gives as 0."""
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
        raise BadInput('The input must be one JSON object, such as {"question": "…", "results": []}.')
    counts = {name: given.get(name) or value for name, value in flags.items()}
    try:
        return RoundRequest.model_validate(given | counts | {"notes": tuple(_misspelt(given))})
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


def _misspelt(given: Mapping[str, object]) -> Iterator[str]:
    """Other keys are allowed, as the skill's tool allows them, but one that was meant to count is pointed out."""
    others = {key.lower(): key for key in list(given)[:100] if key not in RoundRequest.model_fields}
    for name in RoundRequest.model_fields:
        if name not in given and name != "notes" and (near := get_close_matches(name, others, n=1, cutoff=0.8)):
            yield f"The key '{others[near[0]]}' was ignored; did you mean '{name}'?"


def _complaint(error: ValidationError) -> str:
    """The place and the cause, never the value, which may be a secret or an attack."""
    first = error.errors(include_input=False)[0]
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"]).lstrip(".")
    causes = {
        "missing": "it is missing",
        "tuple_type": "it must be a list",
        "model_type": "it must be an object",
        "string_type": "it must be a string",
        "too_long": f"it is longer than the limit of {MAX_LISTED:,} items",
    }
    cause = causes.get(first["type"], first["msg"].removeprefix("Value error, "))
    return f"The input is wrong at {place}{': ' if place else ''}{cause}."
