"""The settings of a follow-up."""

from orchestrator.model.events import RunStarted
from orchestrator.model.settings import Settings
from research.config.question_file import Layer, settle

_OF_ITS_QUESTION = {"question", "queries", "candidate_queries", "choices", "outline", "follow"}


def inherited(earlier: RunStarted, given: Settings) -> Settings:
    """The earlier run's, under those that were given. A section's budget was only its share, so that is not kept."""
    is_section = earlier.lineage and earlier.lineage.relation == "section"
    kept = earlier.settings.model_dump(exclude=_OF_ITS_QUESTION | ({"budget"} if is_section else set()))
    return settle([Layer(kept), Layer(given.model_dump(exclude_unset=True) | {"follow": earlier.run_id})])
