"""What a run is made of: its settings, events, state, actions and result. Start at `events.py`."""
