"""Everything kept in SQLite: the journal, and the caches beside it."""
