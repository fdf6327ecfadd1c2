"""From what the model wrote to a draft or queries."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from adapters.chat.objects import MAX_ITEMS, Shape, WrittenText, WrittenTexts, as_list, passage_name, read_object
from adapters.writers.model.schemas import MAX_CLAIM
from orchestrator.model.values import Draft, DraftClaim, Evidence, Quote
from orchestrator.quoting.quotes import locate, says_something
from orchestrator.text.terms import sentences

MAX_CITATIONS = 20
_MASK = "[token]"
_IN_MARKS = r"(?s)[\"“„«「](.+)[\"”“»」]"


class _WrittenCitation(Shape):
    passage: WrittenText
    quote: WrittenText | None = None


_Cited = Annotated[
    _WrittenCitation, BeforeValidator(lambda cited: cited if isinstance(cited, dict) else {"passage": cited})
]


class _WrittenClaim(Shape):
    text: WrittenText
    kind: Annotated[Literal["stated", "inferred"], BeforeValidator(lambda kind: str(kind).lower())] = "stated"
    citations: Annotated[list[_Cited], Field(max_length=MAX_CITATIONS), BeforeValidator(as_list)] = []


class _WrittenAnswer(Shape):
    claims: list[_WrittenClaim] = Field(max_length=MAX_ITEMS)
    short_answer: WrittenText | None = None
    gaps: WrittenTexts = Field(default=[])


class _WrittenQueries(Shape):
    queries: WrittenTexts


def read_answer(content: str, passages: Mapping[str, Evidence]) -> Draft:
    answer = read_object(content, _WrittenAnswer, "claims")
    claims = (
        DraftClaim(
            text=_to_its_last_stop(claim.text),
            kind=claim.kind,
            quotes=tuple(quote for citation in claim.citations for quote in _quotes(citation, passages)),
        )
        for claim in answer.claims
    )
    short = None if (answer.short_answer or "").strip() in ("", "null") else answer.short_answer
    return Draft(short_answer=short, claims=tuple(claims), gaps=tuple(answer.gaps))


def read_queries(content: str) -> list[str]:
    return read_object(content, _WrittenQueries, "queries").queries


def _to_its_last_stop(text: str) -> str:
    """A server that enforces the schema's bound ends the text there, in the middle of a word if need be."""
    if len(text) != MAX_CLAIM or text.endswith("."):
        return text
    whole = sentences(text)[:-1]
    return text[: whole[-1][1]] if whole else f"{text.rpartition(' ')[0] or text} …"


def _quotes(citation: _WrittenCitation, passages: Mapping[str, Evidence]) -> list[Quote]:
    quote = (citation.quote or "").strip()
    if (item := passages.get(passage_name(citation.passage))) is None:
        return [Quote(evidence="", text=quote)]  # for the quote check to reject and count
    if (inside := re.fullmatch(_IN_MARKS, quote)) and not locate(quote, item.text):
        quote = inside[1]
    # The model saw a mark in place of a credential. What it quoted on either side is true, and keeps the secret out.
    parts = [] if _MASK in item.text or _MASK not in quote else quote.split(_MASK, MAX_CITATIONS)
    return [Quote(evidence=item.id, text=text) for text in list(filter(says_something, parts)) or [quote]]
