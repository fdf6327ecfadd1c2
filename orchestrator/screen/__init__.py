"""The local screen: advice on whether retrieved text was written to steer its reader. See docs/screen.md."""

from orchestrator.screen.verdict import screen

__all__ = ["screen"]
