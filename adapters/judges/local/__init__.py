"""The judge that runs small models on this machine."""

from adapters.judges.local.judge import LocalJudge

__all__ = ["LocalJudge"]
