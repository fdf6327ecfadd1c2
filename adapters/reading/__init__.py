"""Open a web page and turn it into a document. Start at `reader.py`."""
