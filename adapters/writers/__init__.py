"""Who turns evidence into claims."""
