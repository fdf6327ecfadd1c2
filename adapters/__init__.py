"""The outside world: sources, judges, writers, page reading and HTTP."""
