"""Many questions, from one file to another. `job` is the way in; docs/batch.md is the manual."""
