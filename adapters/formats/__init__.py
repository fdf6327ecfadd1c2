"""Bytes to passages. `pool.Parsers` is the way in; `formats.parse` is what its worker processes run."""
