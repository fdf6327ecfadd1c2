"""`research doctor`: what this machine has (`machine`), and whether the servers of a config answer (`servers`)."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Check:
    subject: str
    state: Literal["ok", "note", "problem"]
    """A note is of something optional, or that mends itself. A problem would stop a run or spoil it."""
    found: str
    remedy: str = ""
    """Empty where `found` holds it, as the messages of a run do."""
