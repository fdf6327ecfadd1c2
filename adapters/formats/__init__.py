"""Bytes to passages. `pool.Parsers` is the way in; its workers run `parse`, which picks a plug-in."""
