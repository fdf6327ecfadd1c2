"""Log lines, on stderr. structlog is slow to import, so that waits until there is something to say."""

import os
import sys
from typing import Any


def warning(message: str, /, **facts: object) -> None:
    _logger().warning(message, **facts)


def info(message: str, /, **facts: object) -> None:
    """Shown only with `RESEARCH_LOG` set, to `text` or `json`."""
    if wanted():
        _logger().info(message, **facts)


def wanted() -> bool:
    return bool(os.environ.get("RESEARCH_LOG"))


def _logger() -> Any:
    import structlog

    if structlog.is_configured():  # by a program that uses us as a library
        return structlog.get_logger("research")
    as_json = os.environ.get("RESEARCH_LOG", "").lower() == "json"
    # Both renderers escape control characters, so retrieved text stays text.
    render = (
        structlog.processors.JSONRenderer() if as_json else structlog.processors.KeyValueRenderer(key_order=["event"])
    )
    steps: list[Any] = [structlog.processors.add_log_level, structlog.processors.TimeStamper("iso"), render]
    return structlog.wrap_logger(structlog.PrintLogger(sys.stderr), processors=steps)
