"""Rows that are out on Temporal. It is apart from `research.temporal`, which cannot be imported without the extra."""

from orchestrator.model.values import Value


class Submission(Value):
    """Stored as JSON in `batches.submission`."""

    name: str
    address: str
    queue: str
    spent: float
    """By the batch, before this."""
    parts: int = 0
    digest: str = ""
    """Of the rows and flags. Empty until every part has been handed over."""
    part: int = 0
    event: int = 0
    """Collecting has come to this event in the history of that part."""

    def part_name(self, number: int) -> str:
        return f"{self.name}-{number}"
