"""What to search for, read and keep: all that a later release may tune. Its choices are recorded as events."""
