"""What `research jev search` reads and prints. The fields are the Jev skill's, so its callers need no change."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from orchestrator.errors import BadInput
from orchestrator.model.values import Decision, RoundStatus, Score, Screening, Value
from research.skills.jev_input import read_object, validated, whole_characters
from research.skills.jev_merge import SourceBatches

MAX_LISTED = 10_000
# Without fail_fast, a million wrong items make a million errors before the length is looked at.
_LIST = Field(max_length=MAX_LISTED, fail_fast=True)


def _text(value: object) -> object:
    return str(value) if type(value) in (int, float) else whole_characters(value)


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
    source_batches: SourceBatches = ()
    """In place of `results`."""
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
    given = read_object(data)
    if "results" in given and given.get("source_batches") is not None:
        raise BadInput("The input may have 'results' or 'source_batches', not both.")
    counts = {name: given.get(name) or value for name, value in flags.items()}
    return validated(RoundRequest, given | counts | {"notes": tuple(_misspelt(given))})


def _misspelt(given: Mapping[str, object]) -> Iterator[str]:
    """Other keys are allowed, as the skill's tool allows them, but one that was meant to count is pointed out."""
    others = {key.lower(): key for key in list(given)[:100] if key not in RoundRequest.model_fields}
    for name in RoundRequest.model_fields:
        if name not in given and name != "notes" and (near := get_close_matches(name, others, n=1, cutoff=0.8)):
            yield f"The key '{others[near[0]]}' was ignored; did you mean '{name}'?"
