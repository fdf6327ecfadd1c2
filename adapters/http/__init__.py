"""The one HTTP layer. Start at `client.py`."""
