"""What travels through Temporal. All of it is compressed JSON, and none of it holds a secret.

Workflows that are under way read these, so a field is never renamed or removed, and a new one needs a default.
"""

import zlib
from functools import cache
from typing import Any, Self, get_args

from pydantic import Field, TypeAdapter

from orchestrator.model.actions import Work
from orchestrator.model.events import EVENT_TYPES, Event, RunStarted
from orchestrator.model.settings import Settings
from orchestrator.model.values import Usage, Value
from orchestrator.runner import storable
from research.batch.breaker import Breaker, Health

MAX_PAYLOAD = 1_500_000
"""Temporal refuses one of 2 MiB."""
MAX_REQUEST = 3_000_000
"""Of payloads in all. Temporal refuses a request of 4 MiB."""

Bundle = tuple[str, ...]
"""The names of the payloads that together hold consecutive events of one run."""


class Message(Value):
    def pack(self) -> bytes:
        return zlib.compress(self.model_dump_json().encode(), 3)

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        return cls.model_validate_json(zlib.decompress(data))


class Order(Message):
    """A row to work on, until its run pauses or finishes."""

    key: str
    row_id: str
    run_id: str
    settings: Settings
    sensitive: bool = False
    report: bool = False
    earlier: tuple[Bundle, ...] = ()
    """The run's events so far."""
    allowance: float | None = None
    """The dollars that it may spend."""
    so_far: "Receipt | None" = None
    """What the workflow had done before it continued as new."""


class Receipt(Message):
    """What came of an order. It is small, since a part's history holds one for every row."""

    key: str
    row_id: str
    bundles: tuple[Bundle, ...] = ()
    """The new events."""
    usd: float = 0.0
    lacking: float = 0.0
    """The worst cost of the call for which the allowance was too small."""
    health: Health = {}
    problem: str = ""
    """Why the run could not begin."""


class BatchPart(Message):
    orders: tuple[Order, ...]
    concurrency: int
    max_usd: float | None
    next_part: str
    """Its workflow id; empty for the last."""


class Baton(Message):
    """What one part hands to the next."""

    spent: float = 0.0
    """By the whole batch."""
    need: float = 0.0
    """The most that one row was seen to need."""
    breaker: Breaker = Field(default_factory=Breaker)
    paused: str = ""
    set_aside: tuple[str, ...] = ()
    """The keys of rows that met a failing service, in this part."""


class Beginning(Message):
    started: RunStarted | None = None
    problem: str = ""


class Task(Message):
    """One action, with all that its `Call` needs."""

    kind: str
    work: Any
    settings: Settings
    judge: str
    writer: str = ""
    today: str
    used: Usage
    seconds_left: float | None
    allowance: float | None

    def read_work(self) -> Work:
        work: Work = _adapter(self.kind).validate_python(self.work)
        return work


class Report(Message):
    """How an action went. A heartbeat carries one too, with no outcome yet."""

    events: tuple[tuple[str, Any], ...] = ()
    """Its requests and manifests, then its outcome."""
    seconds: float = 0.0
    usd: float = 0.0
    lacking: float = 0.0

    def read_events(self) -> list[Event]:
        return [EVENT_TYPES[kind].model_validate(data) for kind, data in self.events]


def written_event(event: Event) -> tuple[str, Any]:
    return event.type, storable(event).model_dump(mode="json")


def written_work(work: Work) -> dict[str, Any]:
    kind = type(work).__name__
    return {"kind": kind, "work": _adapter(kind).dump_python(work, mode="json")}


@cache
def _adapter(kind: str) -> TypeAdapter[Any]:
    return TypeAdapter(next(work for work in get_args(Work) if work.__name__ == kind))
