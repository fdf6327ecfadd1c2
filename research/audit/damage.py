"""Whatever trips over a damaged record ends in a message that says what is broken."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from orchestrator.errors import StorageError
from research.audit.verify import Verifier
from stores.journal.records import Records


class DamagedRun(StorageError):
    def __init__(self, run_id: str, problems: list[str]) -> None:
        super().__init__(f"Run {run_id} is damaged. {problems[0]} For all of it: research audit {run_id} --verify")
        self.run_id, self.problems = run_id, problems


@contextmanager
def naming_damage(records: Records, run_id: str) -> Iterator[None]:
    """Any column of an event may hold anything, so any error may follow. On a sound record it is our own, and stays."""
    try:
        yield
    except Exception as error:
        with closing(Verifier(records)) as verifier:
            problems = [problem.message for problem in verifier.verify(run_id).problems]
        if not problems or isinstance(error, DamagedRun):
            raise
        raise DamagedRun(run_id, problems) from error
