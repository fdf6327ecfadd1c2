"""Notice a service that keeps failing, so that the batch pauses instead of spoiling every row.

A run pauses by itself only when it cannot go on. With one engine of two blocked, or Jev down, each row would end
with a worse answer, and nobody would be told until the end. This is pure, so that a workflow can use it too.
"""

from dataclasses import dataclass, field

from orchestrator.model import events as ev

ROWS_IN_A_ROW = 5
Health = dict[str, str]
"""For each source, judge and writer that a run used: its last failure, or "" if its last use went well."""


class Watch:
    """Follows the events of one run."""

    def __init__(self) -> None:
        self.health: Health = {}
        self._users: dict[str, str] = {}

    def __call__(self, entry: ev.Entry) -> None:
        match event := entry.event:
            case ev.ActionStarted() if event.step != "read":  # a page that does not open is one site's fault
                self._users[event.action] = event.by
            case ev.Failed() if event.cause in ("service", "key", "stood_aside"):
                self.health[event.by] = event.message
            case ev.Failed() if event.cause == "bad_reply" and event.by != "model":  # a weak model is no outage
                self.health[event.by] = event.message
            case ev.Searched() | ev.Ranked() | ev.Assessed() | ev.Proposed() | ev.Written():
                self.health[self._users[event.action]] = ""


@dataclass
class Breaker:
    streaks: dict[str, list[str]] = field(default_factory=dict)
    """For each service: the keys of the latest rows, all of which it failed."""
    failures: Health = field(default_factory=dict)

    def note(self, key: str, health: Health) -> list[str]:
        """Returns the keys of the rows that are now to be set aside."""
        spoiled: list[str] = []
        for service, failure in health.items():
            if not failure:
                self.streaks.pop(service, None)
                self.failures.pop(service, None)
                continue
            streak = self.streaks[service] = [*self.streaks.get(service, ()), key][-ROWS_IN_A_ROW:]
            self.failures[service] = failure
            spoiled += streak if len(streak) == ROWS_IN_A_ROW else []
        return spoiled

    @property
    def reason(self) -> str:
        """Why no more rows should begin, if so. Rows under way that fare better lift it."""
        for service, streak in self.streaks.items():
            if len(streak) == ROWS_IN_A_ROW:
                return f"{service} failed for {ROWS_IN_A_ROW} rows in a row: {self.failures[service].rstrip('.')}."
        return ""
