"""The writer that asks a language model on any OpenAI-compatible server."""

from adapters.writers.model.writer import ModelWriter

__all__ = ["ModelWriter"]
