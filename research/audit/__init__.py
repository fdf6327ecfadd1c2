"""How an answer came about, the proof that its record holds together, and what may be done to it afterwards."""
