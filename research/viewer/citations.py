"""A run's citations, each with the number by which its original is asked for. No address names a file."""

from collections.abc import Sequence
from dataclasses import dataclass

from orchestrator.model.result import Claim
from orchestrator.model.state import State
from research.audit.citing import Cited, cited


@dataclass(frozen=True, slots=True)
class NumberedCitation:
    number: int
    cited: Cited


class Citations:
    """Numbered from 1, in the order of the page."""

    def __init__(self, state: State, sections: Sequence[State]) -> None:
        self.all: list[NumberedCitation] = []
        self._by_claim: dict[int, list[NumberedCitation]] = {}
        if not (result := state.result):
            return
        lead = result.claims if result.is_report or not result.sections else []
        for claim in (*lead, *(claim for section in result.sections for claim in section.claims)):
            items = enumerate(cited(state, result, claim, sections), len(self.all) + 1)
            self._by_claim[id(claim)] = [NumberedCitation(number, item) for number, item in items]
            self.all += self._by_claim[id(claim)]

    def of(self, claim: Claim) -> list[NumberedCitation]:
        return self._by_claim[id(claim)]
