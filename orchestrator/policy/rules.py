"""The numbers of a round, shared by the loop and `research jev search`."""

from collections.abc import Mapping, Sequence

from orchestrator.model.rules import RunRules
from orchestrator.model.values import Score

RULES = RunRules(threshold=0.5, page_attempts=2, starts=3, enough_outlasts_budget=True)
"""What a new run freezes."""
MAX_CANDIDATES = 5
MAX_RESULTS = 480
"""That Jev judges in one round."""


def worth_reading(names: Sequence[str], scores: Mapping[str, Score]) -> tuple[str, ...]:
    """The relevant and unflagged, best first; then those with no score, in the order given."""
    relevant = (name for name in names if name in scores and scores[name].relevance >= RULES.threshold)
    judged = [name for name in relevant if not RULES.is_injection(scores[name])]
    return (*sorted(judged, key=lambda name: -scores[name].relevance), *(n for n in names if n not in scores))
