"""Carry a run's events through Temporal, however many there are.

A payload is a workflow that does nothing: its input is the content, and its id the address. Whoever has a client can
read it, with no worker and no other store, for as long as the namespace keeps closed workflows.
"""

import json
import zlib
from collections.abc import Awaitable, Callable, Iterable, Sequence

from temporalio import workflow
from temporalio.client import Client

from orchestrator.model.events import Entry
from research.temporal.messages import Bundle

PARCEL_BYTES = 1_000_000


@workflow.defn(name="research.parcel", sandboxed=False)
class Payload:
    @workflow.run
    async def run(self, content: bytes) -> None:
        pass


async def send(entries: Sequence[Entry], name: str, start: Callable[[str, bytes], Awaitable[object]]) -> Bundle:
    """`start` begins one payload. They go one by one, since a request to the server has a size limit too."""
    data = zlib.compress(json.dumps([entry.as_dict() for entry in entries]).encode(), 3)
    names: list[str] = []
    for offset in range(0, len(data), PARCEL_BYTES):
        names.append(f"{name}-events-{entries[0].seq}-{len(names)}")
        await start(names[-1], data[offset : offset + PARCEL_BYTES])
    return tuple(names)


async def receive(bundles: Iterable[Bundle], fetch: Callable[[str], Awaitable[bytes]]) -> list[Entry]:
    entries: list[Entry] = []
    for bundle in bundles:
        data = b"".join([await fetch(name) for name in bundle])
        entries += map(Entry.from_dict, json.loads(zlib.decompress(data)))
    return entries


async def content_of(client: Client, name: str) -> bytes:
    first = await anext(client.get_workflow_handle(name).fetch_history_events(page_size=1))
    payloads = first.workflow_execution_started_event_attributes.input.payloads
    content: bytes = (await client.data_converter.decode(payloads, [bytes]))[0]
    return content
