"""The `docs` source: files, searched through an index of their passages. Start at `source.py`."""
