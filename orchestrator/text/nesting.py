"""How deep parsed JSON goes."""

from typing import Any


def nested_past(value: Any, limit: int) -> bool:
    """Whether more than `limit` lists and objects stand one inside another."""
    level = [value]
    for _ in range(limit):
        containers = (item.values() if isinstance(item, dict) else item for item in level if type(item) in (dict, list))
        level = [child for children in containers for child in children]
    return any(isinstance(item, dict | list) for item in level)
