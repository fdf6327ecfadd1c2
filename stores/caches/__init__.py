"""What is kept beside the journal to save work. Deleting it loses no run."""
