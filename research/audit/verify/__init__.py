"""Prove, with no network and no model, that a run's record holds together.

    record     the digests chain, no event is missing, each can be read, and each can follow those before it
    tables     built again from the events, they are the same
    decisions  each follows from the recorded scores, and the run did what was decided
    quotes     each stands in its passage, and the answer is the draft that passed the check
    limits     none was passed

Only the first depends on the digests, so recomputing those hides nothing from the other four. None asks what this
release would have searched for or chosen to read: a later one may choose otherwise, and old runs must still pass.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from orchestrator.format2 import completed
from orchestrator.machine import IllegalEvent, replay
from orchestrator.model import events as ev
from orchestrator.model.state import State
from orchestrator.text.wording import count
from research.audit.verify import decisions, limits, quotes, record, sections, tables
from research.audit.verify.problem import Check, Problem
from stores.journal.family import sections_of
from stores.journal.records import TOOL, Records

CANNOT_PROVE = (
    "That a source is right, that a claim follows from its quotes, or that the judge scored well.",
    "That a stored passage is what the source said. `research recheck` asks the source again.",
    "That nothing left this machine by another way, or that the clock was right.",
    "That nobody rewrote the record so that all of it fits, cut off its end, or deleted a whole run. "
    "Against that, keep the digest elsewhere, and give it later with --digest.",
)
# What folding or checking raises on events that are well formed but make no sense together.
_NONSENSE = (LookupError, AssertionError, ValueError, TypeError, ArithmeticError)


@dataclass(slots=True)
class Proof:
    """These fields are what `--verify --json` prints."""

    run_id: str
    verified: bool = False
    digest: str = ""
    """Of the last event, and so of all."""
    events: int = 0
    decisions: int = 0
    quotes: int = 0
    unchecked_from: int | None = None
    """The event at which folding had to stop. Decisions, quotes and limits are not checked from there on."""
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Verifier:
    def __init__(self, records: Records) -> None:
        self._records, self._tables = records, tables.Rebuilder()

    def verify(self, run_id: str, kept_digest: str = "") -> Proof:
        with self._records.snapshot():
            rows, stored = self._records.event_rows(run_id), self._records.derived_rows(run_id)
        proof = Proof(run_id, digest=str(rows[-1]["digest"]) if rows else "", events=len(rows))
        entries, unreadable = record.read(rows)
        proof.problems += [*record.check_chain(rows, stored["runs"], kept_digest), *unreadable]
        if not run_id.startswith(TOOL):
            proof.problems += _fold(entries, proof)
        proof.problems += self._tables.differences(run_id, entries, stored)
        proof.problems += self._sections(entries, proof)
        if kept_digest and not proof.problems and (seq := record.seq_of(kept_digest, rows)):
            later = f" The {len(rows) - seq} after it came later." if seq < len(rows) else ""
            proof.notes.append(f"The digest that you kept is that of event {seq}: nothing up to it has changed.{later}")
        proof.verified = not proof.problems
        return proof

    def _sections(self, entries: list[ev.Entry], proof: Proof) -> Iterator[Problem]:
        """Each is verified as the run that it is, and must have ended as the whole says."""
        begun = sections_of(self._records, proof.run_id)
        for run_id in begun:
            own = self.verify(run_id)
            proof.decisions += own.decisions
            yield from (
                replace(problem, seq=None, message=f"Section {run_id}: {problem.message}") for problem in own.problems
            )
        whole = [entry.event for entry in entries]
        told = {event.result.run_id: event.result for event in whole if isinstance(event, ev.SectionEnded)}
        share = next((event.share for event in whole if isinstance(event, ev.Divided)), None)
        for run_id, result in told.items():
            events = [entry.event for entry in record.read(self._records.event_rows(run_id))[0]]
            if result not in (event.result for event in events if isinstance(event, ev.Finished | ev.Paused)):
                yield Problem(
                    "record", None, f"Section {run_id}: its own run is missing, or did not end as is said here."
                )
            elif isinstance(events[0], ev.RunStarted) and events[0].settings.budget != share:
                yield Problem("limits", None, f"Section {run_id}: its budget is not its share.")
        if begun:
            proof.notes.append(f"The runs of its {count(len(begun), 'section')} were checked with it.")

    def close(self) -> None:
        self._tables.close()


def _fold(entries: list[ev.Entry], proof: Proof) -> Iterator[Problem]:
    state, history = State(), limits.History()
    for entry in entries:
        try:
            entry = replace(entry, event=completed(state, entry.event))
            after = replay([entry], state)
        except (IllegalEvent, *_NONSENSE):
            proof.unchecked_from = entry.seq
            yield Problem("record", entry.seq, record.why_illegal(state, entry))
            return
        found: list[tuple[Check, str]] = []
        try:
            found += (("record", text) for text in record.check_whole(state, entry, history.sent))
            found += (("decisions", text) for text in decisions.check(state, entry.event))
            found += (("quotes", text) for text in quotes.check(state, entry.event))
            found += sections.check(state, entry.event)
            found += (("limits", text) for text in limits.check(state, entry, history))
        except _NONSENSE:
            found.append(("record", "it names something that no earlier event holds"))
        yield from (Problem(check, entry.seq, f"Event {entry.seq} ({entry.type}): {text}.") for check, text in found)
        state = after
    proof.decisions = sum(past.decided is not None for past in state.rounds)
    proof.quotes = sum(len(claim.citations) for claim in state.result.all_claims) if state.result else 0
    proof.notes += limits.overspent(state)
    if state.start and state.phase != "finished":
        proof.notes.append("The run has not finished, so this holds for it as far as it has come.")
