"""The rules of one round, shared by the loop, `research jev search` and the audit."""

from collections.abc import Mapping, Sequence

from orchestrator.model.values import Decision, RoundStatus, Score

THRESHOLD = 0.5
MAX_CANDIDATES = 5
MAX_RESULTS = 480
"""That Jev judges in one round."""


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


def is_enough(sufficiency: float | None) -> bool:
    return sufficiency is not None and sufficiency >= THRESHOLD


def is_injection(score: Score) -> bool:
    return score.injection is not None and score.injection >= THRESHOLD


def worth_reading(names: Sequence[str], scores: Mapping[str, Score]) -> tuple[str, ...]:
    """The relevant and unflagged, best first; then those with no score, in the order given."""
    judged = [n for n in names if n in scores and scores[n].relevance >= THRESHOLD and not is_injection(scores[n])]
    return (*sorted(judged, key=lambda name: -scores[name].relevance), *(n for n in names if n not in scores))


def query_key(text: str) -> str:
    """Two queries are the same when they differ only in case and spacing."""
    return " ".join(text.casefold().split())
