"""Office files and e-books. `documents`, `sheets` and `slides` hold the readers; the files here, what they share."""
