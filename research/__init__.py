"""Answer a question with every quote checked."""
