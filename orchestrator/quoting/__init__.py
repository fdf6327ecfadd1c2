"""From a draft to the answer. `citations.py` checks every quote, and `report.py` makes the result."""
