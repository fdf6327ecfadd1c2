"""The body of a search and its reply.

The skill confirms `query`, `limit`, `resourceId`, `url`, `title` and `description`. The other names are assumptions
that no live site has tested, which is why they all stand here.
"""

import json
from dataclasses import dataclass
from typing import Any

from orchestrator.errors import BadReply
from orchestrator.settings import Filters

FILTERS = {"collection": "collections", "type": "types", "tag": "tags", "language": "languages"}
RESULTS = "results"
PASSAGES = ("passages", "matches")
PASSAGE_TEXT = "text"


@dataclass(frozen=True, slots=True)
class Hit:
    """A result as the site gave it, less its score, which means nothing outside that one reply."""

    resource_id: str
    url: str
    title: str
    description: str
    passages: tuple[str, ...]


def search_body(query: str, limit: int, filters: Filters) -> dict[str, object]:
    given = {key: list(values) for name, key in FILTERS.items() if (values := getattr(filters, name))}
    return {"query": query, "limit": limit, **({"filters": given} if given else {})}


def hits(reply: Any) -> list[Hit]:
    """The results in the site's order. One with no id cannot be read, and is passed over unless all are so."""
    items = reply.get(RESULTS) if isinstance(reply, dict) else None
    if not isinstance(items, list):
        raise BadReply(f"its search reply has no list '{RESULTS}'; {_received(reply)}")
    found = [_hit(item) for item in items if isinstance(item, dict) and _identifier(item)]
    if items and not found:
        raise BadReply(f"its search results have no 'resourceId'; {_received(items[0])}")
    return found


def quoted(value: object) -> str:
    """A value from a site, made safe and short enough for a message."""
    text = json.dumps(value)
    return text if len(text) <= 200 else f"{text[:200]}…"


def _received(value: object) -> str:
    return f"keys received: {quoted(list(value))}" if isinstance(value, dict) else "it is not a JSON object"


def _identifier(item: dict[str, Any]) -> str:
    value = item.get("resourceId")
    return str(value) if type(value) in (str, int) else ""


def _hit(item: dict[str, Any]) -> Hit:
    matched: list[Any] = next((item[key] for key in PASSAGES if isinstance(item.get(key), list) and item[key]), [])
    passages = (_text(match.get(PASSAGE_TEXT) if isinstance(match, dict) else match) for match in matched)
    return Hit(
        resource_id=_identifier(item),
        url=_text(item.get("url")),
        title=_text(item.get("title")),
        description=_text(item.get("description")),
        passages=tuple(dict.fromkeys(filter(None, passages))),
    )


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""
