"""From what the model wrote to a draft or queries. Whatever it wrote, the only failure is `BadReply`.

No message here repeats the model's words: they go back to it on the second try, and on to the user.
"""

import json
import re
from collections.abc import Mapping
from itertools import islice
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError

from orchestrator.errors import BadReply
from orchestrator.model.values import Draft, DraftClaim, Evidence, Quote, Value
from orchestrator.quoting.quotes import locate, says_something

MAX_CHARACTERS = 200_000
MAX_ITEMS = 50
MAX_CITATIONS = 20
_MAX_STARTS = 20
_MASK = "[token]"
_IN_MARKS = r"(?s)[\"“„«「](.+)[\"”“»」]"


def _as_text(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    # JSON can spell half a surrogate pair, which no database or terminal takes.
    return value.encode("utf-8", "replace").decode() if isinstance(value, str) else value


def _as_list(value: object) -> object:
    return [] if value is None else [value] if isinstance(value, str) else value


_Text = Annotated[str, BeforeValidator(_as_text)]
_Texts = Annotated[list[_Text], Field(max_length=MAX_ITEMS), BeforeValidator(_as_list)]


class _Written(Value):
    """A little looser than the schema, for servers that do not enforce it."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Citation(_Written):
    passage: _Text
    quote: _Text


class _Claim(_Written):
    text: _Text
    kind: Annotated[Literal["stated", "inferred"], BeforeValidator(lambda kind: str(kind).lower())] = "inferred"
    citations: list[_Citation] = Field(default=[], max_length=MAX_CITATIONS)


class _Answer(_Written):
    claims: list[_Claim] = Field(max_length=MAX_ITEMS)
    short_answer: _Text | None = None
    gaps: _Texts = Field(default=[])


class _Queries(_Written):
    queries: _Texts


_Shape = TypeVar("_Shape", bound=_Written)


def read_answer(content: str, passages: Mapping[str, Evidence]) -> Draft:
    answer = _read(content, _Answer, "claims")
    claims = (
        DraftClaim(
            text=claim.text,
            kind=claim.kind,
            quotes=tuple(quote for citation in claim.citations for quote in _quotes(citation, passages)),
        )
        for claim in answer.claims
    )
    short = None if (answer.short_answer or "").strip() in ("", "null") else answer.short_answer
    return Draft(short_answer=short, claims=tuple(claims), gaps=tuple(answer.gaps))


def read_queries(content: str) -> list[str]:
    return _read(content, _Queries, "queries").queries


def _quotes(citation: _Citation, passages: Mapping[str, Evidence]) -> list[Quote]:
    number = re.fullmatch(r"\W*[Pp]?(\d+)\W*", citation.passage)
    item = passages.get(f"P{number[1]}") if number else None
    if item is None:
        return [Quote(evidence="", text=citation.quote)]  # for the quote check to reject and count
    quote = citation.quote
    if (inside := re.fullmatch(_IN_MARKS, quote)) and not locate(quote, item.text):
        quote = inside[1]
    # The model saw a mark in place of a credential. What it quoted on either side is true, and keeps the secret out.
    parts = [] if _MASK in item.text or _MASK not in quote else quote.split(_MASK, MAX_CITATIONS)
    return [Quote(evidence=item.id, text=text) for text in list(filter(says_something, parts)) or [quote]]


def _read(content: str, shape: type[_Shape], key: str) -> _Shape:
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
