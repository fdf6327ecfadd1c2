"""The Agentized sites that a caller may use, and what of their text it is shown."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from adapters.http.addresses import same_origin
from adapters.sources.agentize.options import Filters
from orchestrator.errors import BadInput
from orchestrator.model.settings import Settings, SourceSpec
from orchestrator.screen import screen
from research.config.sources import source_spec


def configured_site(base: Settings, origin: str) -> SourceSpec:
    """`origin` only picks among the config's sites, and may be left out when there is one."""
    sites = [spec for spec in base.sources if spec.kind == "agentize"]
    if not sites:
        raise BadInput(
            "This server's config names no Agentized site. Its owner can add '- agentize: ORIGIN' to sources."
        )
    picked = [spec for spec in sites if same_origin(spec.target, origin)] if origin else sites
    if not picked or (len(picked) > 1 and not origin):
        raise BadInput(f"origin must be one of this server's sites: {', '.join(spec.target for spec in sites)}.")
    return picked[0]


def narrowed(spec: SourceSpec, wanted: Mapping[str, Sequence[str]]) -> SourceSpec:
    """A caller may narrow the config's filters, and never widen them."""
    filters = Filters(**spec.options.get("filters", {})).model_dump()
    for name, values in wanted.items():
        if filters[name] and not set(values) <= set(filters[name]):
            raise BadInput(f"{name} must be among: {', '.join(filters[name])}.")
        filters[name] = values or filters[name]
    try:
        return source_spec(spec.model_dump() | {"filters": filters})
    except ValidationError:
        raise BadInput("A filter takes up to 100 values, and none may be empty.") from None
    except ValueError as error:
        raise BadInput(f"A filter is wrong: {error}.") from None


def screened(value: Any) -> Any:
    """A site's text goes straight into a model's context here, so each flagged paragraph is replaced by a notice."""
    if isinstance(value, dict):
        return {screened(key): screened(item) for key, item in value.items()}
    if isinstance(value, list):
        return [screened(item) for item in value]
    if not isinstance(value, str):
        return value
    paragraphs = ((text, screen(text)) for text in value.replace("\r\n", "\n").split("\n\n"))
    return "\n\n".join(f"[withheld: {reason}]" if reason else text for text, reason in paragraphs)
