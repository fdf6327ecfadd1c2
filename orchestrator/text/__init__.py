"""Passages, words, names, numbers and addresses. Nothing here knows of a run."""
