"""Who picks what to read and says when it is enough."""
