"""A proof as lines of text."""

from collections.abc import Iterator

from orchestrator.text.wording import count
from research.audit.lines import Line
from research.audit.verify import CANNOT_PROVE, Proof
from research.audit.verify.problem import Check


def findings(proof: Proof) -> dict[Check, str]:
    """What each check shows when it passes."""
    return {
        "record": f"{count(proof.events, 'event')}, none missing or changed",
        "tables": "the same when built again from the events",
        "decisions": f"{proof.decisions}, each as its recorded scores demand" if proof.decisions else "none made",
        "quotes": f"{proof.quotes}, each word for word in its passage" if proof.quotes else "none given",
        "limits": "all were kept",
    }


def proof_lines(proof: Proof) -> Iterator[Line]:
    verdict = "is verified" if proof.verified else f"FAILS verification: {count(len(proof.problems), 'problem')}"
    yield Line(f"Run {proof.run_id} {verdict}.", tone="good" if proof.verified else "bad")
    for check, finding in findings(proof).items():
        problems = [problem for problem in proof.problems if problem.check == check]
        yield from (Line(problem.message, 1, "bad", f"FAIL  {check:11}") for problem in problems)
        if proof.unchecked_from and check not in ("record", "tables"):
            yield Line(f"not checked from event {proof.unchecked_from} on", 1, "warn", f"?     {check:11}")
        elif not problems:
            yield Line(finding, 1, label=f"ok    {check:11}")
    yield from (Line(note, 1, "warn") for note in proof.notes)
    yield Line()
    yield Line(proof.digest or "none", label="Digest  ")
    yield Line()


def caveat_lines() -> Iterator[Line]:
    yield Line("What this cannot prove:", tone="title")
    yield from (Line(caveat, 1, label="- ") for caveat in CANNOT_PROVE)
