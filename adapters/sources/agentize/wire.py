"""What is sent to a site and what it sends back.

The skill confirms `query`, `limit`, `resourceId`, `url`, `title` and `description`. The other names are assumptions
that no live site has tested, which is why they all stand here.
"""

import json
from dataclasses import dataclass
from typing import Any

from adapters.http.client import Reply
from adapters.sources.agentize.options import Filters
from orchestrator.errors import BadReply
from orchestrator.text.nesting import nested_past

FILTERS = {"collection": "collections", "type": "types", "tag": "tags", "language": "languages"}
RESULTS = "results"
PASSAGES = ("passages", "matches")
PASSAGE_TEXT = "text"

JSON = "application/json"
MARKDOWN = "text/markdown"
MAX_DEPTH = 32
"""The commands print JSON indented, which multiplies its size by its depth."""
MAX_FIELD = 10_000
"""A longer field of a result is left out and not cut, since half an address would slip past the mask."""


@dataclass(frozen=True, slots=True)
class SiteHit:
    """A result as the site gave it, less its score, which means nothing outside that one reply."""

    resource_id: str
    url: str
    title: str
    description: str
    passages: tuple[str, ...]


def search_body(query: str, limit: int, filters: Filters) -> dict[str, object]:
    given = {key: list(values) for name, key in FILTERS.items() if (values := getattr(filters, name))}
    return {"query": query, "limit": limit, **({"filters": given} if given else {})}


def hits(reply: Any) -> list[SiteHit]:
    """The results in the site's order. One with no id cannot be read, and is passed over unless all are so."""
    items = reply.get(RESULTS) if isinstance(reply, dict) else None
    if not isinstance(items, list):
        raise BadReply(f"its search reply has no list '{RESULTS}'; {_received(reply)}")
    found = [_hit(item) for item in items if isinstance(item, dict) and _identifier(item)]
    if items and not found:
        raise BadReply(f"its search results have no usable 'resourceId'; {_received(items[0])}")
    return found


def is_html(reply: Reply) -> bool:
    return "html" in _media_type(reply)


def json_of(reply: Reply) -> Any:
    """Raises `BadReply`."""
    if nested_past(data := reply.json(), MAX_DEPTH):
        raise BadReply(f"the reply is JSON nested deeper than the limit of {MAX_DEPTH} levels")
    return data


def markdown_of(reply: Reply) -> str:
    """Raises `BadReply`: a login page or an error that comes with status 200 is not the resource."""
    kind = _media_type(reply)
    if is_html(reply) and reply.text.lstrip().startswith("<"):
        raise BadReply("the site sent an HTML page in place of Markdown")
    # A plain file server knows no type for Markdown.
    if not kind.startswith("text/") and "markdown" not in kind and kind not in ("", "application/octet-stream"):
        raise BadReply(f"the site sent {'JSON' if 'json' in kind else quoted(kind)} in place of Markdown")
    from adapters.formats.decoding import decode

    return decode(reply.body, reply.headers.get("content-type", "")).removeprefix("\ufeff")


def quoted(value: object) -> str:
    """A value from a site, made safe and short enough for a message."""
    text = json.dumps(value)
    return text if len(text) <= 200 else f"{text[:200]}…"


def _media_type(reply: Reply) -> str:
    return reply.headers.get("content-type", "").partition(";")[0].strip().lower()


def _received(value: object) -> str:
    return f"keys received: {quoted(list(value))}" if isinstance(value, dict) else "it is not a JSON object"


def _identifier(item: dict[str, Any]) -> str:
    value = item.get("resourceId")
    return str(value) if type(value) in (str, int) and len(str(value)) <= MAX_FIELD else ""


def _hit(item: dict[str, Any]) -> SiteHit:
    matched: list[Any] = next((item[key] for key in PASSAGES if isinstance(item.get(key), list) and item[key]), [])
    passages = (_text(match.get(PASSAGE_TEXT) if isinstance(match, dict) else match) for match in matched)
    return SiteHit(
        resource_id=_identifier(item),
        url=_text(item.get("url")),
        title=_text(item.get("title")),
        description=_text(item.get("description")),
        passages=tuple(dict.fromkeys(filter(None, passages))),
    )


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) and len(value) <= MAX_FIELD else ""
