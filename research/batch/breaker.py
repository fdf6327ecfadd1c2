"""Notice a service that keeps failing, so that the batch pauses instead of spoiling every row.

A run pauses by itself only when it cannot go on. With one engine of two blocked, or Jev or the pages down, each row
would end with a worse answer, and nobody would be told until the end. This is pure, so that a workflow can use it too.
"""

from dataclasses import dataclass, field

from orchestrator.model import events as ev
from orchestrator.model.result import RunResult
from orchestrator.text.urls import host_of

ROWS_IN_A_ROW = 5
_REMEMBERED = 1000
Health = dict[str, str]
"""For each source, judge and writer that a run used: its last failure, or "" if its last use went well."""


class Watch:
    """Follows the events of one run."""

    def __init__(self) -> None:
        self.health: Health = {}
        self._users: dict[tuple[str, str], str] = {}
        self._opened: set[str] = set()
        self._down: dict[str, tuple[str, str]] = {}
        """By address, the pages that did not open for a cause that may pass: their service, and the cause."""

    def __call__(self, entry: ev.Entry) -> None:
        match event := entry.event:
            case ev.ActionStarted():
                reads = event.step == "read"
                self._users[entry.run_id, event.action] = f"reading the pages of {event.by}" if reads else event.by
            case ev.PageRead():
                self._opened.add(service := self._users[entry.run_id, event.action])
                self.health[service] = ""
            # A 503 that asks for a long wait is not tried again, but it will pass too.
            case ev.ReadFailed() if event.may_pass or "HTTP 503" in event.reason:
                self._down[event.url] = self._users[entry.run_id, event.action], event.reason
            case ev.Finished():
                self._note_pages(event.result)
            case ev.Failed() if event.cause in ("service", "key", "stood_aside"):
                self.health[event.by] = event.message
            case ev.Failed() if event.cause == "bad_reply" and event.by != "model":  # a weak model is no outage
                self.health[event.by] = event.message
            case ev.Searched() | ev.Ranked() | ev.Assessed() | ev.Proposed() | ev.Written():
                self.health[self._users[entry.run_id, event.action]] = ""

    def _note_pages(self, result: RunResult) -> None:
        """One page that is down is one site's fault, unless no other opened or the answer rests on its snippet."""
        snippets = {source.url for source in result.sources if source.cited and not source.read}
        for url, (service, reason) in self._down.items():
            if service not in self._opened or url in snippets:
                self.health[service] = f"{host_of(url) or url}: {reason}"


@dataclass
class Breaker:
    streaks: dict[str, list[str]] = field(default_factory=dict)
    """For each service: the keys of the latest rows, all of which it failed."""
    failures: Health = field(default_factory=dict)
    earlier: dict[str, list[str]] = field(default_factory=dict)
    """The rows that it failed before those."""
    out: list[str] = field(default_factory=list)
    """The services that have had an outage. Every row that they fail belongs to it, since rows end out of order."""

    def note(self, key: str, health: Health) -> list[str]:
        """Returns the keys of the rows that are now to be set aside."""
        spoiled: list[str] = []
        for service, failure in health.items():
            if not failure:
                if broken := self.streaks.pop(service, None):
                    self.earlier[service] = [*self.earlier.get(service, ()), *broken][-_REMEMBERED:]
                self.failures.pop(service, None)
                continue
            streak = self.streaks[service] = [*self.streaks.get(service, ()), key][-ROWS_IN_A_ROW:]
            self.failures[service] = failure
            if len(streak) == ROWS_IN_A_ROW and service not in self.out:
                self.out.append(service)
            if service in self.out:
                spoiled += [*self.earlier.pop(service, ()), *streak]
        return spoiled

    @property
    def reason(self) -> str:
        """Why no more rows should begin, if so. Rows under way that fare better lift it."""
        for service, streak in self.streaks.items():
            if len(streak) == ROWS_IN_A_ROW:
                return f"{service} failed for {ROWS_IN_A_ROW} rows in a row: {self.failures[service].rstrip('.')}."
        return ""
