"""The release number, in a file of its own so that reading it costs nothing."""

__version__ = "0.2.0"
