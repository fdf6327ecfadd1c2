"""What a check finds."""

from dataclasses import dataclass
from typing import Literal

from research.render.text import one_line

Check = Literal["record", "tables", "decisions", "quotes", "limits"]


@dataclass(frozen=True, slots=True)
class Problem:
    check: Check
    seq: int | None
    """The event, where it is about one."""
    message: str


def shown(value: object) -> str:
    """A stored value, short enough for a message."""
    return f"“{one_line(value, 200)}”" if isinstance(value, str) else "nothing" if value is None else f"{value}"
