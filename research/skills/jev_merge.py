"""The results of several sources, grouped by address. Nothing here is screened, and nothing leaves the machine."""

import re
from typing import Annotated, Literal, Self
from urllib.parse import unquote, urlsplit, urlunsplit

from pydantic import AfterValidator, Field, model_validator

from orchestrator.model.values import Value
from research.skills.jev_input import Exact, Name, String, check_distinct, read_object, validated, within

SourceStatus = Literal["ok", "error", "unavailable"]
_PORTS = {"http": 80, "https": 443}


def group_key(url: str) -> str:
    """The skill's rule, which keeps more apart than a run's does: a fragment may be a page of its own."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or parts.scheme not in _PORTS or "@" in parts.netloc or re.search(r"[\s\x00-\x1f\x7f]", url):
        raise ValueError("it must be an http or https address with a valid host and port, and no space or user")
    host = f"[{host}]" if ":" in host else host
    server = host if port in (None, _PORTS[parts.scheme]) else f"{host}:{port}"
    kept = (pair for pair in parts.query.split("&") if not re.match(r"(?i)utm_|(?:fb|g)clid(?:=|$)", unquote(pair)))
    return urlunsplit((parts.scheme, server, parts.path or "/", "&".join(kept), parts.fragment))


class BatchResult(Exact):
    url: Annotated[String, within(2048), AfterValidator(lambda url: group_key(url) and url)]
    title: Annotated[String, within(500)] = ""
    snippet: Annotated[String, within(3000)] = ""
    id: Annotated[String, within(128)] = ""
    """Thrown away."""


class SourceBatch(Exact):
    """What one source answered."""

    source: Name
    status: SourceStatus
    results: Annotated[tuple[BatchResult, ...], Field(max_length=100, fail_fast=True)]

    @model_validator(mode="after")
    def _a_failure_has_no_results(self) -> Self:
        if self.results and self.status != "ok":
            raise ValueError("its results must be [] unless its status is ok")
        return self


def _one_for_each_source(batches: tuple[SourceBatch, ...]) -> tuple[SourceBatch, ...]:
    check_distinct((batch.source for batch in batches), "a source")
    return batches


SourceBatches = Annotated[
    tuple[SourceBatch, ...], Field(min_length=1, max_length=8, fail_fast=True), AfterValidator(_one_for_each_source)
]


class _MergeRequest(Exact):
    batches: SourceBatches


class Variant(Value):
    """One source's copy of a result."""

    id: str
    url: str
    title: str
    snippet: str


class Group(Value):
    url: str
    canonical_url: str
    sources: tuple[str, ...]
    variant_ids: tuple[str, ...]


class SourceReport(Value):
    """A source that failed is never taken for one that had nothing."""

    failed_sources: tuple[str, ...]
    empty_sources: tuple[str, ...]
    source_status: dict[str, SourceStatus]
    unique_urls: int


class Merge(SourceReport):
    format: str = Field(default="jev.search_merge_v1", serialization_alias="schema")
    groups: tuple[Group, ...]
    screening_results: tuple[Variant, ...]
    results_seen: int
    screening: Literal["none"] = "none"
    requires_variant_screening: bool = True


def parse_batches(data: bytes) -> tuple[SourceBatch, ...]:
    return validated(_MergeRequest, read_object(data)).batches


def merge(batches: tuple[SourceBatch, ...]) -> Merge:
    variants: list[Variant] = []
    copies: dict[str, list[tuple[str, Variant]]] = {}
    for b, batch in enumerate(batches):
        for r, result in enumerate(batch.results):
            variants.append(Variant(id=f"b{b}r{r}", url=result.url, title=result.title, snippet=result.snippet))
            copies.setdefault(group_key(result.url), []).append((batch.source, variants[-1]))
    groups = tuple(
        Group(
            url=found[0][1].url,
            canonical_url=key,
            sources=tuple(dict.fromkeys(source for source, _ in found)),
            variant_ids=tuple(variant.id for _, variant in found),
        )
        for key, found in copies.items()
    )
    return Merge(
        groups=groups,
        screening_results=tuple(variants),
        results_seen=len(variants),
        unique_urls=len(groups),
        failed_sources=tuple(batch.source for batch in batches if batch.status != "ok"),
        empty_sources=tuple(batch.source for batch in batches if batch.status == "ok" and not batch.results),
        source_status={batch.source: batch.status for batch in batches},
    )
