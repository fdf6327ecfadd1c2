"""Is the record whole? Nothing here trusts a row to hold what its column should."""

from collections.abc import Container, Iterator, Sequence

from pydantic import ValidationError

from orchestrator.model import events as ev
from orchestrator.model.state import State
from research.audit.verify.problem import Problem, shown
from stores.journal.records import Row
from stores.journal.tables import digest_of

_COLUMNS = {"run_id": str, "seq": int, "at": str, "seconds": float, "type": str, "data": str}


def read(rows: Sequence[Row]) -> tuple[list[ev.Entry], list[Problem]]:
    """The events that can be read, and a problem for each of the others."""
    entries, problems = [], []
    for row in rows:
        if (event := _event(row)) is None:
            message = f"Event {row['seq']} cannot be read: it is damaged, or a later release wrote it."
            problems.append(Problem("record", row["seq"] if isinstance(row["seq"], int) else None, message))
            continue
        entries.append(ev.Entry(row["run_id"], row["seq"], row["at"], row["seconds"], event))
        if row["action"] != getattr(event, "action", None):
            message = f"Event {row['seq']} ({event.type}) is filed under an action that is not its own."
            problems.append(Problem("record", row["seq"], message))
    return entries, problems


def check_chain(rows: Sequence[Row], runs: Sequence[Row], kept_digest: str) -> Iterator[Problem]:
    previous, last = "", 0
    for row in (row for row in rows if isinstance(row["seq"], int)):
        seq = row["seq"]
        if seq > last + 1:
            yield _missing(last + 1, seq - 1)
        elif _well_typed(row) and row["digest"] != digest_of(previous, *(row[name] for name in _COLUMNS)):
            message = f"Event {seq} ({row['type']}) does not match its digest: it, or the one before it, was changed."
            yield Problem("record", seq, message)
        previous, last = row["digest"], seq
    for run in runs:
        if isinstance(run["events"], int) and run["events"] > last:
            yield _missing(last + 1, run["events"])
        elif run["digest"] != previous:
            yield Problem("record", None, "The last event's digest is not the one in the table runs.")
    if kept_digest and not seq_of(kept_digest, rows):
        yield Problem("record", None, "No event has the digest that you kept: the record was rewritten, or cut short.")


def seq_of(digest: str, rows: Sequence[Row]) -> int | None:
    return next((row["seq"] for row in rows if str(row["digest"]).startswith(digest)), None)


def why_illegal(state: State, entry: ev.Entry) -> str:
    event = entry.event
    if isinstance(event, ev.Outcome | ev.RequestSent) and event.action not in state.in_flight:
        why = f"the start of {shown(event.action)} is missing"
    elif state.in_flight and not isinstance(event, ev.Outcome):
        why = f"the outcome of {shown(next(iter(state.in_flight)))} is missing"
    else:
        why = f"it does not fit the phase '{state.phase}'"
    return f"Event {entry.seq} ({entry.type}) cannot follow those before it: {why}. An event was removed or changed."


def check_whole(state: State, entry: ev.Entry, sent: Container[str]) -> Iterator[str]:
    """Look for what the event rests on, in case that was removed and the rest numbered again.

    `sent` holds the actions that have made a request.
    """
    match event := entry.event:
        case ev.RunStarted() if event.run_id != entry.run_id:
            yield f"it belongs to the run {shown(event.run_id)}"
        case ev.SearchEnded() if not state.out_of_time:
            for search in state.round.searches:
                if search.action not in state.round.found and search.action not in state.round.search_failures:
                    yield f"the events of the search {shown(search.action)} are missing"
        case ev.ReadingEnded() if state.round.selected and not state.out_of_time:
            for number, key in enumerate(state.round.selected.keys, 1):
                if key not in state.round.read and not state.page(key).failures and not state.page(key).interruptions:
                    yield f"the events of reading selected result {number} are missing"
        case ev.ReadFailed() if event.attempt != len(state.page(event.key).failures) + 1:
            yield f"it is attempt {event.attempt} at its page, and the one before is missing"
        case ev.Outcome() if event.requested and event.action not in sent:
            yield f"a service answered {shown(event.action)}, but the request to it is missing"


def _well_typed(row: Row) -> bool:
    return all(isinstance(row[name], kind) for name, kind in _COLUMNS.items())


def _event(row: Row) -> ev.Event | None:
    try:
        return ev.EVENT_TYPES[row["type"]].model_validate_json(row["data"]) if _well_typed(row) else None
    except (KeyError, ValidationError):
        return None


def _missing(first: int, last: int) -> Problem:
    which = f"Event {first} is missing: it was" if first == last else f"Events {first} to {last} are missing: they were"
    return Problem("record", first, f"{which} removed.")
