"""Jev, TypeSafe's decision service, as a judge.

`judge` makes the round's two requests, `disclosure` decides what they may hold, `wire` gives them their form and
checks the replies, and `service` sends them. `plans` makes the one request of `search-plan`.
"""

from adapters.judges.jev.judge import JevJudge
from adapters.judges.jev.service import Tally

__all__ = ["JevJudge", "Tally"]
