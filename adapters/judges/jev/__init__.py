"""Jev, TypeSafe's decision service, as a judge.

`judge` makes the round's two requests, `disclosure` decides what they may hold, and `service` sends them.
"""

from adapters.judges.jev.judge import JevJudge
from adapters.judges.jev.service import Tally

__all__ = ["JevJudge", "Tally"]
