"""What turns text into vectors: a small model on this machine, or an OpenAI-compatible server."""
