"""The user's own language model as the judge."""

from adapters.judges.model.judge import ModelJudge

__all__ = ["ModelJudge"]
