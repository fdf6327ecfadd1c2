"""The rules that a run is held to. The machine follows them, and `audit --verify` checks that it did.

The numbers are frozen in a run's first event, so a release may begin new runs with others (`policy/rules.py`).
The table and the sameness of queries are the Jev skill's, and do not change.
"""

from orchestrator.model.values import Decision, RoundStatus, Score, Value


class RunRules(Value):
    """The defaults are those of runs that did not record them."""

    threshold: float = 0.5
    """From which a score means yes: relevant, an injection, enough."""
    page_attempts: int = 2
    starts: int = 3
    """Of an action that keeps being interrupted, so that a page that kills the process cannot do so for ever."""
    enough_outlasts_budget: bool = False
    """Evidence that was found enough is `answered` even if the writer then runs out of budget."""

    def is_enough(self, sufficiency: float | None) -> bool:
        return sufficiency is not None and sufficiency >= self.threshold

    def is_injection(self, score: Score) -> bool:
        return score.injection is not None and score.injection >= self.threshold


def decide(
    *, status: RoundStatus, sufficient: bool, round_index: int, max_rounds: int, reading_failed: bool, picked: bool
) -> Decision:
    """The decision table. The first match wins."""
    if status != "ok":
        return "unknown"
    if sufficient:
        return "answer"
    if round_index >= max_rounds or (reading_failed and round_index >= 2):
        return "answer_from_what_we_have"
    return "search_more" if picked else "propose_queries"


def query_key(text: str) -> str:
    """Two queries are the same when they differ only in case and spacing."""
    return " ".join(text.casefold().split())
