"""Presentations. Each format is read into the `Slide` of `deck`."""
